package dev.tao.server.graphql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tao.schema.bytes.ByteWriter;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@link Values} as JSON. Most of a result is names, numbers and text with nothing to escape, which are copied; a generator
 * took twice as long. Jackson writes the rest.
 */
final class ResultJson {
    private static final JsonMapper MAPPER = new JsonMapper();
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final int LONG_CHARS_MAX = 20;

    private ResultJson() {}

    /** Returns what precedes a member's value. A GraphQL name has nothing to escape. */
    static byte[] prefixOf(String key) {
        return ('"' + key + "\":").getBytes(UTF_8);
    }

    /** Throws once the text is past {@link QueryLimits#RESULT_BYTES}. */
    static void write(@Nullable Object value, ByteWriter out) {
        if (value instanceof String text) {
            writeText(text, out);
        } else if (value instanceof Values.Row row) {
            writeRow(row, out);
        } else if (value instanceof Long number) {
            out.reserve(LONG_CHARS_MAX);
            out.truncate(NumberOutput.outputLong(number, out.array(), out.size()));
        } else if (value instanceof Boolean flag) {
            out.raw(flag ? TRUE : FALSE);
        } else if (value instanceof Values.Items items) {
            writeItems(items, out);
        } else if (value instanceof Values.Pending pending) {
            write(pending.value, out);
        } else {
            append(value == null ? NULL : encode(value), out);
        }
    }

    private static void writeRow(Values.Row row, ByteWriter out) {
        out.u8('{');
        for (int i = 0; i < row.values.length; i++) {
            if (i > 0) {
                out.u8(',');
            }
            write(row.values[i], out.raw(row.columns.get(i).prefix));
        }
        out.u8('}');
    }

    private static void writeItems(Values.Items items, ByteWriter out) {
        out.u8('[');
        for (int i = 0; i < items.values.length; i++) {
            if (i > 0) {
                out.u8(',');
            }
            write(items.values[i], out);
        }
        out.u8(']');
    }

    private static void writeText(String text, ByteWriter out) {
        byte[] bytes = text.getBytes(UTF_8);
        for (byte each : bytes) {
            if ((each & 0xFF) < ' ' || each == '"' || each == '\\') {
                append(encode(text), out);
                return;
            }
        }
        append(bytes, out.u8('"'));
        out.u8('"');
    }

    private static void append(byte[] json, ByteWriter out) {
        if (json.length > QueryLimits.RESULT_BYTES - out.size()) {
            throw QueryLimits.resultTooLarge();
        }
        out.raw(json);
    }

    private static byte[] encode(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
