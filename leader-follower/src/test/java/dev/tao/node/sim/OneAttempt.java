package dev.tao.node.sim;

import dev.tao.node.harness.Scheduler;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Transport;

/**
 * Can keep a client from retrying its writes, by holding a failure back until the call's deadline. A retry that succeeds
 * would hide from the checker that an attempt applied though it was reported as failed.
 */
final class OneAttempt implements Transport {
    /** Longer waits would only lengthen the run. */
    private static final long HELD_MS_MAX = 2500;

    private final Transport transport;
    private final Loop loop;
    private long untilNanos;

    OneAttempt(Transport transport, Loop loop) {
        this.transport = transport;
        this.loop = loop;
        this.untilNanos = loop.nanoTime();
    }

    void forbidRetries(long ms) {
        untilNanos = loop.nanoTime() + ms * Scheduler.MS;
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        transport.send(
                call,
                deadline,
                !call.writes()
                        ? callback
                        : Callback.of(callback::succeed, failure -> {
                            long leftMs = (deadline - loop.nanoTime()) / Scheduler.MS;
                            if (loop.nanoTime() - untilNanos < 0 && leftMs > 0 && leftMs < HELD_MS_MAX) {
                                loop.schedule(leftMs, () -> callback.fail(failure));
                            } else {
                                callback.fail(failure);
                            }
                        }));
    }

    @Override
    public <R> void detour(int failures, Call<R> call, long deadline, Callback<R> callback) {
        transport.detour(failures, call, deadline, callback);
    }

    @Override
    public void close() {
        transport.close();
    }
}
