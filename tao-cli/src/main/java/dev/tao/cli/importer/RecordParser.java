package dev.tao.cli.importer;

import dev.tao.protocol.Ids;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses a row's cells into an {@link ImportRecord}, with the formats of numbers and times inferred from the sample.
 */
final class RecordParser {
    /** How databases and R write "no value". Text fields keep these as text. */
    static final Set<String> ABSENT = Set.of("", "\\N", "NULL", "null", "NA");

    static final String TEXT_IDS =
            "tao has no text ids, so give each name a number first, and keep the name in a field";

    private static final Pattern LETTER = Pattern.compile("\\p{L}");

    private final ColumnNames names;
    private final Type type;
    private final NumberParser numbers;
    private final TimeParser times;
    private final List<String> sampledTimes;
    private final RowReader rows;

    RecordParser(ColumnNames names, RowReader rows, List<TextRow> sample, ReadOptions options) {
        this.names = names;
        this.type = names.type();
        this.rows = rows;
        this.sampledTimes = values(sample, column -> column.equals(Column.TIME));
        this.numbers = NumberParser.decide(values(sample, this::isNumeric), rows.convention(), options.decimalMark);
        TimeParser.Unit unit = options.timeUnit == null && rows.isApiShape() ? TimeParser.Unit.MS : options.timeUnit;
        this.times = TimeParser.decide(
                sampledTimes, unit, numbers, DateParser.decide(sampledTimes, options.dateOrder, options.timeZone));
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
            notes.add("no column gives " + Column.join(absent));
        }
        if (type instanceof AssocType) {
            notes.add(sampledTimes.isEmpty() ? "edges with no time get time 0" : times.describe(sampledTimes.get(0)));
        }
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
        long time = 0;
        Map<String, @Nullable Object> values = new HashMap<>();
        for (TextRow.Cell cell : row.cells()) {
            String name = cell.column().name();
            if (TextInput.isGarbled(cell.text())) {
                throw TaoException.invalid(TextInput.NOT_UTF_8);
            }
            String text = trim(cell.text());
            switch (cell.column().role()) {
                case ID -> id = id(name, text);
                case ID2 -> id2 = id(name, text);
                case TIME -> time = ABSENT.contains(text) ? 0 : times.millis(text);
                case FIELD -> values.put(name, value(type.field(name), cell.text()));
                case TYPE -> checkType(text);
                case SKIP, BLANK, UNKNOWN -> throw new IllegalStateException("a row holds a cell of an unused column");
            }
        }
        if (id < 0 || id2 < 0) {
            throw TaoException.invalid(
                    "it has no " + names.ids().get(id < 0 ? 0 : 1).name());
        }
        Fields fields = Fields.of(values);
        // Both orders of a symmetric pair get one key, so that one shard decides between them.
        boolean flip = names.isSymmetric() && id2 < id;
        var ends = flip ? new ImportRecord.Ends(id2, id) : new ImportRecord.Ends(id, id2);
        return new ImportRecord(row.line(), ends, time, fields, FieldCodec.encode(type, fields));
    }

    private long id(String name, String text) {
        String digits = numbers.whole(name, text);
        try {
            return Ids.parse(name, digits);
        } catch (TaoException e) {
            throw LETTER.matcher(text).find() && !ABSENT.contains(text)
                    ? TaoException.invalid(e.getMessage() + "; " + TEXT_IDS)
                    : e;
        }
    }

    private @Nullable Object value(Field field, String exact) {
        String name = field.name();
        String text = trim(exact);
        return switch (field.type()) {
            case STRING -> exact;
            case BYTES -> field.type().parse(name, text);
            case INT, ID -> ABSENT.contains(text) ? null : field.type().parse(name, numbers.whole(name, text));
            case FLOAT -> ABSENT.contains(text) ? null : field.type().parse(name, numbers.normalise(name, text, false));
            case TIME -> ABSENT.contains(text) ? null : field.type().parse(name, text);
            case BOOL ->
                switch (text.toLowerCase(Locale.ROOT)) {
                    case "1", "t", "y", "yes" -> true;
                    case "0", "f", "n", "no" -> false;
                    default -> ABSENT.contains(text) ? null : field.type().parse(name, text);
                };
        };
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
        return Set.of(FieldType.INT, FieldType.ID, FieldType.FLOAT).contains(column.valueType(type));
    }

    private static List<String> values(List<TextRow> rows, Predicate<Column> wanted) {
        return rows.stream()
                .flatMap(row -> row.cells().stream())
                .filter(cell -> wanted.test(cell.column()))
                .map(cell -> trim(cell.text()))
                .filter(text -> !ABSENT.contains(text))
                .toList();
    }

    /** Cells pasted from a web page are padded with no-break spaces. */
    private static String trim(String text) {
        return text.replace('\u00a0', ' ').strip();
    }
}
