package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Retains the source of a finished move for its set time, and deletes the copies that are no longer needed. */
record CopyCleaner(
        Databases databases, Loop loop, CopyEditor editor, MoveAssignment assignment, RetentionTimers timers) {
    Optional<AsyncTask<ShardRow>> nextTask(ShardLocation location) {
        return location.holder()
                .flatMap(holder -> location.rest().stream()
                        .map(copy -> copy.moveState().state() == MoveState.State.SEALED
                                ? retain(copy, holder)
                                : clearLeftover(copy, holder))
                        .flatMap(Optional::stream)
                        .findFirst());
    }

    /** Returns the task that deletes a half-cleared copy or one from a cancelled move, if {@code copy} is either. */
    Optional<AsyncTask<ShardRow>> clearLeftover(ShardLocation.Copy copy, ShardLocation.Copy holder) {
        MoveState state = copy.moveState();
        if (state.state() == MoveState.State.CLEARING) {
            return Optional.of(done -> clear(copy.store(), copy.row(), done));
        }
        // A leader that is cut off from the holder may not know of a new move, so it reads the holder again first.
        return state.isArriving()
                ? Optional.of(
                        editor.ifStillHolder(holder, List.of(holder.store()), discard(copy, state.generation() - 1)))
                : Optional.empty();
    }

    AsyncTask<ShardRow> discard(ShardLocation.Copy copy, int shardGeneration) {
        return done -> editor.change(
                copy,
                MoveTransition.DISCARD.apply(copy.moveState(), shardGeneration),
                done.after(row -> clear(copy.store(), row, done)));
    }

    /** While a source is retained, a destination that loses its last commits is simply copied to again. */
    private Optional<AsyncTask<ShardRow>> retain(ShardLocation.Copy source, ShardLocation.Copy holder) {
        OptionalLong keptMs = timers.endIntervalIfDue(source, holder);
        if (keptMs.isEmpty()) {
            return Optional.empty();
        }
        MoveState state = source.moveState();
        AsyncTask<ShardRow> task = keptMs.getAsLong() < state.move().keepMs()
                ? done -> editor.change(source, state.at(MoveState.Progress.kept(keptMs.getAsLong())), done)
                : discard(source, holder.moveState().generation());
        // A destination that is down may yet fail over to a standby that lacks the move, so that time does not count.
        return Optional.of(editor.ifStillHolder(holder, List.of(holder.store()), task));
    }

    private void clear(Store store, ShardRow copy, Callback<ShardRow> done) {
        if (copy.moveState().state() == MoveState.State.GONE
                || !assignment.isMine(copy.shard())
                || databases.location(copy.shard()).holder().isEmpty()) {
            done.succeed(copy);
            return;
        }
        long beganNanos = loop.nanoTime();
        loop.when(store.copier().clear(copy), done.after(next -> {
            if (isMovingElsewhere(next.shard(), store)) {
                done.succeed(next);
            } else {
                editor.rest(beganNanos, () -> clear(store, next, done));
            }
        }));
    }

    /** A shard has one task at a time, and its next move comes before deleting what the last one left. */
    private boolean isMovingElsewhere(int shard, Store store) {
        ShardLocation location = databases.location(shard);
        return location.holder()
                .flatMap(location::destinationOf)
                .filter(destination -> !destination.store().equals(store))
                .isPresent();
    }
}
