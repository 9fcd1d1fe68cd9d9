package dev.tao.server.graphql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tao.schema.bytes.ByteWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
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

    /** A long result is kept in parts, since a small heap may have no room for it in one piece. */
    private static final int PART_BYTES = 128 << 10;

    private final List<byte[]> parts = new ArrayList<>(1);
    private final ByteWriter out = new ByteWriter(4096);
    private int bytesInParts;

    private ResultJson() {}

    /** Returns the text in parts, or throws once it is past {@link QueryLimits#RESULT_BYTES}. */
    static List<byte[]> of(Values.Row body) {
        var json = new ResultJson();
        json.writeRow(body);
        // The line break keeps a shell's prompt off the reply.
        json.out.u8('\n');
        json.endPart();
        return json.parts;
    }

    /** Returns what precedes a member's value. A GraphQL name has nothing to escape. */
    static byte[] prefixOf(String key) {
        return ('"' + key + "\":").getBytes(UTF_8);
    }

    private void write(@Nullable Object value) {
        if (out.size() > PART_BYTES) {
            endPart();
        }
        if (value instanceof String text) {
            writeText(text);
        } else if (value instanceof Values.Row row) {
            writeRow(row);
        } else if (value instanceof Long number) {
            out.reserve(LONG_CHARS_MAX);
            out.truncate(NumberOutput.outputLong(number, out.array(), out.size()));
        } else if (value instanceof Boolean flag) {
            out.raw(flag ? TRUE : FALSE);
        } else if (value instanceof Values.Items items) {
            writeItems(items);
        } else if (value instanceof Values.Pending pending) {
            write(pending.value);
        } else {
            out.raw(value == null ? NULL : encode(value));
        }
    }

    private void writeRow(Values.Row row) {
        out.u8('{');
        for (int i = 0; i < row.values.length; i++) {
            if (i > 0) {
                out.u8(',');
            }
            out.raw(row.columns.get(i).prefix);
            write(row.values[i]);
        }
        out.u8('}');
    }

    private void writeItems(Values.Items items) {
        out.u8('[');
        for (int i = 0; i < items.values.length; i++) {
            if (i > 0) {
                out.u8(',');
            }
            write(items.values[i]);
        }
        out.u8(']');
    }

    private void writeText(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        for (byte each : bytes) {
            if ((each & 0xFF) < ' ' || each == '"' || each == '\\') {
                out.raw(encode(text));
                return;
            }
        }
        out.u8('"').raw(bytes).u8('"');
    }

    private void endPart() {
        bytesInParts += out.size();
        if (bytesInParts > QueryLimits.RESULT_BYTES) {
            throw QueryLimits.resultTooLarge();
        }
        parts.add(out.toArray());
        out.truncate(0);
    }

    private static byte[] encode(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
