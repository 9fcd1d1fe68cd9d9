package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldType;
import dev.tao.schema.ObjectType;
import dev.tao.schema.TableMapping;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mirrored type, matched with its table's columns.
 *
 * @param ids the column of an object's id, or those of an edge's two
 * @param fields a column for each of the type's fields, in order
 */
record MirroredTable(
        Type type,
        SourceTable source,
        List<Column> ids,
        @Nullable Column time,
        List<Column> unless,
        List<Column> fields) {
    /** Throws {@code invalid_request} if the table cannot be mirrored as the schema says. */
    static MirroredTable of(Type type, TableMapping mapping, SourceTable source) {
        if (source.isView()) {
            throw TaoException.invalid(source.name() + " is a view, and the binary log has only the changes to tables");
        }
        List<Column> ids = type instanceof AssocType
                ? List.of(column(source, mapping.id1()), column(source, mapping.id2()))
                : List.of(source.integerKey()
                        .orElseThrow(() -> TaoException.invalid(
                                "the primary key of " + source.name() + " must be one integer column")));
        var table = new MirroredTable(
                type,
                source,
                ids,
                mapping.time().isEmpty() ? null : column(source, mapping.time()),
                mapping.unless().stream().map(name -> column(source, name)).toList(),
                type.fields().stream()
                        .map(field -> column(source, mapping.columnOf(field)))
                        .toList());
        table.requireUsable();
        return table;
    }

    /** Returns its table's name as the binary log's events give it. */
    Name name() {
        return source.name().folded();
    }

    /** Both directions of a symmetric edge come from a row of either. */
    boolean isSymmetric() {
        return type instanceof AssocType assoc && assoc.inverse() == assoc.number();
    }

    /** Returns every column that its rows depend on. */
    Stream<Column> columns() {
        return Stream.of(
                        ids.stream(),
                        Stream.ofNullable(time),
                        unless.stream(),
                        fields.stream(),
                        source.primaryKey().stream())
                .flatMap(columns -> columns);
    }

    /** Returns the key that the mirror writes for these ids. An object has no second. */
    Key keyOf(long id, long id2) {
        if (type instanceof ObjectType) {
            return new ObjectKey(id, type.number());
        }
        return isSymmetric() && id2 < id ? new EdgeKey(id2, type.number(), id) : new EdgeKey(id, type.number(), id2);
    }

    /** Returns the key that the mirror writes for one that is stored. */
    Key keyOf(Key stored) {
        return stored instanceof EdgeKey edge ? keyOf(edge.id(), edge.id2()) : stored;
    }

    /** Whether any of its times come from a column that names no zone. */
    boolean hasLocalTimes() {
        return (time != null && time.isLocalDate())
                || IntStream.range(0, fields.size())
                        .anyMatch(i -> type.fields().get(i).type() == FieldType.TIME
                                && fields.get(i).isLocalDate());
    }

    private void requireUsable() {
        for (Column id : ids) {
            if (!id.isInteger()) {
                throw TaoException.invalid("the column %s of %s is %s, and an id must be an integer"
                        .formatted(TaoException.quote(id.name()), source.name(), id.dataType()));
            }
        }
        List<Column> unindexed =
                ids.stream().filter(id -> !source.isIndexed(id)).toList();
        if (unindexed.size() > (isSymmetric() ? 0 : 1)) {
            throw TaoException.invalid("each change would read all of %s; ALTER TABLE %s ADD INDEX (%s)"
                    .formatted(
                            source.name(),
                            SourceTable.quote(source.name().table()),
                            unindexed.get(0).toSql()));
        }
        for (Column column : source.columns()) {
            if (!column.isReadableInLog()) {
                throw TaoException.invalid(
                        "the binary log cannot be read for the column %s of %s, which is %s; declare it again in the ordinary form"
                                .formatted(TaoException.quote(column.name()), source.name(), column.declaration()));
            }
        }
    }

    private static Column column(SourceTable source, String name) {
        return source.column(name)
                .orElseThrow(() -> TaoException.invalid(
                        "the table %s has no column %s; name another in the schema file, or take out what uses it"
                                .formatted(source.name(), TaoException.quote(name))));
    }
}
