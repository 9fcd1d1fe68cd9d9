package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.node.role.RepairTrigger;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the next task that brings a shard toward being served by exactly one database, its move's destination. */
record MovePlanner(
        Databases databases, CopyEditor editor, ShardTransfer transfer, CopyCleaner cleaner, RepairTrigger repair) {
    private static final Logger LOG = LoggerFactory.getLogger(MovePlanner.class);

    /** Getting the shard served comes first, so that a database that is down holds up no more than it must. */
    Optional<AsyncTask<ShardRow>> nextTask(ShardLocation location) {
        ShardLocation.Copy holder = location.holder().orElse(null);
        if (holder == null) {
            // Nothing is cleared meanwhile, since even part of a copy may be all that is left.
            return location.hasUnknownCopy()
                    ? Optional.empty()
                    : copyThatLostItsActivation(location).map(this::activateAfterLoss);
        }
        return location.rest().stream()
                .filter(copy -> copy.moveState().serves())
                .findFirst()
                .map(copy -> setAside(copy, holder))
                .or(() -> location.destinationOf(holder).flatMap(destination -> advance(holder, destination)));
    }

    private Optional<AsyncTask<ShardRow>> advance(ShardLocation.Copy source, ShardLocation.Copy destination) {
        MoveState from = source.moveState();
        MoveState to = destination.moveState();
        if (from.progress().keptMs() > 0) {
            // The destination served and was then restored, so the source's retention starts again.
            return Optional.of(
                    ifStillLatest(source, done -> editor.change(source, from.at(MoveState.Progress.NONE), done)));
        }
        if (to.isArriving() && to.isOfSameMoveAs(from)) {
            return Optional.of(transfer.resume(source, destination));
        }
        if (to.state() == MoveState.State.SPARE) {
            return Optional.of(cleaner.discard(destination, from.generation()));
        }
        if (!from.serves() && isLaterAndWhole(destination, source)) {
            // The shard was moving back from a third database, which has since lost it.
            return Optional.of(ifStillLatest(source, activateAfterLoss(destination)));
        }
        if (to.state() != MoveState.State.GONE && to.state() != MoveState.State.SEALED) {
            return cleaner.clearLeftover(destination, source);
        }
        if (to.generation() > from.generation()) {
            // The shard has already passed through the destination, so this source was restored or was read too early.
            return Optional.empty();
        }
        AsyncTask<ShardRow> begin = transfer.begin(source, destination);
        return Optional.of(from.serves() ? begin : ifStillLatest(source, begin));
    }

    /** A sealed copy is the latest only if no database has a later one, so every database must answer. */
    private AsyncTask<ShardRow> ifStillLatest(ShardLocation.Copy source, AsyncTask<ShardRow> task) {
        return editor.ifStillHolder(source, databases.stores(), task);
    }

    private static boolean isLaterAndWhole(ShardLocation.Copy copy, ShardLocation.Copy source) {
        return copy.moveState().isArriving()
                && copy.moveState().isWhole()
                && copy.moveState().generation() > source.moveState().generation() + 1
                && copy.row().position().stamp() > source.row().position().stamp();
    }

    /**
     * Finds a destination that was restored to just before its activation. Its source would not have been cleared
     * unless it had served, so it is the best copy left.
     */
    private static Optional<ShardLocation.Copy> copyThatLostItsActivation(ShardLocation location) {
        return location.copies().stream()
                .filter(copy ->
                        copy.moveState().isArriving() && copy.moveState().isWhole())
                .filter(copy -> copy.moveState().generation() == location.highestGeneration())
                .filter(copy -> location.copies().stream()
                        .map(ShardLocation.Copy::moveState)
                        .anyMatch(source -> !source.isArriving() && source.isOfSameMoveAs(copy.moveState())))
                .findFirst();
    }

    private AsyncTask<ShardRow> activateAfterLoss(ShardLocation.Copy copy) {
        return done -> editor.activate(copy, done.after(serving -> {
            repair.raise();
            done.succeed(serving);
        }));
    }

    /** The copy's rows are kept, since the holder's database may be the next to be restored. */
    private AsyncTask<ShardRow> setAside(ShardLocation.Copy copy, ShardLocation.Copy holder) {
        return done -> editor.change(copy, MoveTransition.SET_ASIDE.apply(copy.moveState()), done.after(spare -> {
            repair.raise();
            LOG.warn(
                    "shard {}: {} was restored to before it moved, and stays in {}; tao recover deletes the older copy",
                    spare.shard(),
                    copy.store().name(),
                    holder.store().name());
            done.succeed(spare);
        }));
    }
}
