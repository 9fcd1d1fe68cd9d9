package dev.tao.node.service;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reaches the node in this process without a socket. A hit is answered on the calling thread, and anything else on
 * the given loop, so that what the caller does with a reply never holds up the role. */
public final class LocalTransport implements Transport {
    private static final long SWEEP_MS = 100;

    /** A call on the role's loop. The callback gets the reply or the deadline's failure, whichever comes first. */
    private record Pending<R>(Loop loop, long deadline, boolean writes, AtomicReference<@Nullable Callback<R>> callback)
            implements Callback<R> {
        @Override
        public void succeed(R reply) {
            Optional.ofNullable(callback.getAndSet(null))
                    .ifPresent(waiting -> loop.execute(() -> waiting.succeed(reply)));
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
        var waiting = new Pending<R>(loop, deadline, call.writes(), new AtomicReference<>(callback));
        pending.add(waiting);
        dispatcher.handle(call, null, waiting);
    }

    @Override
    public void close() {}

    private void sweep() {
        long now = loop.nanoTime();
        for (Pending<?> call : pending) {
            if (call.deadline() - now <= 0) {
                call.fail(new TaoException(
                        call.writes() ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                        "the leader or the database did not answer before the deadline"));
            }
        }
        pending.removeIf(call -> call.callback().get() == null);
    }
}
