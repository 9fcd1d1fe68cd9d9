package dev.tao.node.role;

import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import java.util.ArrayList;
import java.util.List;

/**
 * A read of a database that concurrent callers share. A caller never joins a read that is already in flight, since
 * that could miss a write which was acknowledged before the call.
 */
public final class CoalescedRead<T> {
    /** The pause between reads keeps any number of callers from monopolizing a database's connection. */
    private static final long PAUSE_MS = 5;

    private final AsyncTask<T> read;
    private final Periodic rounds;
    private List<Callback<T>> waiting = new ArrayList<>();

    public CoalescedRead(Loop loop, AsyncTask<T> read) {
        this.read = read;
        this.rounds = new Periodic(loop, this::send);
    }

    public void get(Callback<T> callback) {
        waiting.add(callback);
        rounds.start();
    }

    private void send(Periodic.Round round) {
        List<Callback<T>> callers = waiting;
        if (callers.isEmpty()) {
            round.stop();
            return;
        }
        waiting = new ArrayList<>();
        read.run(Callback.of(
                value -> {
                    round.repeatAfter(PAUSE_MS);
                    callers.forEach(caller -> caller.succeed(value));
                },
                failure -> {
                    round.repeatAfter(PAUSE_MS);
                    callers.forEach(caller -> caller.fail(failure));
                }));
    }
}
