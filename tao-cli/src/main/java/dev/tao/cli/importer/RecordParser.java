package dev.tao.cli.importer;

import dev.tao.protocol.Ids;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses a row's cells into an {@link ImportRecord}, with the formats of numbers and times inferred from the sample.
 */
final class RecordParser {
    private final ColumnNames names;
    private final ImportTarget target;
    private final Type type;
    private final NumberParser numbers;
    private final ValueParser cells;
    private final TimeColumns times;
    private final Map<Column, List<String>> sampledTimes = new LinkedHashMap<>();
    private final RowReader rows;

    RecordParser(ColumnNames names, RowReader rows, List<TextRow> sample, ReadOptions options) {
        this.names = names;
        this.target = names.target();
        this.type = names.type();
        this.rows = rows;
        names.times().forEach(column -> sampledTimes.put(column, values(sample, column::equals)));
        this.numbers = NumberParser.decide(values(sample, this::isNumeric), rows.convention(), options.decimalMark);
        this.cells = new ValueParser(numbers);
        this.times = new TimeColumns(sampledTimes, rows, numbers, options);
    }

    /** Throws if the source lacks a column that the flags need. */
    void requireColumns() {
        if (target.ifVersion() && !rows.columns().contains(Column.VERSION)) {
            throw TaoException.invalid(
                    "--if-version needs a column named version; tao export writes it in JSON Lines, and in CSV with --with-version");
        }
        if (target.isMerge()
                && rows.columns().stream()
                        .noneMatch(column -> column.role() == Column.Role.FIELD || column.equals(Column.TIME))) {
            throw TaoException.invalid("--merge has nothing to set, as no column gives a field"
                    + (type instanceof AssocType ? " or the time" : ""));
        }
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (numbers.convention() == NumberParser.Convention.COMMA) {
            notes.add("numbers have a decimal comma");
        }
        List<Column> absent = names.all().stream()
                .filter(column ->
                        column.role() == Column.Role.FIELD && !rows.columns().contains(column))
                .toList();
        if (!absent.isEmpty()) {
            notes.add((target.isMerge() ? "stored rows keep their " : "no column gives ") + Column.join(absent));
        }
        sampledTimes.forEach((column, values) -> {
            boolean own = column.equals(Column.TIME);
            if (!values.isEmpty()) {
                notes.add((own ? "" : column.label() + ": ") + times.of(column).describe(values.get(0)));
            } else if (own) {
                notes.add(target.isMerge() ? "edges with no time keep their own" : "edges with no time get time 0");
            }
        });
        return notes;
    }

    /** Throws a {@link TaoException} or an {@link Ambiguity} if the row is bad. */
    ImportRecord parse(TextRow row) {
        rows.checkPlain(row);
        if (row.fault() != null) {
            throw TaoException.invalid(row.fault());
        }
        long id = -1;
        long id2 = type instanceof AssocType ? -1 : 0;
        OptionalLong time = OptionalLong.empty();
        OptionalLong version = OptionalLong.empty();
        Map<String, @Nullable Object> values = new HashMap<>();
        if (target.isMerge()) {
            // A patch unsets the fields that are named with no value.
            row.columns().stream()
                    .filter(column -> column.role() == Column.Role.FIELD)
                    .forEach(column -> values.put(column.name(), null));
        }
        for (TextRow.Cell cell : row.cells()) {
            String name = cell.column().name();
            if (TextInput.isGarbled(cell.text())) {
                throw TaoException.invalid(TextInput.NOT_UTF_8);
            }
            String text = ValueParser.trim(cell.text());
            switch (cell.column().role()) {
                case ID -> id = cells.id(name, text);
                case ID2 -> id2 = cells.id(name, text);
                case TIME ->
                    time = ValueParser.ABSENT.contains(text)
                            ? OptionalLong.empty()
                            : OptionalLong.of(times.of(Column.TIME).millis(text));
                case VERSION -> version = OptionalLong.of(Ids.parse(name, numbers.whole(name, text)));
                case FIELD ->
                    values.put(
                            name,
                            cells.value(
                                    type.field(name),
                                    cell.text(),
                                    date -> times.of(cell.column()).millis(date)));
                case TYPE -> checkType(text);
                case SKIP, BLANK, UNKNOWN -> throw new IllegalStateException("a row holds a cell of an unused column");
            }
        }
        if (id < 0 || id2 < 0) {
            throw TaoException.invalid(
                    "it has no " + names.ids().get(id < 0 ? 0 : 1).name());
        }
        if (target.ifVersion() && version.isEmpty()) {
            throw TaoException.invalid("it has no version");
        }
        Fields fields = Fields.of(values);
        // Both orders of a symmetric pair get one key, so that one shard decides between them.
        boolean flip = names.isSymmetric() && id2 < id;
        var ends = flip ? new ImportRecord.Ends(id2, id) : new ImportRecord.Ends(id, id2);
        Blob data = target.isMerge() ? FieldCodec.encodePatch(type, fields) : FieldCodec.encode(type, fields);
        return new ImportRecord(
                row.line(), ends, time.orElse(0), fields, data, target.isMerge() && time.isEmpty(), version);
    }

    /** Neo4j writes types in capitals, and divides a node's labels with semicolons. */
    private void checkType(String labels) {
        if (Stream.of(labels.split(";")).noneMatch(type.name()::equalsIgnoreCase)) {
            throw TaoException.invalid(
                    "its type is %s, not %s; to import it all the same, skip that column in --columns"
                            .formatted(TaoException.quote(labels), type.name()));
        }
    }

    private boolean isNumeric(Column column) {
        return Set.of(FieldType.INT, FieldType.ID, FieldType.FLOAT, FieldType.TIME)
                .contains(column.valueType(type));
    }

    private static List<String> values(List<TextRow> rows, Predicate<Column> wanted) {
        return rows.stream()
                .flatMap(row -> row.cells().stream())
                .filter(cell -> wanted.test(cell.column()))
                .map(cell -> ValueParser.trim(cell.text()))
                .filter(text -> !ValueParser.ABSENT.contains(text))
                .toList();
    }
}
