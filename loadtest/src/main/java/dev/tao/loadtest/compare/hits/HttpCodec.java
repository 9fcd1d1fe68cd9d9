package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.util.stream.LongStream;

/** Tao's gateway, over HTTP/1.1 with keep-alive. */
final class HttpCodec implements HitCodec {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String afterId;
    private final String afterLimit;

    HttpCodec(int port, String atype) {
        afterId = "/" + atype + "?limit=";
        afterLimit = " HTTP/1.1\r\nHost: " + ProcessEnvironment.HOST + ":" + port + "\r\n\r\n";
    }

    @Override
    public void request(long[] id1s, int count, int limit, ByteWriter out) {
        for (int i = 0; i < count; i++) {
            out.raw(("GET /v1/assocs/" + id1s[i] + afterId + limit + afterLimit).getBytes(UTF_8));
        }
    }

    @Override
    public boolean next(ReceiveBuffer in, int index, int count) {
        return nextBody(in, index);
    }

    /** As {@link #next}, for any reply of the gateway. */
    static boolean nextBody(ReceiveBuffer in, int index) {
        if (in.lineEnd() >= 0 && !in.startsWith("http/1.1 200")) {
            throw in.unexpected("tao's gateway");
        }
        int size = -1;
        for (boolean blank = false; !blank; ) {
            int lineEnd = in.lineEnd();
            if (lineEnd < 0) {
                return false;
            }
            if (in.startsWith("content-length:")) {
                size = in.lastNumber(lineEnd);
            }
            blank = in.startsWith("\r\n");
            in.position = lineEnd;
        }
        if (size < 0) {
            throw new WrongReply("tao's gateway sent no Content-Length");
        }
        if (!in.has(size)) {
            return false;
        }
        in.markPage(index, in.position, in.position + size);
        in.position += size;
        return true;
    }

    @Override
    public long[] decode(ReceiveBuffer in) throws IOException {
        LongStream.Builder page = LongStream.builder();
        for (JsonNode assoc : JSON.readTree(in.pageText()).path("assocs")) {
            page.add(assoc.path("id2").asLong()).add(assoc.path("time").asLong());
        }
        return page.build().toArray();
    }
}
