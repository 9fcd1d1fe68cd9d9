package dev.tao.node.move;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.node.cache.Counters;
import dev.tao.node.role.LossAlarm;
import dev.tao.sql.Custody;
import dev.tao.sql.Databases;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Whereabouts;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/** What the pieces of a leader's {@link Mover} share. */
public record MoveParts(Databases databases, Loop loop, RandomGenerator random, Counters counters, LossAlarm alarm) {
    /** Rests as long as a step took, so that a move slows down as the databases do. */
    void rest(long beganNanos, Runnable then) {
        loop.schedule(TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos), then);
    }

    void change(Whereabouts.Copy copy, Custody next, Callback<ShardRow> callback) {
        loop.when(copy.store().freight().change(copy.row(), row -> row.with(next)), callback);
    }

    void activate(Whereabouts.Copy copy, Callback<ShardRow> callback) {
        long epoch = random.nextLong();
        loop.when(
                copy.store()
                        .freight()
                        .change(copy.row(), row -> row.activated(row.custody().generation(), epoch)),
                callback);
    }
}
