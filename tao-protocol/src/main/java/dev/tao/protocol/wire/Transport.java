package dev.tao.protocol.wire;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Sends calls to a node, or to the followers of a tier. */
public interface Transport extends AutoCloseable {
    /**
     * Sends a call once, from any thread. With no reply by the deadline, a {@link Loop#nanoTime}, it fails: with
     * {@code outcome_unknown} if it is a write that may have arrived, and otherwise with {@code unavailable}.
     */
    <R> void send(Call<R> call, long deadline, Callback<R> callback);

    /** Sends a call that has failed {@code failures} times, to another node if there is one. */
    default <R> void detour(int failures, Call<R> call, long deadline, Callback<R> callback) {
        send(call, deadline, callback);
    }

    @Override
    void close();

    /** Sends a call once, over a transport that keeps real time. */
    default <R> CompletableFuture<R> ask(Call<R> call, Duration timeout) {
        var reply = new CompletableFuture<R>();
        send(call, System.nanoTime() + timeout.toNanos(), Callback.completing(reply));
        return reply;
    }
}
