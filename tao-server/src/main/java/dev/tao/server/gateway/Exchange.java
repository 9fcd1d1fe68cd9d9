package dev.tao.server.gateway;

import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.protocol.AccessLevel;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.server.metrics.RequestMeters;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One request and its response, confined to the connection's event loop. */
final class Exchange {
    static final CharSequence JSON = HttpHeaders.createOptimized("application/json");
    private static final CharSequence PROBLEM_JSON = HttpHeaders.createOptimized("application/problem+json");
    private static final CharSequence STAMP = HttpHeaders.createOptimized("Tao-Stamp");
    static final CharSequence IDEMPOTENCY_KEY = HttpHeaders.createOptimized("Idempotency-Key");
    static final CharSequence TICKET = HttpHeaders.createOptimized("Tao-Ticket");
    private static final CharSequence STALE_MS = HttpHeaders.createOptimized("Tao-Stale-Ms");
    private static final CharSequence NO_STORE = HttpHeaders.createOptimized("no-store");
    private static final CharSequence RETRY_SECONDS = HttpHeaders.createOptimized("1");
    private static final long LINGER_MS = 2_000;

    /** A longer reply that the node holds in full would count against the client, which may be reading as fast as it can. */
    static final int PART_BYTES = 256 << 10;

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final Context context = Vertx.currentContext();
    private final ConnectionMemory peer;
    private final RequestMeters meters;
    private final long arrivedNanos = System.nanoTime();
    private String operation = "other";
    private AccessLevel accessLevel = AccessLevel.STRANGER;
    private boolean waited;
    private @Nullable Runnable cleanUp;

    Exchange(HttpServerRequest request, RequestMeters meters) {
        this.meters = meters;
        this.request = request;
        this.response = request.response();
        this.peer = ConnectionMemory.of(request);
    }

    HttpServerRequest request() {
        return request;
    }

    /** Sets the request's operation label in the metrics. */
    void name(String known) {
        operation = known;
    }

    void grant(AccessLevel level) {
        accessLevel = level;
    }

    /** The gateway's own client may do anything, so the caller's right to write is checked here. */
    void requireMayWrite() {
        accessLevel.require(AccessLevel.APPLICATION);
    }

    ConnectionMemory peer() {
        return peer;
    }

    /** Delays this request, and those pipelined behind it, until the client has read the earlier replies. */
    void holdUntilClientReads(Runnable then) {
        request.pause();
        peer.whenCaughtUp(() -> resume(() -> {
            if (!isOver()) {
                then.run();
                request.resume();
            }
        }));
    }

    /** Reserves memory until the request ends, or refuses the request and returns false. */
    boolean admit(long bytes) {
        if (!peer.account().admit(bytes, false)) {
            sendAndClose(ProblemDetails.of(
                    ErrorCode.OVERLOADED, "this node holds too many large requests; try again shortly"));
            return false;
        }
        whenOver(() -> peer.account().release(bytes));
        return !isOver();
    }

    /** Runs a task once, when the reply has ended or the connection has closed. */
    void whenOver(Runnable task) {
        if (isOver()) {
            task.run();
            return;
        }
        Runnable earlier = cleanUp;
        cleanUp = earlier == null
                ? task
                : () -> {
                    earlier.run();
                    task.run();
                };
        response.endHandler(answered -> cleanUp()).closeHandler(cut -> cleanUp());
    }

    private void cleanUp() {
        Runnable tasks = cleanUp;
        cleanUp = null;
        if (tasks != null) {
            tasks.run();
        }
    }

    RequestOptions caller() {
        return new RequestOptions(ticket(request.headers().getAll(TICKET)), idempotencyKey());
    }

    /** Reads a request's ticket, given the values of its {@link #TICKET} headers. */
    static Ticket ticket(List<String> values) {
        return values.isEmpty() ? Ticket.NONE : Ticket.parse(String.join(",", values));
    }

    /** Sets the ticket header. Call it before the first part of a long reply is sent. */
    void setTicket(Ticket ticket) {
        if (!ticket.isEmpty()) {
            response.putHeader(TICKET, ticket.toString());
        }
    }

    boolean hasSentHeaders() {
        return response.headWritten();
    }

    private @Nullable String idempotencyKey() {
        if (!request.headers().contains(IDEMPOTENCY_KEY)) {
            return null;
        }
        List<String> keys = request.headers().getAll(IDEMPOTENCY_KEY);
        if (keys.size() > 1 || keys.get(0).isBlank()) {
            throw TaoException.invalid("give Idempotency-Key once, and not empty");
        }
        return keys.get(0);
    }

    /** Whether the reply has ended or the connection has closed. */
    boolean isOver() {
        return response.ended() || response.closed();
    }

    void send(Reply reply) {
        if (!isOver()) {
            var out = new JsonOut();
            out.write(reply::writeBody);
            send(reply, reply.isProblem() ? PROBLEM_JSON : JSON, out.finish());
        }
    }

    /** Sends a reply whose body is already written. */
    void send(Reply reply, CharSequence contentType, Buffer body) {
        if (!isOver()) {
            head(reply, contentType).end(body);
            meter(reply.code());
        }
    }

    /** The same for a long body, at the client's pace. The caller has reserved its memory. */
    void sendInParts(Reply reply, CharSequence contentType, Buffer body) {
        head(reply, contentType).putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(body.length()));
        sendFrom(0, body, reply.code());
    }

    private void sendFrom(int start, Buffer body, @Nullable String failure) {
        if (isOver()) {
            return;
        }
        if (body.length() - start > PART_BYTES) {
            response.write(body.slice(start, start + PART_BYTES))
                    .onSuccess(written -> resume(() -> sendFrom(start + PART_BYTES, body, failure)));
        } else {
            response.end(body.slice(start, body.length()));
            meter(failure);
        }
    }

    private HttpServerResponse head(Reply reply, CharSequence contentType) {
        response.setStatusCode(reply.status());
        if (reply.stamp() != Result.NO_STAMP) {
            response.putHeader(STAMP, Long.toString(reply.stamp()));
        }
        if (reply.staleMs() > 0) {
            response.putHeader(STALE_MS, Long.toString(reply.staleMs()));
        }
        setTicket(reply.ticket());
        if (reply.status() == 429 || reply.status() == 503) {
            response.putHeader(HttpHeaders.RETRY_AFTER, RETRY_SECONDS);
        }
        return head(contentType);
    }

    void send(Assets.Asset asset) {
        if (!isOver()) {
            head(asset.contentType())
                    .putHeader("Content-Security-Policy", Assets.POLICY)
                    .putHeader("X-Content-Type-Options", "nosniff")
                    .end(asset.text());
            meter(null);
        }
    }

    /** Refuses a request whose body will not be read. What still arrives is dropped for a moment, since closing on
     * unread bytes resets the connection and the client may lose the reply.
     */
    void sendAndClose(Reply problem) {
        if (isOver()) {
            return;
        }
        Vertx vertx = context.owner();
        long linger = vertx.setTimer(LINGER_MS, id -> request.connection().close());
        if (!request.isEnded()) {
            request.handler(null).endHandler(end -> {
                vertx.cancelTimer(linger);
                request.connection().close();
            });
        }
        response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        send(problem);
    }

    /** Sends the next part of a long 200 reply, and goes on once the socket has taken it. */
    void sendPart(JsonOut out, Runnable then) {
        if (!response.headWritten()) {
            head(JSON).setChunked(true);
        }
        response.write(out.take()).onSuccess(written -> resume(then));
    }

    void sendLastPart(JsonOut out) {
        if (!response.headWritten()) {
            head(JSON);
        }
        response.end(out.finish());
        meter(null);
    }

    /** Sets the common headers. They forbid HTTP caches, which know nothing of writes or tickets and may keep even a 404. */
    private HttpServerResponse head(CharSequence contentType) {
        return response.putHeader(HttpHeaders.CONTENT_TYPE, contentType)
                .putHeader(HttpHeaders.DATE, HttpDate.at(System.currentTimeMillis()))
                .putHeader(HttpHeaders.CACHE_CONTROL, NO_STORE);
    }

    private void meter(@Nullable String failure) {
        if (waited) {
            meters.record(operation, failure, System.nanoTime() - arrivedNanos);
        } else {
            meters.recordAtOnce(operation, failure, arrivedNanos);
        }
    }

    /** Runs a task on this request's loop once the future completes, on whichever thread. */
    void resumeAfter(CompletableFuture<?> future, Runnable then) {
        var unused = future.whenComplete((value, failure) -> resume(then));
    }

    /** Runs a task on this request's loop, from any thread. */
    void resume(Runnable step) {
        context.runOnContext(ignored -> {
            waited = true;
            try {
                step.run();
            } catch (RuntimeException fault) {
                Reply problem = ProblemDetails.of(fault);
                if (response.headWritten()) {
                    // The status has gone out, so only a broken connection can say that the reply is not whole.
                    request.connection().close();
                } else {
                    send(problem);
                }
            }
        });
    }
}
