package dev.tao.node.move;

import dev.tao.node.cache.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.node.role.RepairTrigger;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/** What the pieces of a leader's {@link ShardMover} share. */
public record MoveParts(
        Databases databases, Loop loop, RandomGenerator random, RoleCounters counters, RepairTrigger alarm) {
    /** Rests as long as a step took, so that a move slows down as the databases do. */
    void rest(long beganNanos, Runnable then) {
        loop.schedule(TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos), then);
    }

    void change(ShardLocation.Copy copy, MoveState next, Callback<ShardRow> callback) {
        loop.when(copy.store().copier().change(copy.row(), row -> row.with(next)), callback);
    }

    void activate(ShardLocation.Copy copy, Callback<ShardRow> callback) {
        long epoch = random.nextLong();
        loop.when(
                copy.store()
                        .copier()
                        .change(copy.row(), row -> row.activated(row.moveState().generation(), epoch)),
                callback);
    }
}
