package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tao.client.Assoc;
import dev.tao.client.Expanded;
import dev.tao.client.Page;
import dev.tao.client.TaoObject;
import dev.tao.protocol.Limits;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes a page, whose edges read as {@link GraphJson#assoc} has them. Up to its fields an edge is only numbers and a
 * declared name, with nothing to escape, so it is put together from bytes; a generator took twice as long.
 */
final class PageJson {
    private static final byte[] TIME = "\",\"time\":".getBytes(UTF_8);
    private static final byte[] VERSION = ",\"version\":\"".getBytes(UTF_8);
    private static final byte[] FIELDS = "\",\"fields\":".getBytes(UTF_8);
    private static final byte[] OBJECT = ",\"object\":".getBytes(UTF_8);
    private static final int DIGITS_MAX = 20;
    /** Room for what follows a page's last edge: the brackets and the cursor. */
    private static final int PAGE_END_BYTES = 80;

    private PageJson() {}

    static void write(Schema schema, Page<Assoc> page, Function<Assoc, String> cursorAfter, JsonOut out)
            throws IOException {
        write(schema, page, null, cursorAfter, out);
    }

    static void writeExpanded(Schema schema, Page<Expanded> page, Function<Assoc, String> cursorAfter, JsonOut out)
            throws IOException {
        write(
                schema,
                new Page<>(page.items().stream().map(Expanded::assoc).toList(), page.next()),
                page.items(),
                cursorAfter,
                out);
    }

    /** A page that fits the size limit when packed can exceed it as JSON, so it may be cut again here. */
    private static void write(
            Schema schema,
            Page<Assoc> page,
            @Nullable List<Expanded> objects,
            Function<Assoc, String> cursorAfter,
            JsonOut out)
            throws IOException {
        JsonGenerator json = out.json();
        int sizeMax = out.size() + Limits.PAGE_BYTES - PAGE_END_BYTES;
        json.writeArrayFieldStart("assocs");
        List<Assoc> edges = page.items();
        int written = edges.isEmpty() ? 0 : writeEdges(schema, edges, objects, sizeMax, out);
        json.writeEndArray();
        json.writeStringField(
                "next", written == edges.size() ? page.next() : cursorAfter.apply(edges.get(written - 1)));
    }

    private static int writeEdges(
            Schema schema, List<Assoc> edges, @Nullable List<Expanded> objects, int sizeMax, JsonOut out)
            throws IOException {
        Type type = schema.assocType(edges.get(0).atype());
        ByteWriter bytes = out.raw();
        byte[] start = startOf(edges.get(0));
        for (int i = 0; i < edges.size(); i++) {
            Assoc edge = edges.get(i);
            start = i > 0 && edge.id1() != edges.get(i - 1).id1() ? startOf(edge) : start;
            int before = bytes.size();
            int comma = i == 0 ? 1 : 0;
            number(edge.id2(), bytes.raw(start, comma, start.length - comma));
            number(edge.time(), bytes.raw(TIME));
            number(edge.version(), bytes.raw(VERSION));
            bytes.raw(FIELDS);
            if (edge.fields().isEmpty()) {
                bytes.u8('{').u8('}');
            } else {
                out.rawValue(json -> FieldsJson.write(type, edge.fields(), json));
            }
            if (objects != null) {
                TaoObject object = objects.get(i).object();
                bytes.raw(OBJECT);
                out.rawValue(json -> writeObject(schema, object, json));
            }
            if (bytes.u8('}').size() > sizeMax && i > 0) {
                bytes.truncate(before);
                return i;
            }
        }
        return edges.size();
    }

    private static byte[] startOf(Assoc edge) {
        return (",{\"id1\":\"" + edge.id1() + "\",\"atype\":\"" + edge.atype() + "\",\"id2\":\"").getBytes(UTF_8);
    }

    private static void writeObject(Schema schema, @Nullable TaoObject object, JsonGenerator json) throws IOException {
        if (object == null) {
            json.writeNull();
            return;
        }
        json.writeStartObject();
        GraphJson.object(schema, object, json);
        json.writeEndObject();
    }

    private static void number(long value, ByteWriter bytes) {
        bytes.reserve(DIGITS_MAX);
        bytes.truncate(NumberOutput.outputLong(value, bytes.array(), bytes.size()));
    }
}
