package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tao.client.Assoc;
import dev.tao.client.Expanded;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.TaoObject;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.EdgeRun;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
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
    private static final byte[] CURSOR = ",\"cursor\":\"".getBytes(UTF_8);
    private static final byte[] OBJECT = ",\"object\":".getBytes(UTF_8);
    private static final byte[] PAGE_START = "{\"assocs\":[".getBytes(UTF_8);
    private static final byte[] LAST_PAGE_END = "],\"next\":null}".getBytes(UTF_8);
    private static final byte[] NEXT = "],\"next\":\"".getBytes(UTF_8);
    /** Room for what follows a page's last edge: the brackets and the cursor. */
    private static final int PAGE_END_BYTES = 80;

    private final Function<Assoc, String> cursorAfter;
    private final boolean givesEachCursor;

    PageJson(Function<Assoc, String> cursorAfter, boolean givesEachCursor) {
        this.cursorAfter = cursorAfter;
        this.givesEachCursor = givesEachCursor;
    }

    void write(Schema schema, Page<Assoc> page, JsonOut out) throws IOException {
        write(schema, page, null, out);
    }

    void writeExpanded(Schema schema, Page<Expanded> page, JsonOut out) throws IOException {
        write(schema, new Page<>(page.items().stream().map(Expanded::assoc).toList(), page.next()), page.items(), out);
    }

    /** Writes a newest-first page from its packed {@link Answer.Edges}, as the whole of an empty body. */
    static void writePacked(AssocType type, long id1, ByteReader answer, ByteWriter out) throws IOException {
        int sizeMax = "{".length() + Limits.PAGE_BYTES - PAGE_END_BYTES;
        byte[] start = startOf(id1, type.name());
        var defaults = new ByteWriter();
        writeFields(type, FieldCodec.decode(type, Blob.EMPTY), defaults);
        long lastId2 = -1;
        long lastTime = 0;
        out.raw(PAGE_START);
        // The answer's kind and the list's count.
        answer.u8();
        answer.natural();
        for (var run = new EdgeRun(answer); run.size() > 0; run = new EdgeRun(answer)) {
            while (run.next()) {
                int before = out.size();
                writeUpToFields(start, lastId2 < 0, run.id2(), run.time(), run.version(), out);
                if (run.hasData()) {
                    writeFields(type, FieldCodec.decode(type, run.take().data()), out);
                } else {
                    out.raw(defaults.array(), 0, defaults.size());
                }
                if (out.u8('}').size() > sizeMax && lastId2 >= 0) {
                    out.truncate(before);
                    writeNext(type, id1, lastId2, lastTime, out);
                    return;
                }
                lastId2 = run.id2();
                lastTime = run.time();
            }
        }
        if (answer.bool()) {
            writeNext(type, id1, lastId2, lastTime, out);
        } else {
            out.raw(LAST_PAGE_END);
        }
    }

    private static void writeNext(AssocType type, long id1, long id2, long time, ByteWriter out) {
        String cursor = Range.ALL.cursorAfter(new Assoc(id1, type.name(), id2, time, 0, Fields.NONE));
        out.raw(NEXT).raw(cursor.getBytes(UTF_8)).u8('"').u8('}');
    }

    /** A page that fits the size limit when packed can exceed it as JSON, so it may be cut again here. */
    private void write(Schema schema, Page<Assoc> page, @Nullable List<Expanded> objects, JsonOut out)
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

    private int writeEdges(Schema schema, List<Assoc> edges, @Nullable List<Expanded> objects, int sizeMax, JsonOut out)
            throws IOException {
        Type type = schema.assocType(edges.get(0).atype());
        ByteWriter bytes = out.raw();
        byte[] start = startOf(edges.get(0).id1(), type.name());
        for (int i = 0; i < edges.size(); i++) {
            Assoc edge = edges.get(i);
            if (i > 0 && (edge.id1() != edges.get(i - 1).id1() || !edge.atype().equals(type.name()))) {
                type = schema.assocType(edge.atype());
                start = startOf(edge.id1(), type.name());
            }
            int before = bytes.size();
            writeUpToFields(start, i == 0, edge.id2(), edge.time(), edge.version(), bytes);
            writeFields(type, edge.fields(), bytes);
            if (givesEachCursor) {
                bytes.raw(CURSOR).raw(cursorAfter.apply(edge).getBytes(UTF_8)).u8('"');
            }
            if (objects != null) {
                TaoObject object = objects.get(i).object();
                bytes.raw(OBJECT);
                JsonOut.append(json -> writeObject(schema, object, json), bytes);
            }
            if (bytes.u8('}').size() > sizeMax && i > 0) {
                bytes.truncate(before);
                return i;
            }
        }
        return edges.size();
    }

    private static byte[] startOf(long id1, String atype) {
        return ("{\"id1\":\"" + id1 + "\",\"atype\":\"" + atype + "\",\"id2\":\"").getBytes(UTF_8);
    }

    private static void writeUpToFields(
            byte[] start, boolean first, long id2, long time, long version, ByteWriter out) {
        out.reserve(1 + start.length + TIME.length + VERSION.length + FIELDS.length + 3 * Decimal.ROOM_BYTES);
        byte[] bytes = out.array();
        int at = out.size();
        if (!first) {
            bytes[at++] = ',';
        }
        at = Decimal.write(id2, bytes, put(start, bytes, at));
        at = Decimal.write(time, bytes, put(TIME, bytes, at));
        at = Decimal.write(version, bytes, put(VERSION, bytes, at));
        out.truncate(put(FIELDS, bytes, at));
    }

    private static int put(byte[] text, byte[] bytes, int at) {
        System.arraycopy(text, 0, bytes, at, text.length);
        return at + text.length;
    }

    private static void writeFields(Type type, Fields fields, ByteWriter out) throws IOException {
        if (fields.isEmpty()) {
            out.u8('{').u8('}');
        } else {
            JsonOut.append(json -> FieldsJson.write(type, fields, json), out);
        }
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
}
