package dev.tao.cli.importer;

import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.Type;
import java.util.Collection;
import java.util.Collections;
import java.util.stream.Collectors;

/** What one column of a file holds. Its name is the one that {@code --columns} uses. */
record Column(Role role, String name) {
    enum Role {
        /** An object's id, or an edge's id1. */
        ID,
        ID2,
        TIME,
        /** The version that the stored row must have. */
        VERSION,
        FIELD,
        /** The name of the type, which must be the one being imported. */
        TYPE,
        SKIP,
        /**
         * Has no name, and no value in the sample. A later value makes its row bad, so that it is not dropped silently.
         */
        BLANK,
        /** Its name is not recognised, so the import is refused. */
        UNKNOWN
    }

    static final Column ID = new Column(Role.ID, "id");
    static final Column ID1 = new Column(Role.ID, "id1");
    static final Column ID2 = new Column(Role.ID2, "id2");
    static final Column TIME = new Column(Role.TIME, "time");
    static final Column VERSION = new Column(Role.VERSION, "version");
    static final Column TYPE = new Column(Role.TYPE, "-");
    static final Column UNKNOWN = new Column(Role.UNKNOWN, "-");
    static final Column SKIP = new Column(Role.SKIP, "-");
    static final Column BLANK = new Column(Role.BLANK, "-");

    static Column of(Field field) {
        return new Column(Role.FIELD, field.name());
    }

    /** Formats columns as the value of {@code --columns}. */
    static String join(Collection<Column> columns) {
        return columns.stream().map(Column::label).collect(Collectors.joining(","));
    }

    /** Returns what flags call it. */
    String label() {
        return role == Role.FIELD && name.matches("id[12]?|time|version") ? ColumnNames.FIELD_PREFIX + name : name;
    }

    /** Returns the type that its values are parsed as. */
    FieldType valueType(Type type) {
        return switch (role) {
            case FIELD -> type.field(name).type();
            case ID, ID2, VERSION -> FieldType.INT;
            case TIME -> FieldType.TIME;
            case TYPE, SKIP, BLANK, UNKNOWN -> FieldType.STRING;
        };
    }

    /** Whether it is an edge's own time, or a field of that type. */
    boolean holdsTimes(Type type) {
        return valueType(type) == FieldType.TIME;
    }

    boolean isId() {
        return role == Role.ID || role == Role.ID2;
    }

    boolean isUsed() {
        return role != Role.SKIP && role != Role.BLANK && role != Role.UNKNOWN;
    }

    /** Returns whether it occurs more than once. Unused columns may repeat freely. */
    boolean isRepeatedIn(Collection<Column> columns) {
        return isUsed() && Collections.frequency(columns, this) > 1;
    }
}
