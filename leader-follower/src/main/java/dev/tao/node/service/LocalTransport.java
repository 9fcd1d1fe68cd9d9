package dev.tao.node.service;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reaches the node in this process without a socket. A hit is answered on the calling thread, and anything else on
 * the given loop, so that what the caller does with a reply never holds up the role. */
public final class LocalTransport implements Transport {
    private static final long SWEEP_MS = 100;

    /**
     * The role can answer many reads of one large row faster than the caller's loop takes the copies. Past this, a read is refused as it is on a socket
     * whose replies pile up, and its client sends it again.
     */
    private static final long UNTAKEN_BYTES_MAX = 2L * Limits.PAGE_BYTES;

    /** A call on the role's loop. The callback gets the reply or the deadline's failure, whichever comes first. */
    private final class Pending<R> implements Callback<R> {
        final long deadline;
        final boolean writes;
        final AtomicReference<@Nullable Callback<R>> callback;

        Pending(long deadline, boolean writes, Callback<R> callback) {
            this.deadline = deadline;
            this.writes = writes;
            this.callback = new AtomicReference<>(callback);
        }

        @Override
        public void succeed(R reply) {
            long bytes = reply instanceof ReadResponse read ? read.answer().bytes() : 0;
            if (bytes > 0 && untakenBytes.get() > UNTAKEN_BYTES_MAX) {
                fail(new TaoException(ErrorCode.OVERLOADED, "this node holds too many large replies"));
                return;
            }
            Callback<R> waiting = callback.getAndSet(null);
            if (waiting != null) {
                untakenBytes.addAndGet(bytes);
                loop.execute(() -> {
                    untakenBytes.addAndGet(-bytes);
                    waiting.succeed(reply);
                });
            }
        }

        @Override
        public void fail(TaoException failure) {
            Optional.ofNullable(callback.getAndSet(null))
                    .ifPresent(waiting -> loop.execute(() -> waiting.fail(failure)));
        }
    }

    private final CallDispatcher dispatcher;
    private final Loop loop;
    private final Queue<Pending<?>> pending = new ConcurrentLinkedQueue<>();

    private final AtomicLong untakenBytes = new AtomicLong();

    public LocalTransport(CallDispatcher dispatcher, Loop loop) {
        this.dispatcher = dispatcher;
        this.loop = loop;
        Periodic.every(loop, SWEEP_MS, this::sweep);
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        if (call instanceof ClientCall.Query query) {
            var out = new ByteWriter(256);
            if (dispatcher.tryAnswer(query, loop.nanoTime(), out)) {
                callback.succeed(call.kind().readReply().apply(out.reader()));
                return;
            }
        }
        var waiting = new Pending<R>(deadline, call.writes(), callback);
        pending.add(waiting);
        dispatcher.handle(call, null, waiting);
    }

    @Override
    public void close() {}

    private void sweep() {
        long now = loop.nanoTime();
        for (Pending<?> call : pending) {
            if (call.deadline - now <= 0) {
                call.fail(new TaoException(
                        call.writes ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                        "the leader or the database did not answer before the deadline"));
            }
        }
        pending.removeIf(call -> call.callback.get() == null);
    }
}
