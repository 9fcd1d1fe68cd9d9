package dev.tao.node.move;

import dev.tao.client.async.Callback;
import dev.tao.sql.Custody;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Whereabouts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private final Set<Integer> busy = new HashSet<>();
    private final Map<Integer, Long> unservedSinceNanos = new HashMap<>();
    private final Map<Long, Long> supersededSinceNanos = new HashMap<>();
    private long turns;
    private long failuresInARow;

    public Mover(MoveParts parts, Predicate<Store> isFirstIn, BooleanSupplier isActive) {
        this.parts = parts;
        this.isFirstIn = isFirstIn;
        this.isActive = isActive;
    }

    public void start() {
        parts.loop().schedule(TURN_MS, this::turn);
    }

    private void turn() {
        List<Integer> unsettled = isActive.getAsBoolean() ? parts.databases().unsettled() : List.of();
        unservedSinceNanos.keySet().retainAll(unsettled);
        for (int shard : unsettled) {
            Whereabouts seen = parts.databases().whereabouts(shard);
            if (seen.isServed()) {
                unservedSinceNanos.remove(shard);
            } else {
                unservedSinceNanos.putIfAbsent(shard, parts.loop().nanoTime());
            }
            if (!busy.contains(shard) && (busy.size() < TASKS_MAX || !seen.isServed()) && isMine(shard)) {
                nextTask(seen).ifPresent(task -> run(shard, task));
            }
        }
        if (unsettled.isEmpty()) {
            supersededSinceNanos.clear();
        } else if (++turns % TURNS_PER_REFRESH == 0) {
            // A stand-in surveys only the databases that it leads.
            parts.databases().refresh();
        }
        start();
    }

    private boolean isMine(int shard) {
        Long since = unservedSinceNanos.get(shard);
        return isActive.getAsBoolean()
                && (isFirstIn.test(parts.databases().storeOf(shard))
                        || (since != null && parts.loop().nanoTime() - since > PATIENCE_NANOS));
    }

    private void run(int shard, Consumer<Callback<ShardRow>> task) {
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
                .or(() -> seen.destinationOf(holder).flatMap(destination -> advance(holder, destination)))
                .or(() -> seen.rest().stream()
                        .filter(copy -> !isKept(copy))
                        .flatMap(copy -> discard(copy, holder).stream())
                        .findFirst());
    }

    private Optional<Consumer<Callback<ShardRow>>> advance(Whereabouts.Copy source, Whereabouts.Copy destination) {
        Custody there = destination.custody();
        int shard = source.row().shard();
        Function<Callback<ShardRow>, Transfer> transfer =
                end -> new Transfer(parts, source, destination.store(), () -> isMine(shard), end);
        // If it had served, it has gone back, and the time that the source is kept starts again.
        supersededSinceNanos.remove(source.custody().move().id());
        if (there.isArriving() && there.isOfSameMoveAs(source.custody())) {
            return Optional.of(end -> transfer.apply(end).step(destination.row()));
        }
        if (there.state() == Custody.State.SPARE) {
            return Optional.of(end -> giveUp(destination, source.custody().generation(), end));
        }
        if (there.state() != Custody.State.GONE) {
            return discard(destination, source);
        }
        // Otherwise the shard has been there and gone on since, and this source is a restored past or seen too late.
        return there.generation() <= source.custody().generation()
                ? Optional.of(end -> transfer.apply(end).begin(destination.row()))
                : Optional.empty();
    }

    /** While a source is kept, a destination that loses its last commits is simply copied to again. */
    private boolean isKept(Whereabouts.Copy copy) {
        if (copy.custody().state() != Custody.State.SEALED) {
            return false;
        }
        Custody.Move move = copy.custody().move();
        long now = parts.loop().nanoTime();
        return TimeUnit.NANOSECONDS.toMillis(now - supersededSinceNanos.computeIfAbsent(move.id(), first -> now))
                < move.keepMs();
    }

    /** For a copy that is not the holder's destination. */
    private Optional<Consumer<Callback<ShardRow>>> discard(Whereabouts.Copy copy, Whereabouts.Copy holder) {
        Custody custody = copy.custody();
        if (custody.state() == Custody.State.CLEARING) {
            return Optional.of(end -> clear(copy.store(), copy.row(), end));
        }
        if (custody.state() == Custody.State.SEALED) {
            return Optional.of(end -> giveUp(copy, holder.custody().generation(), end));
        }
        return custody.isArriving() ? Optional.of(end -> giveUpIfOrphaned(copy, holder, end)) : Optional.empty();
    }

    /** A leader that is cut off from the holder may not have heard of the move, so it must look again first. */
    private void giveUpIfOrphaned(Whereabouts.Copy copy, Whereabouts.Copy holder, Callback<ShardRow> end) {
        parts.loop().when(parts.databases().survey(holder.store()), end.after(survey -> {
            if (parts.databases()
                    .whereabouts(copy.row().shard())
                    .holder()
                    .filter(now -> now.custody().equals(holder.custody()))
                    .isPresent()) {
                giveUp(copy, copy.custody().generation() - 1, end);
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
        parts.loop()
                .when(
                        store.freight().clear(copy),
                        end.after(next -> parts.rest(beganNanos, () -> clear(store, next, end))));
    }
}
