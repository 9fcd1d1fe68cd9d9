package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of JSON Lines: flat objects, or objects and edges in the shapes of the HTTP API. */
final class JsonRows implements RowReader {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    /** A value as it was written, so that no number is rounded on the way. */
    private record Member(String key, JsonToken kind, String text) {}

    private final LineBuffer lines;
    private final ColumnNames names;
    private final Map<String, Column> columns = new LinkedHashMap<>();
    private final Set<Column> seen = new HashSet<>();
    private long nextLine;
    private boolean fieldsNested;

    JsonRows(LineBuffer lines, long firstLine, ColumnNames flatNames, ReadOptions options) throws IOException {
        this.lines = lines;
        this.nextLine = firstLine;
        String shown =
                TextRow.show(firstLine, requireNonNull(lines.at(firstLine)).text());
        List<Map<String, String>> sample = sample();
        List<String> keys =
                sample.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
        this.names = fieldsNested ? flatNames.withFieldsNested() : flatNames;
        if (keys.isEmpty()) {
            throw TaoException.invalid(shown + " is not a whole JSON object; put one on each line, as jq -c does");
        }
        List<Column> meanings = options.columns.isEmpty()
                ? names.ofHeader(
                        keys,
                        i -> false,
                        false,
                        "the JSON from " + shown,
                        () -> sample.stream()
                                .map(row -> keys.stream()
                                        .map(key -> row.getOrDefault(key, ""))
                                        .toList())
                                .toList())
                : names.given(options.columns);
        if (meanings.size() != keys.size()) {
            throw TaoException.invalid("--columns must name each of the file's %d keys, in this order: %s"
                    .formatted(keys.size(), TaoException.quote(String.join(",", keys))));
        }
        for (int i = 0; i < keys.size(); i++) {
            columns.put(keys.get(i), meanings.get(i));
        }
    }

    @Override
    public @Nullable TextRow next() throws IOException {
        while (true) {
            long number = nextLine++;
            lines.releaseBefore(number);
            LineBuffer.Line line = lines.at(number);
            if (line == null) {
                return null;
            }
            String text = line.text();
            if (!text.isBlank() && !Preamble.isComment(text)) {
                try {
                    return toRow(number, text, parse(line));
                } catch (TaoException e) {
                    return TextRow.bad(number, text, e.getMessage());
                }
            }
        }
    }

    @Override
    public List<String> notes() {
        return List.of("JSON Lines with keys %s as %s"
                .formatted(TaoException.quote(String.join(",", columns.keySet())), Column.join(columns.values())));
    }

    @Override
    public NumberParser.Convention convention() {
        return NumberParser.Convention.POINT;
    }

    @Override
    public boolean isApiShape() {
        return names.isApiShape(columns.keySet());
    }

    /** The API omits a field that has no value, so JSON in its shape counts as having a column for every field. */
    @Override
    public Collection<Column> columns() {
        if (fieldsNested) {
            names.type().fields().forEach(field -> seen.add(Column.of(field)));
        }
        return seen;
    }

    /** The keys and values of the first lines, in order. */
    private List<Map<String, String>> sample() throws IOException {
        List<Map<String, String>> rows = new ArrayList<>();
        var sample = new SampleLimit();
        for (long number = nextLine; !sample.isFull(); number++) {
            LineBuffer.Line line = lines.at(number);
            if (line == null) {
                break;
            }
            try {
                Map<String, String> row = new LinkedHashMap<>();
                parse(line).forEach(member -> row.put(member.key(), member.text()));
                rows.add(row);
                sample.addRow(line.weight());
            } catch (TaoException reportedWhenReached) {
                sample.addFiller(line.weight());
            }
        }
        return rows;
    }

    private TextRow toRow(long number, String text, List<Member> members) {
        List<Column> named = new ArrayList<>();
        Map<Column, TextRow.Cell> cells = new LinkedHashMap<>();
        for (Member member : members) {
            Column column = Optional.ofNullable(columns.get(member.key()))
                    .or(() -> names.recognise(member.key()))
                    .orElseThrow(() -> TaoException.invalid(
                            names.type().name() + " has no place for the key " + TaoException.quote(member.key())));
            seen.add(column);
            named.add(column);
            if (!column.isUsed() || member.kind() == JsonToken.VALUE_NULL) {
                continue;
            }
            if (member.kind().isStructStart()) {
                throw TaoException.invalid(column.name() + " must be one value, not an array or an object");
            }
            if (cells.put(column, new TextRow.Cell(column, member.text(), true)) != null) {
                throw TaoException.invalid("two keys give " + column.name());
            }
        }
        return new TextRow(number, text, named, List.copyOf(cells.values()), null);
    }

    private List<Member> parse(LineBuffer.Line line) throws IOException {
        if (line.cut()) {
            throw TaoException.invalid(TextRow.TOO_LONG);
        }
        try (JsonParser parser = JSON.createParser(line.raw())) {
            List<Member> members = new ArrayList<>();
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                readMembers(parser, "", members);
                if (parser.nextToken() == null) {
                    return members;
                }
            }
            throw TaoException.invalid("it is not one JSON object");
        } catch (JsonProcessingException e) {
            // What follows a colon is advice for programmers.
            throw TaoException.invalid("it is not valid JSON: "
                    + TaoException.quote(e.getOriginalMessage().split(": ", 2)[0]));
        }
    }

    private void readMembers(JsonParser parser, String prefix, List<Member> members) throws IOException {
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String key = prefix + parser.currentName();
            JsonToken kind = parser.nextToken();
            if (key.equals("fields") && kind == JsonToken.START_OBJECT) {
                fieldsNested = true;
                readMembers(parser, ColumnNames.FIELD_PREFIX, members);
            } else if (!(key.equals("fields") && kind == JsonToken.VALUE_NULL)) {
                members.add(new Member(key, kind, parser.getText()));
                parser.skipChildren();
            }
        }
    }
}
