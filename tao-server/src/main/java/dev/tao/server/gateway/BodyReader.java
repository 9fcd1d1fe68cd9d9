package dev.tao.server.gateway;

import dev.tao.schema.ErrorCode;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Collects one request's body, within the limit for one body and the node's limit for all requests in flight. */
final class BodyReader {
    private static final byte[] EMPTY = new byte[0];
    /** Shorter URLs are not charged, since they take less memory than a connection does. */
    private static final int LONG_URL_CHARS = 1024;
    /** Parsing turns an id of a few characters into an object. */
    private static final int BYTES_PER_URL_CHAR = 8;
    /** An upload counts as progressing only once per this many bytes, so that a trickle is seen as stalled. */
    private static final int PROGRESS_BYTES = 64 << 10;

    /** Each piece makes the room this many times as large, so that memory is taken only as the body arrives. */
    private static final int GROWTH = 4;

    private static final int PIECE_BYTES_MAX = 256 << 10;

    private final Exchange exchange;
    private final int sizeMax;
    private final List<byte[]> pieces = new ArrayList<>(1);
    private byte[] last = EMPTY;
    private int sizeOfLast;
    private int size;
    private long reserved;

    private BodyReader(Exchange exchange, int sizeMax) {
        this.exchange = exchange;
        this.sizeMax = sizeMax;
    }

    /** Calls back with the whole body, at once if there is none, or refuses the request as soon as it is too large. */
    static void read(Exchange exchange, Consumer<RequestBody> then) {
        HttpServerRequest request = exchange.request();
        int urlChars = request.uri().length();
        if (urlChars > LONG_URL_CHARS && !exchange.admit((long) BYTES_PER_URL_CHAR * urlChars)) {
            return;
        }
        if (!hasBody(request)) {
            then.accept(RequestBody.EMPTY);
            return;
        }
        long declared = declaredLength(request);
        var reader = new BodyReader(exchange, declared == 0 ? HttpLimits.BODY_BYTES : (int) declared);
        if (!reader.reserve(declared)) {
            return;
        }
        exchange.peer().onUploading(exchange);
        exchange.whenOver(reader::clear);
        request.handler(reader::append)
                .exceptionHandler(cause -> exchange.sendAndClose(ProblemDetails.of(
                        ErrorCode.INVALID_REQUEST, "the body is cut short, or its chunks are not valid HTTP/1.1")))
                .endHandler(end -> {
                    if (!exchange.isOver()) {
                        then.accept(reader.take());
                    }
                });
        if (request.version() != HttpVersion.HTTP_1_0
                && request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.response().writeContinue();
        }
    }

    static boolean hasBody(HttpServerRequest request) {
        return declaredLength(request) != 0 || request.headers().contains(HttpHeaders.TRANSFER_ENCODING);
    }

    private static long declaredLength(HttpServerRequest request) {
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        return length == null ? 0 : Long.parseLong(length);
    }

    /** Reserves memory for a body of this size, or refuses the request and returns false. */
    private boolean reserve(long bytes) {
        if (bytes > HttpLimits.BODY_BYTES) {
            exchange.sendAndClose(ProblemDetails.of(
                    ErrorCode.TOO_LARGE,
                    "a request body may take at most " + HttpLimits.BODY_BYTES + " bytes; split it"));
            return false;
        }
        long more = bytes - reserved;
        reserved = Math.max(reserved, bytes);
        return more <= 0 || exchange.admit(more);
    }

    private void append(Buffer chunk) {
        if (exchange.isOver()) {
            return;
        }
        int newSize = size + chunk.length();
        int fits = Math.min(chunk.length(), last.length - sizeOfLast);
        copy(chunk, 0, fits);
        if (size < newSize) {
            int room = Math.max(newSize, Math.min(sizeMax, Math.min(GROWTH * size, size + PIECE_BYTES_MAX)));
            if (!reserve(room) || exchange.isOver()) {
                return;
            }
            last = new byte[room - size];
            sizeOfLast = 0;
            pieces.add(last);
            copy(chunk, fits, chunk.length());
        }
        if (newSize / PROGRESS_BYTES > (newSize - chunk.length()) / PROGRESS_BYTES) {
            exchange.peer().account().progress();
        }
    }

    private void copy(Buffer chunk, int from, int to) {
        chunk.getBytes(from, to, last, sizeOfLast);
        sizeOfLast += to - from;
        size += to - from;
    }

    private RequestBody take() {
        if (sizeOfLast < last.length) {
            pieces.set(pieces.size() - 1, Arrays.copyOf(last, sizeOfLast));
        }
        var body = new RequestBody(List.copyOf(pieces));
        clear();
        return body;
    }

    private void clear() {
        pieces.clear();
        last = EMPTY;
    }
}
