package dev.tao.node.move;

import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's work on the shards that are not at rest. It reads what to do next from the shard's rows in all the databases,
 * so it does not matter who began a move, or who was killed in it. Leases only pick who tries.
 */
public final class ShardMover {
    private static final Logger LOG = LoggerFactory.getLogger(ShardMover.class);
    private static final long TURN_MS = 100;
    private static final int TURNS_PER_REFRESH = 5;
    private static final long RETRY_MS = 200;
    private static final int FAILURES_PER_WARNING = 25;

    /** Shards that take no writes do not count toward this. */
    private static final int TASKS_MAX = 4;

    /** After this long, every leader helps with a shard that takes no writes, since the first may be cut off. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final MoveParts parts;
    private final Predicate<Store> isFirstIn;
    private final BooleanSupplier isActive;
    private final RetentionTimers timers;
    private final Set<Integer> moving = new HashSet<>();
    /** Keeping and deleting old copies has its own room, so that it never holds up a move. */
    private final Set<Integer> tidying = new HashSet<>();
    /** After a rebalance there are many of these for an hour, so they are looked at less often and cause no surveys. */
    private final Set<Integer> onlyKept = new HashSet<>();

    private final Map<Integer, Long> unservedSinceNanos = new HashMap<>();
    private long turns;
    private long failuresInARow;

    public ShardMover(MoveParts parts, Predicate<Store> isFirstIn, BooleanSupplier isActive) {
        this.parts = parts;
        this.timers = new RetentionTimers(parts.loop());
        this.isFirstIn = isFirstIn;
        this.isActive = isActive;
    }

    public void start() {
        parts.loop().schedule(TURN_MS, this::turn);
    }

    private void turn() {
        boolean looksAtAll = ++turns % TURNS_PER_REFRESH == 0;
        List<Integer> unsettled = isActive.getAsBoolean() ? parts.databases().unsettled() : List.of();
        unservedSinceNanos.keySet().retainAll(unsettled);
        if (looksAtAll) {
            timers.retainShards(new HashSet<>(unsettled)::contains);
            onlyKept.clear();
        }

        boolean underWay = false;
        for (int shard : unsettled) {
            if (!onlyKept.contains(shard)) {
                ShardLocation seen = parts.databases().location(shard);
                if (isOnlyKept(seen)) {
                    onlyKept.add(shard);
                } else {
                    underWay = true;
                }
                lookAt(seen);
            }
        }
        if (underWay && looksAtAll) {
            // A stand-in surveys only the databases that it leads.
            parts.databases().refresh();
        }
        start();
    }

    private static boolean isOnlyKept(ShardLocation seen) {
        return seen.holder()
                        .filter(holder -> holder.moveState().state() == MoveState.State.SERVING)
                        .isPresent()
                && seen.rest().stream()
                        .map(ShardLocation.Copy::moveState)
                        .allMatch(
                                copy -> !copy.serves() && (copy.isAtRest() || copy.state() == MoveState.State.SEALED));
    }

    private void lookAt(ShardLocation seen) {
        int shard = seen.shard();
        if (seen.isServed()) {
            unservedSinceNanos.remove(shard);
        } else {
            unservedSinceNanos.putIfAbsent(shard, parts.loop().nanoTime());
        }
        if (moving.contains(shard) || tidying.contains(shard) || !isMine(shard)) {
            return;
        }

        Optional<Consumer<Callback<ShardRow>>> move = nextTask(seen);
        if (move.isPresent()) {
            if (moving.size() < TASKS_MAX || !seen.isServed()) {
                run(shard, moving, move.get());
            }
        } else if (tidying.size() < TASKS_MAX) {
            nextTidying(seen).ifPresent(task -> run(shard, tidying, task));
        }
    }

    private boolean isMine(int shard) {
        Long since = unservedSinceNanos.get(shard);
        return isActive.getAsBoolean()
                && (isFirstIn.test(parts.databases().storeOf(shard))
                        || (since != null && parts.loop().nanoTime() - since > PATIENCE_NANOS));
    }

    private void run(int shard, Set<Integer> busy, Consumer<Callback<ShardRow>> task) {
        busy.add(shard);
        task.accept(Callback.of(
                row -> {
                    failuresInARow = 0;
                    parts.databases().refresh();
                    busy.remove(shard);
                },
                failure -> {
                    // Acting on a survey that is a moment old fails now and then, and is no news.
                    if (++failuresInARow % FAILURES_PER_WARNING == 0) {
                        LOG.warn(
                                "shard {}: its move is held up, and will be tried again: {}",
                                shard,
                                failure.getMessage());
                    }
                    parts.databases().refresh();
                    parts.loop().schedule(RETRY_MS, () -> busy.remove(shard));
                }));
    }

    /** Getting the shard served comes first, so that a database that is down holds up no more than it must. */
    private Optional<Consumer<Callback<ShardRow>>> nextTask(ShardLocation seen) {
        ShardLocation.Copy holder = seen.holder().orElse(null);
        if (holder == null) {
            // Nothing is cleared meanwhile, since even part of a copy may be all that is left.
            return lostItsActivation(seen).map(copy -> end -> parts.activate(copy, afterALoss(end)));
        }
        return seen.rest().stream()
                .filter(copy -> copy.moveState().serves())
                .findFirst()
                .<Consumer<Callback<ShardRow>>>map(copy -> end -> setAside(copy, holder, end))
                .or(() -> seen.destinationOf(holder).flatMap(destination -> advance(holder, destination)));
    }

    private Optional<Consumer<Callback<ShardRow>>> nextTidying(ShardLocation seen) {
        return seen.holder()
                .flatMap(holder -> seen.rest().stream()
                        .map(copy -> copy.moveState().state() == MoveState.State.SEALED
                                ? keep(copy, holder)
                                : discard(copy, holder))
                        .flatMap(Optional::stream)
                        .findFirst());
    }

    private Optional<Consumer<Callback<ShardRow>>> advance(ShardLocation.Copy source, ShardLocation.Copy destination) {
        MoveState there = destination.moveState();
        int shard = source.row().shard();
        Function<Callback<ShardRow>, ShardTransfer> transfer =
                end -> new ShardTransfer(parts, source, destination.store(), () -> isMine(shard), end);
        if (source.moveState().progress().keptMs() > 0) {
            // The destination has served and gone back, so the time that the source is kept starts again.
            return ifStillLatest(
                    source, end -> parts.change(source, source.moveState().at(MoveState.Progress.NONE), end));
        }
        if (there.isArriving() && there.isOfSameMoveAs(source.moveState())) {
            return Optional.of(end -> transfer.apply(end).step(destination.row()));
        }
        if (there.state() == MoveState.State.SPARE) {
            return Optional.of(end -> giveUp(destination, source.moveState().generation(), end));
        }
        if (!source.moveState().serves() && isLaterAndWhole(destination, source)) {
            // It was coming back from a third database, which has since lost the shard.
            return ifStillLatest(source, end -> parts.activate(destination, afterALoss(end)));
        }
        if (there.state() != MoveState.State.GONE && there.state() != MoveState.State.SEALED) {
            return discard(destination, source);
        }
        // Otherwise the shard has been there and gone on since, and this source is a restored past or seen too late.
        if (there.generation() > source.moveState().generation()) {
            return Optional.empty();
        }
        Consumer<Callback<ShardRow>> begin = end -> transfer.apply(end).begin(destination.row());
        return source.moveState().serves() ? Optional.of(begin) : ifStillLatest(source, begin);
    }

    /** A kept copy is the latest only if no database has a later one, which one that is down cannot say. */
    private Optional<Consumer<Callback<ShardRow>>> ifStillLatest(
            ShardLocation.Copy source, Consumer<Callback<ShardRow>> task) {
        return Optional.of(
                end -> ifStillHolder(source, parts.databases().stores(), source, end, () -> task.accept(end)));
    }

    private static boolean isLaterAndWhole(ShardLocation.Copy copy, ShardLocation.Copy source) {
        return copy.moveState().isArriving()
                && copy.moveState().isWhole()
                && copy.moveState().generation() > source.moveState().generation() + 1
                && copy.row().position().stamp() > source.row().position().stamp();
    }

    /** While a source is kept, a destination that loses its last commits is simply copied to again. */
    private Optional<Consumer<Callback<ShardRow>>> keep(ShardLocation.Copy copy, ShardLocation.Copy holder) {
        OptionalLong lap = timers.lap(copy, holder);
        if (lap.isEmpty()) {
            return Optional.empty();
        }
        // A destination that is down may yet fail over to a standby without the move, so its time does not count.
        return Optional.of(end -> ifStillHolder(holder, List.of(holder.store()), copy, end, () -> {
            if (lap.getAsLong() < copy.moveState().move().keepMs()) {
                parts.change(copy, copy.moveState().at(MoveState.Progress.kept(lap.getAsLong())), end);
            } else {
                giveUp(copy, holder.moveState().generation(), end);
            }
        }));
    }

    /** For a copy that is neither kept nor arriving from the holder. */
    private Optional<Consumer<Callback<ShardRow>>> discard(ShardLocation.Copy copy, ShardLocation.Copy holder) {
        MoveState moveState = copy.moveState();
        if (moveState.state() == MoveState.State.CLEARING) {
            return Optional.of(end -> clear(copy.store(), copy.row(), end));
        }
        return moveState.isArriving() ? Optional.of(end -> giveUpIfOrphaned(copy, holder, end)) : Optional.empty();
    }

    /** A leader that is cut off from the holder may not have heard of the move, so it must look again first. */
    private void giveUpIfOrphaned(ShardLocation.Copy copy, ShardLocation.Copy holder, Callback<ShardRow> end) {
        ifStillHolder(
                holder,
                List.of(holder.store()),
                copy,
                end,
                () -> giveUp(copy, copy.moveState().generation() - 1, end));
    }

    /** Runs a task on {@code copy} if new surveys of these databases show the same holder. */
    private void ifStillHolder(
            ShardLocation.Copy holder,
            List<Store> stores,
            ShardLocation.Copy copy,
            Callback<ShardRow> end,
            Runnable task) {
        parts.loop()
                .when(
                        Joins.all(stores.stream()
                                .map(parts.databases()::readState)
                                .toList()),
                        end.after(databaseStates -> {
                            if (parts.databases()
                                    .location(copy.row().shard())
                                    .holder()
                                    .filter(now -> now.moveState().equals(holder.moveState()))
                                    .isPresent()) {
                                task.run();
                            } else {
                                end.succeed(copy.row());
                            }
                        }));
    }

    /** A source is cleared only once its destination has served, so such a copy is the shard but for what was lost. */
    private static Optional<ShardLocation.Copy> lostItsActivation(ShardLocation seen) {
        return seen.copies().stream()
                .filter(copy ->
                        copy.moveState().isArriving() && copy.moveState().isWhole())
                .filter(copy -> copy.moveState().generation() == seen.highestGeneration())
                .filter(copy -> seen.copies().stream()
                        .map(ShardLocation.Copy::moveState)
                        .anyMatch(source -> !source.isArriving() && source.isOfSameMoveAs(copy.moveState())))
                .findFirst();
    }

    /** Its rows are kept, since the other database may be the next to be restored. */
    private void setAside(ShardLocation.Copy copy, ShardLocation.Copy holder, Callback<ShardRow> end) {
        parts.change(copy, copy.moveState().in(MoveState.State.SPARE), afterALoss(end.after(spare -> {
            LOG.warn(
                    "shard {}: {} was restored to before it moved, and stays in {}; tao recover deletes the older copy",
                    spare.shard(),
                    copy.store().name(),
                    holder.store().name());
            end.succeed(spare);
        })));
    }

    private Callback<ShardRow> afterALoss(Callback<ShardRow> end) {
        return end.after(row -> {
            parts.alarm().raise();
            end.succeed(row);
        });
    }

    private void giveUp(ShardLocation.Copy copy, int shardGeneration, Callback<ShardRow> end) {
        parts.change(copy, copy.moveState().clearing(shardGeneration), end.after(row -> clear(copy.store(), row, end)));
    }

    private void clear(Store store, ShardRow copy, Callback<ShardRow> end) {
        if (copy.moveState().state() == MoveState.State.GONE
                || !isMine(copy.shard())
                || parts.databases().location(copy.shard()).holder().isEmpty()) {
            end.succeed(copy);
            return;
        }
        long beganNanos = parts.loop().nanoTime();
        parts.loop().when(store.copier().clear(copy), end.after(next -> {
            if (isLeavingForAnother(next.shard(), store)) {
                end.succeed(next);
            } else {
                parts.rest(beganNanos, () -> clear(store, next, end));
            }
        }));
    }

    /** A shard has one task at a time, and its next move goes before deleting what the last one left. */
    private boolean isLeavingForAnother(int shard, Store store) {
        ShardLocation seen = parts.databases().location(shard);
        return seen.holder()
                .flatMap(seen::destinationOf)
                .filter(destination -> !destination.store().equals(store))
                .isPresent();
    }
}
