package dev.tao.cli.importer;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Field;
import dev.tao.schema.Fields;
import dev.tao.schema.Type;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The columns that a source has, which are all that a verification compares. */
record SourceColumns(Type type, Set<Column> columns) {
    boolean differInTime(Row one, Row other) {
        return columns.contains(Column.TIME) && one.time() != other.time();
    }

    /** A field with no value reads as its default. */
    List<Field> differingFields(Row one, Row other) {
        if (one.data().equals(other.data())) {
            return List.of();
        }
        Fields first = StoredRows.fieldsOf(type, one);
        Fields second = StoredRows.fieldsOf(type, other);
        return type.fields().stream()
                .filter(field -> columns.contains(Column.of(field)))
                .filter(field -> !Objects.deepEquals(first.get(field.name()), second.get(field.name())))
                .toList();
    }

    boolean areAlike(Row one, Row other) {
        return !differInTime(one, other) && differingFields(one, other).isEmpty();
    }
}
