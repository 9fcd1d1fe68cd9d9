package dev.tao.node.role;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A read of a database that callers share. Each gets one that was sent after it asked, so none sees the past. */
public final class CoalescedRead<T> {
    /** Keeps any number of callers from taking up a database's connection. */
    private static final long PAUSE_MS = 5;

    private final Loop loop;
    private final Supplier<CompletableFuture<T>> read;
    private List<Callback<T>> waiting = new ArrayList<>();
    private boolean busy;

    public CoalescedRead(Loop loop, Supplier<CompletableFuture<T>> read) {
        this.loop = loop;
        this.read = read;
    }

    public void get(Callback<T> callback) {
        waiting.add(callback);
        if (!busy) {
            send();
        }
    }

    private void send() {
        List<Callback<T>> served = waiting;
        busy = !served.isEmpty();
        if (busy) {
            waiting = new ArrayList<>();
            loop.when(
                    read.get(),
                    value -> end(served, callback -> callback.succeed(value)),
                    failure -> end(served, callback -> callback.fail(failure)));
        }
    }

    private void end(List<Callback<T>> served, Consumer<Callback<T>> answer) {
        loop.schedule(PAUSE_MS, this::send);
        served.forEach(answer);
    }
}
