package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.node.access.Keyring;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.server.metrics.RequestMeters;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes the whole response to a {@link PlainGet} that hits this node's cache, byte for byte as {@link HttpRouter} and {@link Exchange}
 * would. It refuses nothing: whatever is wrong or unusual is left to them. Confined to one event loop.
 */
final class HitResponder {
    private static final byte[] OK = "HTTP/1.1 200 OK".getBytes(US_ASCII);
    private static final byte[] NOT_FOUND = "HTTP/1.1 404 Not Found".getBytes(US_ASCII);
    private static final byte[] STAMP = "\r\nTao-Stamp: ".getBytes(US_ASCII);
    private static final byte[] STALE_MS = "\r\nTao-Stale-Ms: ".getBytes(US_ASCII);
    private static final byte[] JSON_AND_DATE = "\r\ncontent-type: application/json\r\ndate: ".getBytes(US_ASCII);
    private static final byte[] PROBLEM_AND_DATE =
            "\r\ncontent-type: application/problem+json\r\ndate: ".getBytes(US_ASCII);
    private static final byte[] NO_STORE_AND_LENGTH =
            "\r\ncache-control: no-store\r\ncontent-length: ".getBytes(US_ASCII);
    private static final byte[] HEAD_END = "\r\n\r\n".getBytes(US_ASCII);
    private static final int KEPT_BYTES_MAX = 128 << 10;

    /** A request that will be a hit if the cache has its answer. */
    record Candidate(HttpRequest request, PlainGet get, Ticket ticket, ClientCall.Query query) {}

    private final Tao tao;
    private final GraphClient.Local local;
    private final Keyring keyring;
    private final RequestMeters meters;
    private final ByteWriter head = new ByteWriter();
    private ByteWriter packed = new ByteWriter();
    private ByteWriter body = new ByteWriter();

    HitResponder(Tao tao, GraphClient.Local local, Keyring keyring, RequestMeters meters) {
        this.tao = tao;
        this.local = local;
        this.keyring = keyring;
        this.meters = meters;
    }

    /** Returns null if the request must take the general path. */
    @Nullable
    Candidate admit(HttpRequest request) {
        if (!isPlain(request) || !AdmissionCheck.admitsAtOnce(request, keyring)) {
            return null;
        }
        try {
            PlainGet get = PlainGet.parse(request.uri(), tao.schema());
            if (get == null) {
                return null;
            }
            HttpHeaders headers = request.headers();
            Ticket ticket =
                    headers.contains(Exchange.TICKET) ? Exchange.ticket(headers.getAll(Exchange.TICKET)) : Ticket.NONE;
            ClientCall.Query query = local.queryOf(get.read(), ticket);
            return query == null ? null : new Candidate(request, get, ticket, query);
        } catch (TaoException refused) {
            return null;
        }
    }

    int prefetch(GraphKey[] keys, int count) {
        return local.node().prefetch(keys, count);
    }

    /** Returns null if the request must take the general path after all. */
    @Nullable
    ByteBuf respond(Candidate candidate, long nowNanos, ByteBufAllocator allocator) {
        try {
            if (!local.node().tryAnswer(candidate.query(), nowNanos, packed)) {
                return null;
            }
            ByteReader in = packed.reader();
            long stamp = in.i64();
            long staleMs = in.natural();
            UniqueIndex key = candidate.get().uniqueKey();
            if (key != null) {
                return respondWithOwner(candidate, key, (Answer.Edges) Answer.read(in), staleMs, nowNanos, allocator);
            }
            boolean found = HitJson.write(tao.schema(), candidate.query().read(), in, body);
            return finish(candidate, found, stamp, staleMs, nowNanos, allocator);
        } catch (TaoException | IOException refused) {
            // The general path words the refusal, or fetches the newer schema that avoids it.
            return null;
        } finally {
            packed = emptied(packed);
            body = emptied(body);
        }
    }

    /** The second read of a look-up. Its reply has no stamp, since it spans shards. */
    private @Nullable ByteBuf respondWithOwner(
            Candidate candidate,
            UniqueIndex key,
            Answer.Edges claims,
            long claimStaleMs,
            long nowNanos,
            ByteBufAllocator allocator)
            throws IOException {
        if (claims.edges().isEmpty()) {
            HitJson.writeNoOwner(key, body);
            return finish(candidate, false, Result.NO_STAMP, claimStaleMs, nowNanos, allocator);
        }
        var owner = new ObjectKey(claims.edges().get(0).time(), key.source().number());
        ClientCall.Query query = local.queryOf(new Read.Get(owner), candidate.ticket());
        packed.truncate(0);
        if (query == null || !local.node().tryAnswer(query, nowNanos, packed)) {
            return null;
        }
        ByteReader in = packed.reader();
        in.skip(Long.BYTES);
        long staleMs = Math.max(claimStaleMs, in.natural());
        HitJson.writeOwner(tao.schema(), key, (Read.Members) candidate.get().read(), owner, in, body);
        return finish(candidate, true, Result.NO_STAMP, staleMs, nowNanos, allocator);
    }

    private ByteBuf finish(
            Candidate candidate, boolean found, long stamp, long staleMs, long nowNanos, ByteBufAllocator allocator) {
        writeHead(found, stamp, staleMs);
        meters.recordAtOnce(candidate.get().operation(), found ? null : ErrorCode.NOT_FOUND.code(), nowNanos);
        return allocator
                .ioBuffer(head.size() + body.size())
                .writeBytes(head.array(), 0, head.size())
                .writeBytes(body.array(), 0, body.size());
    }

    private static boolean isPlain(HttpRequest request) {
        HttpHeaders headers = request.headers();
        return request.method().equals(HttpMethod.GET)
                && request.protocolVersion().equals(HttpVersion.HTTP_1_1)
                && request.decoderResult().isSuccess()
                && HttpUtil.isKeepAlive(request)
                && headers.get(HttpHeaderNames.CONTENT_LENGTH, "0").equals("0")
                && !headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
                && !headers.contains(Exchange.IDEMPOTENCY_KEY);
    }

    private void writeHead(boolean found, long stamp, long staleMs) {
        head.truncate(0);
        head.raw(found ? OK : NOT_FOUND);
        if (stamp != Result.NO_STAMP) {
            Decimal.write(stamp, head.raw(STAMP));
        }
        if (staleMs > 0) {
            Decimal.write(staleMs, head.raw(STALE_MS));
        }
        AsciiString date = HttpDate.at(System.currentTimeMillis());
        head.raw(found ? JSON_AND_DATE : PROBLEM_AND_DATE).raw(date.array(), date.arrayOffset(), date.length());
        Decimal.write(body.size(), head.raw(NO_STORE_AND_LENGTH));
        head.raw(HEAD_END);
    }

    private static ByteWriter emptied(ByteWriter used) {
        used.truncate(0);
        return used.array().length > KEPT_BYTES_MAX ? new ByteWriter() : used;
    }
}
