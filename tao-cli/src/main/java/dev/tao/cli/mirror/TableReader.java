package dev.tao.cli.mirror;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.importer.QueryValues;
import dev.tao.cli.source.SourceQuery;
import dev.tao.cli.source.SourceSession;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Field;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.ObjectType;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table's present rows as tao stores them. Each query is short, and locks no row. */
record TableReader(MirroredTable table, SourceSession session, QueryValues values, Misfits misfits) {
    /** From a thousand, MariaDB plans a list as a join. */
    static final int KEYS_MAX = 400;

    private static final Set<String> OTHER_NUMBERS = Set.of("bit", "decimal", "float", "double");

    /** Passes on the rows of those keys that the table has. */
    void read(List<Key> keys, BiConsumer<Key, Row> found) {
        keys.forEach(key -> misfits.forget(table.type(), key));
        run(matching(keys), found);
    }

    /** Returns those of the keys that the table lacks. */
    Set<Key> missing(List<Key> keys) {
        Set<Key> missing = new LinkedHashSet<>(keys);
        for (SourceQuery query = session.query(select(table.ids().stream(), matching(keys))); next(query); ) {
            missing.remove(keyIn(query));
        }
        return missing;
    }

    /** Returns the last id of a range that starts at an id and holds about this many rows, or empty if all the rest is one range. */
    OptionalLong endOfRange(long first, int rows) {
        String id = rangeColumn().toSql();
        SourceQuery query = session.query("SELECT %s FROM %s WHERE %s >= %d ORDER BY %s LIMIT 1 OFFSET %d"
                .formatted(id, table.source().name().toSql(), id, first, id, rows - 1));
        OptionalLong last = OptionalLong.empty();
        while (next(query)) {
            var found = new BigInteger(requireNonNull(query.text(0, FieldType.INT)));
            last = found.compareTo(BigInteger.valueOf(Long.MAX_VALUE)) < 0
                    ? OptionalLong.of(found.longValue())
                    : OptionalLong.empty();
        }
        return last;
    }

    /** Passes on the rows of a range. All the rows of one edge are in the same range. */
    void read(long first, OptionalLong last, BiConsumer<Key, Row> found) {
        Function<Column, String> inRange = id ->
                id.toSql() + " >= " + first + (last.isEmpty() ? "" : " AND " + id.toSql() + " <= " + last.getAsLong());
        String range = inRange.apply(rangeColumn());
        if (table.isSymmetric()) {
            Column one = table.ids().get(0);
            Column other = table.ids().get(1);
            range = "(%s AND %s <= %s) OR (%s AND %s < %s)"
                    .formatted(
                            inRange.apply(one),
                            one.toSql(),
                            other.toSql(),
                            inRange.apply(other),
                            other.toSql(),
                            one.toSql());
        }
        run(range, found);
    }

    private Column rangeColumn() {
        return table.ids().stream()
                .filter(table.source()::isIndexed)
                .findFirst()
                .orElseThrow();
    }

    private String matching(List<Key> keys) {
        if (table.type() instanceof ObjectType) {
            return table.ids().get(0).toSql()
                    + keys.stream().map(key -> Long.toString(key.id())).collect(Collectors.joining(",", " IN (", ")"));
        }
        return keys.stream()
                .map(EdgeKey.class::cast)
                .flatMap(edge -> table.isSymmetric()
                        ? Stream.of(pairOf(edge.id(), edge.id2()), pairOf(edge.id2(), edge.id()))
                        : Stream.of(pairOf(edge.id(), edge.id2())))
                .collect(Collectors.joining(" OR "));
    }

    private String pairOf(long id1, long id2) {
        return "(" + table.ids().get(0).toSql() + "=" + id1 + " AND "
                + table.ids().get(1).toSql() + "=" + id2 + ")";
    }

    private void run(String condition, BiConsumer<Key, Row> found) {
        SourceQuery query = session.query(select(
                        Stream.of(table.ids().stream(), Stream.ofNullable(table.time()), table.fields().stream())
                                .flatMap(columns -> columns),
                        condition)
                + order());
        Key previous = null;
        while (next(query)) {
            Key key = keyIn(query);
            if (key != null && !key.equals(previous)) {
                found.accept(key, new Row(false, false, timeIn(query, key), 0, 0, fieldsIn(query, key)));
                previous = key;
            }
        }
    }

    private String select(Stream<Column> columns, String condition) {
        return "SELECT " + listOf(columns) + " FROM " + table.source().name().toSql() + " WHERE (" + condition + ")"
                + filter();
    }

    /** A zero date has no value, as in an import. */
    private String filter() {
        return Stream.concat(
                        table.ids().stream().filter(Column::isNullable).map(id -> id.toSql() + " IS NOT NULL"),
                        table.unless().stream()
                                .map(column -> column.isInteger()
                                                || column.isDate()
                                                || OTHER_NUMBERS.contains(column.dataType())
                                        ? "COALESCE(" + column.toSql() + " + 0, 0) = 0"
                                        : column.toSql() + " IS NULL"))
                .map(test -> " AND " + test)
                .collect(Collectors.joining());
    }

    /** Where a pair can repeat, this puts its rows together, and first the one that gives the edge. */
    private String order() {
        Set<String> ids = table.ids().stream().map(Column::name).collect(Collectors.toSet());
        if (!table.isSymmetric()
                && table.source().indexes().stream()
                        .anyMatch(index -> index.isUnique() && ids.containsAll(index.columns()))) {
            return "";
        }
        String pair = listOf(table.ids().stream());
        Stream<Column> rank = table.source().primaryKey().isEmpty()
                ? Stream.concat(Stream.ofNullable(table.time()), table.fields().stream())
                : table.source().primaryKey().stream();
        return " ORDER BY " + (table.isSymmetric() ? "LEAST(" + pair + "), GREATEST(" + pair + ")" : pair)
                + rank.map(column -> ", " + column.toSql() + " DESC").collect(Collectors.joining());
    }

    private @Nullable Key keyIn(SourceQuery query) {
        String id = requireNonNull(query.text(0, FieldType.ID));
        String id2 = table.ids().size() == 1 ? "0" : requireNonNull(query.text(1, FieldType.ID));
        try {
            return table.keyOf(values.id("id", id), values.id("id2", id2));
        } catch (TaoException outOfRange) {
            misfits.addUnkeyed(table.type(), table.ids().size() == 1 ? id : id + ", " + id2);
            return null;
        }
    }

    private long timeIn(SourceQuery query, Key key) {
        Column time = table.time();
        if (time == null) {
            return 0;
        }
        try {
            String text = query.text(table.ids().size(), FieldType.TIME);
            return text == null ? 0 : values.time(time.name(), text);
        } catch (TaoException misfit) {
            misfits.add(table.type(), key, time, "is no time");
            return 0;
        }
    }

    private Blob fieldsIn(SourceQuery query, Key key) {
        int first = table.ids().size() + (table.time() == null ? 0 : 1);
        Map<String, @Nullable Object> row = new HashMap<>();
        for (int i = 0; i < table.fields().size(); i++) {
            Field field = table.type().fields().get(i);
            try {
                String text = query.text(first + i, field.type());
                row.put(field.name(), text == null ? null : values.value(field, text));
            } catch (TaoException misfit) {
                misfits.add(
                        table.type(),
                        key,
                        table.fields().get(i),
                        "is no " + field.type().label());
            }
        }
        return encode(row, key);
    }

    /** Leaves out the longest values, until the rest fit. */
    private Blob encode(Map<String, @Nullable Object> row, Key key) {
        while (true) {
            try {
                return FieldCodec.encode(table.type(), Fields.of(row));
            } catch (TaoException e) {
                if (e.code() != ErrorCode.TOO_LARGE) {
                    throw e;
                }
                Field longest = Collections.max(
                        table.type().fields(), Comparator.comparingInt(field -> lengthOf(row.get(field.name()))));
                row.remove(longest.name());
                misfits.add(
                        table.type(),
                        key,
                        table.fields().get(table.type().fields().indexOf(longest)),
                        "takes the row past " + table.type().bytesMax() + " bytes");
            }
        }
    }

    private static int lengthOf(@Nullable Object value) {
        return value instanceof String text
                ? text.length()
                : value instanceof byte[] bytes ? bytes.length : value == null ? -1 : 0;
    }

    private static String listOf(Stream<Column> columns) {
        return columns.map(Column::toSql).collect(Collectors.joining(", "));
    }

    private static boolean next(SourceQuery query) {
        try {
            return query.next();
        } catch (IOException e) {
            throw TaoException.unavailable(String.valueOf(e.getMessage()));
        }
    }
}
