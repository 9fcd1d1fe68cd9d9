package dev.tao.server.graphql;

import dev.tao.schema.Field;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.bytes.Blob;
import org.jspecify.annotations.Nullable;

/** The version and the fields of an object or an edge, whether they are still encoded or the client has decoded them. */
interface StoredValues {
    long version();

    /** Returns a field's value, or else its default. */
    @Nullable
    Object get(Field field);

    record Encoded(long version, Blob data) implements StoredValues {
        @Override
        public @Nullable Object get(Field field) {
            return FieldCodec.valueOf(field, data);
        }
    }

    record Decoded(long version, Fields fields) implements StoredValues {
        @Override
        public @Nullable Object get(Field field) {
            // The client may have decoded them by a newer schema, in which the field has lost its default.
            Object value = fields.getIfDeclared(field.name());
            return value == null ? field.defaultValue() : value;
        }
    }
}
