package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/**
 * Changes the row of a shard's copy by compare-and-set, so a step that was based on an old reading fails harmlessly.
 */
record CopyEditor(Databases databases, Loop loop, RandomGenerator random) {
    void change(ShardLocation.Copy copy, MoveState next, Callback<ShardRow> done) {
        loop.when(copy.store().copier().change(copy.row(), row -> row.with(next)), done);
    }

    /** Makes a copy serve, under a new epoch. */
    void activate(ShardLocation.Copy copy, Callback<ShardRow> done) {
        int generation = MoveTransition.ACTIVATE.apply(copy.moveState()).generation();
        long epoch = random.nextLong();
        loop.when(copy.store().copier().change(copy.row(), row -> row.activated(generation, epoch)), done);
    }

    /** Returns a task that reads these databases again, and runs {@code task} only if the holder is unchanged. */
    AsyncTask<ShardRow> ifStillHolder(ShardLocation.Copy holder, List<Store> stores, AsyncTask<ShardRow> task) {
        return done -> Callbacks.<Store, DatabaseState>all(
                stores, (store, read) -> loop.when(databases.readState(store), read), done.after(states -> {
                    if (isHolder(holder.row().shard(), holder.moveState())) {
                        task.run(done);
                    } else {
                        done.succeed(holder.row());
                    }
                }));
    }

    /** Returns whether the shard's holder was last seen in this state. */
    boolean isHolder(int shard, MoveState state) {
        return databases
                .location(shard)
                .holder()
                .filter(holder -> holder.moveState().equals(state))
                .isPresent();
    }

    /** Rests as long as a step took, so that a move slows down when the databases do. */
    void rest(long beganNanos, Runnable then) {
        loop.schedule(TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos), then);
    }
}
