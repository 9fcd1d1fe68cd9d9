package dev.tao.server.graphql;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes of a result. Its leaves are null, strings, numbers, booleans, byte arrays, and the maps that introspection gives. */
final class Values {
    private Values() {}

    /** An object of the result. */
    static final class Row {
        final List<Selection.Column> columns;
        final @Nullable Object[] values;

        Row(List<Selection.Column> columns, @Nullable Object[] values) {
            this.columns = columns;
            this.values = values;
        }
    }

    /** A list of the result. */
    static final class Items {
        final @Nullable Object[] values;
        final boolean allowsNull;

        Items(@Nullable Object[] values, boolean allowsNull) {
            this.values = values;
            this.allowsNull = allowsNull;
        }
    }

    /** The place of a value that waits for a read. It is filled before the run ends. */
    static final class Pending {
        @Nullable
        Object value;
    }

    /** In place of a value whose read failed. */
    record Failure(TaoException cause) {}

    static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value instanceof String text) {
            json.writeString(text);
        } else if (value instanceof Row row) {
            json.writeStartObject();
            for (int i = 0; i < row.values.length; i++) {
                json.writeFieldName(row.columns.get(i).key());
                write(row.values[i], json);
            }
            json.writeEndObject();
        } else if (value instanceof Long number) {
            json.writeNumber(number);
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value instanceof Items items) {
            json.writeStartArray();
            for (Object item : items.values) {
                write(item, json);
            }
            json.writeEndArray();
        } else if (value instanceof Pending pending) {
            write(pending.value, json);
        } else {
            json.writeObject(value);
        }
    }
}
