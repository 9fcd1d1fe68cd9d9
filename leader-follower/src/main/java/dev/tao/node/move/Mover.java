package dev.tao.node.move;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.sql.Custody;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Whereabouts;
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
public final class Mover {
    private static final Logger LOG = LoggerFactory.getLogger(Mover.class);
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
    private final KeepTimers timers;
    private final Set<Integer> moving = new HashSet<>();
    /** Keeping and deleting old copies has its own room, so that it never holds up a move. */
    private final Set<Integer> tidying = new HashSet<>();
    /** After a rebalance there are many of these for an hour, so they are looked at less often and cause no surveys. */
    private final Set<Integer> onlyKept = new HashSet<>();

    private final Map<Integer, Long> unservedSinceNanos = new HashMap<>();
    private long turns;
    private long failuresInARow;

    public Mover(MoveParts parts, Predicate<Store> isFirstIn, BooleanSupplier isActive) {
        this.parts = parts;
        this.timers = new KeepTimers(parts.loop());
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
                Whereabouts seen = parts.databases().whereabouts(shard);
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

    private static boolean isOnlyKept(Whereabouts seen) {
        return seen.holder()
                        .filter(holder -> holder.custody().state() == Custody.State.SERVING)
                        .isPresent()
                && seen.rest().stream()
                        .map(Whereabouts.Copy::custody)
                        .allMatch(copy -> !copy.serves() && (copy.isAtRest() || copy.state() == Custody.State.SEALED));
    }

    private void lookAt(Whereabouts seen) {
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
    private Optional<Consumer<Callback<ShardRow>>> nextTask(Whereabouts seen) {
        Whereabouts.Copy holder = seen.holder().orElse(null);
        if (holder == null) {
            // Nothing is cleared meanwhile, since even part of a copy may be all that is left.
            return lostItsActivation(seen).map(copy -> end -> parts.activate(copy, afterALoss(end)));
        }
        return seen.rest().stream()
                .filter(copy -> copy.custody().serves())
                .findFirst()
                .<Consumer<Callback<ShardRow>>>map(copy -> end -> setAside(copy, holder, end))
                .or(() -> seen.destinationOf(holder).flatMap(destination -> advance(holder, destination)));
    }

    private Optional<Consumer<Callback<ShardRow>>> nextTidying(Whereabouts seen) {
        return seen.holder()
                .flatMap(holder -> seen.rest().stream()
                        .map(copy -> copy.custody().state() == Custody.State.SEALED
                                ? keep(copy, holder)
                                : discard(copy, holder))
                        .flatMap(Optional::stream)
                        .findFirst());
    }

    private Optional<Consumer<Callback<ShardRow>>> advance(Whereabouts.Copy source, Whereabouts.Copy destination) {
        Custody there = destination.custody();
        int shard = source.row().shard();
        Function<Callback<ShardRow>, Transfer> transfer =
                end -> new Transfer(parts, source, destination.store(), () -> isMine(shard), end);
        if (source.custody().progress().keptMs() > 0) {
            // The destination has served and gone back, so the time that the source is kept starts again.
            return ifStillLatest(
                    source, end -> parts.change(source, source.custody().at(Custody.Progress.NONE), end));
        }
        if (there.isArriving() && there.isOfSameMoveAs(source.custody())) {
            return Optional.of(end -> transfer.apply(end).step(destination.row()));
        }
        if (there.state() == Custody.State.SPARE) {
            return Optional.of(end -> giveUp(destination, source.custody().generation(), end));
        }
        if (!source.custody().serves() && isLaterAndWhole(destination, source)) {
            // It was coming back from a third database, which has since lost the shard.
            return ifStillLatest(source, end -> parts.activate(destination, afterALoss(end)));
        }
        if (there.state() != Custody.State.GONE && there.state() != Custody.State.SEALED) {
            return discard(destination, source);
        }
        // Otherwise the shard has been there and gone on since, and this source is a restored past or seen too late.
        if (there.generation() > source.custody().generation()) {
            return Optional.empty();
        }
        Consumer<Callback<ShardRow>> begin = end -> transfer.apply(end).begin(destination.row());
        return source.custody().serves() ? Optional.of(begin) : ifStillLatest(source, begin);
    }

    /** A kept copy is the latest only if no database has a later one, which one that is down cannot say. */
    private Optional<Consumer<Callback<ShardRow>>> ifStillLatest(
            Whereabouts.Copy source, Consumer<Callback<ShardRow>> task) {
        return Optional.of(
                end -> ifStillHolder(source, parts.databases().stores(), source, end, () -> task.accept(end)));
    }

    private static boolean isLaterAndWhole(Whereabouts.Copy copy, Whereabouts.Copy source) {
        return copy.custody().isArriving()
                && copy.custody().isWhole()
                && copy.custody().generation() > source.custody().generation() + 1
                && copy.row().position().stamp() > source.row().position().stamp();
    }

    /** While a source is kept, a destination that loses its last commits is simply copied to again. */
    private Optional<Consumer<Callback<ShardRow>>> keep(Whereabouts.Copy copy, Whereabouts.Copy holder) {
        OptionalLong lap = timers.lap(copy, holder);
        if (lap.isEmpty()) {
            return Optional.empty();
        }
        // A destination that is down may yet fail over to a standby without the move, so its time does not count.
        return Optional.of(end -> ifStillHolder(holder, List.of(holder.store()), copy, end, () -> {
            if (lap.getAsLong() < copy.custody().move().keepMs()) {
                parts.change(copy, copy.custody().at(Custody.Progress.kept(lap.getAsLong())), end);
            } else {
                giveUp(copy, holder.custody().generation(), end);
            }
        }));
    }

    /** For a copy that is neither kept nor arriving from the holder. */
    private Optional<Consumer<Callback<ShardRow>>> discard(Whereabouts.Copy copy, Whereabouts.Copy holder) {
        Custody custody = copy.custody();
        if (custody.state() == Custody.State.CLEARING) {
            return Optional.of(end -> clear(copy.store(), copy.row(), end));
        }
        return custody.isArriving() ? Optional.of(end -> giveUpIfOrphaned(copy, holder, end)) : Optional.empty();
    }

    /** A leader that is cut off from the holder may not have heard of the move, so it must look again first. */
    private void giveUpIfOrphaned(Whereabouts.Copy copy, Whereabouts.Copy holder, Callback<ShardRow> end) {
        ifStillHolder(
                holder,
                List.of(holder.store()),
                copy,
                end,
                () -> giveUp(copy, copy.custody().generation() - 1, end));
    }

    /** Runs a task on {@code copy} if new surveys of these databases show the same holder. */
    private void ifStillHolder(
            Whereabouts.Copy holder, List<Store> stores, Whereabouts.Copy copy, Callback<ShardRow> end, Runnable task) {
        parts.loop()
                .when(Joins.all(stores.stream().map(parts.databases()::survey).toList()), end.after(surveys -> {
                    if (parts.databases()
                            .whereabouts(copy.row().shard())
                            .holder()
                            .filter(now -> now.custody().equals(holder.custody()))
                            .isPresent()) {
                        task.run();
                    } else {
                        end.succeed(copy.row());
                    }
                }));
    }

    /** A source is cleared only once its destination has served, so such a copy is the shard but for what was lost. */
    private static Optional<Whereabouts.Copy> lostItsActivation(Whereabouts seen) {
        return seen.copies().stream()
                .filter(copy -> copy.custody().isArriving() && copy.custody().isWhole())
                .filter(copy -> copy.custody().generation() == seen.highestGeneration())
                .filter(copy -> seen.copies().stream()
                        .map(Whereabouts.Copy::custody)
                        .anyMatch(source -> !source.isArriving() && source.isOfSameMoveAs(copy.custody())))
                .findFirst();
    }

    /** Its rows are kept, since the other database may be the next to be restored. */
    private void setAside(Whereabouts.Copy copy, Whereabouts.Copy holder, Callback<ShardRow> end) {
        parts.change(copy, copy.custody().in(Custody.State.SPARE), afterALoss(end.after(spare -> {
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

    private void giveUp(Whereabouts.Copy copy, int shardGeneration, Callback<ShardRow> end) {
        parts.change(copy, copy.custody().clearing(shardGeneration), end.after(row -> clear(copy.store(), row, end)));
    }

    private void clear(Store store, ShardRow copy, Callback<ShardRow> end) {
        if (copy.custody().state() == Custody.State.GONE
                || !isMine(copy.shard())
                || parts.databases().whereabouts(copy.shard()).holder().isEmpty()) {
            end.succeed(copy);
            return;
        }
        long beganNanos = parts.loop().nanoTime();
        parts.loop().when(store.freight().clear(copy), end.after(next -> {
            if (isLeavingForAnother(next.shard(), store)) {
                end.succeed(next);
            } else {
                parts.rest(beganNanos, () -> clear(store, next, end));
            }
        }));
    }

    /** A shard has one task at a time, and its next move goes before deleting what the last one left. */
    private boolean isLeavingForAnother(int shard, Store store) {
        Whereabouts seen = parts.databases().whereabouts(shard);
        return seen.holder()
                .flatMap(seen::destinationOf)
                .filter(destination -> !destination.store().equals(store))
                .isPresent();
    }
}
