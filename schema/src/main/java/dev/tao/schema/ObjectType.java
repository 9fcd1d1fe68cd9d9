package dev.tao.schema;

import java.util.List;

/** A declared kind of object. */
public record ObjectType(int number, String name, List<Field> fields, int lastField) implements Type {
    /** The most that one object's encoded fields may take. */
    public static final int BYTES_MAX = 1 << 20;

    /** Creates a type that has no retired fields. */
    public ObjectType(int number, String name, List<Field> fields) {
        this(number, name, fields, fields.size());
    }

    @Override
    public int bytesMax() {
        return BYTES_MAX;
    }
}
