package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.TaoException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one shard's cache entries at one position, and advances them along the shard's log. Confined to the role's
 * loop, except where noted.
 *
 * <p>Say that the cache is at position 5, the push of entry 6 is lost, and entry 7 arrives. It does not follow from 5,
 * so it is buffered and the log is read from 5. Entry 8 is pushed while that read is in flight, and is buffered too.
 * The page brings 6 and 7, and then 8 is applied from the buffer. If the log does not continue from 5, because it was
 * trimmed or the database was restored, every entry of the shard is dropped.
 */
final class CachedShard {
    private static final Logger LOG = LoggerFactory.getLogger(CachedShard.class);

    /** Further behind than this, refilling is cheaper than replaying. */
    private static final int REPLAY_PAGES_MAX = 16;

    private static final int EARLY_BYTES_MAX = 256 << 10;

    /** A caller that waits for a stamp. It arrived when {@code requestsBefore} log reads had been sent. */
    private record Waiter(long stamp, long requestsBefore, Callback<ShardView> callback) {}

    /** Only the loop writes it. */
    private volatile long misses;

    private final int shard;
    private final ClusterHolder cluster;
    private final EntryStore entries;
    private final Upstream upstream;
    private final Loop loop;
    private final Timings timings;
    private final GraphCache.Listener listener;
    private final RoleCounters counters;

    private final FillLog fillLog = new FillLog();
    private final PriorityQueue<Waiter> waiters = new PriorityQueue<>(Comparator.comparingLong(Waiter::stamp));
    /** Entries that arrived across a gap since the last log read was sent. */
    private final Deque<LogEntry> early = new ArrayDeque<>();

    private int earlyBytes;
    private volatile @Nullable ShardView view;
    /** The start time of the latest database read whose position the cache has reached. */
    private volatile long freshAsOfNanos;

    private int generation;
    private long requests;
    private ReplayState state = ReplayState.IN_STEP;
    private boolean graceTimerSet;

    CachedShard(
            int shard,
            ClusterHolder cluster,
            EntryStore entries,
            Upstream upstream,
            Loop loop,
            Timings timings,
            GraphCache.Listener listener,
            RoleCounters counters) {
        this.shard = shard;
        this.cluster = cluster;
        this.entries = entries;
        this.upstream = upstream;
        this.loop = loop;
        this.timings = timings;
        this.listener = listener;
        this.counters = counters;

        this.freshAsOfNanos = loop.nanoTime();
    }

    /** Null until the shard is first used. Safe on any thread. */
    @Nullable
    ShardView view() {
        return view;
    }

    /** Safe on any thread. For a view, call it before and after reading the view, and use the earlier value. */
    long freshAsOfNanos() {
        return freshAsOfNanos;
    }

    /** Records a watermark: every entry committed by this time has been offered. It is ignored while there is a gap. */
    void confirm(long asOfNanos) {
        if (state == ReplayState.IN_STEP) {
            freshen(asOfNanos);
        } else if (state == ReplayState.GAP) {
            replay();
        }
    }

    /** Whether the shard has a position, or is fetching one that may already be out of date. */
    boolean isInUse() {
        return view != null || state.isReplaying();
    }

    void resubscribe() {
        if (view != null && !state.isReplaying()) {
            replay();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
    void countMiss() {
        misses++;
    }

    /** Safe on any thread. */
    long misses() {
        return misses;
    }

    FillLog fillLog() {
        return fillLog;
    }

    void offer(LogEntry entry) {
        ShardView now = view;
        if (applyIfNext(entry)) {
            wake();
            return;
        }
        boolean repeated = now != null
                && entry.position().epoch() == now.position().epoch()
                && entry.position().stamp() <= now.position().stamp();
        if (!repeated) {
            early.add(entry);
            earlyBytes += entry.bytes();
            while (earlyBytes > EARLY_BYTES_MAX && early.size() > 1) {
                earlyBytes -= early.remove().bytes();
            }
            if (!state.isReplaying()) {
                replay();
            }
        }
    }

    /** Applies an entry that this node has just committed, without reading the log before it. */
    void startAt(LogEntry entry) {
        ShardView now = view;
        if (now == null
                || !(now.position().equals(entry.previous()) || now.position().equals(entry.position()))) {
            restart(entry.previous());
            long was = now == null ? -1 : now.position().stamp();
            if (entry.previous().stamp() <= was && was < entry.position().stamp()) {
                onHistoryLost();
            }
        }
        offer(entry);
    }

    /**
     * Calls back once the shard has reached the stamp, or the position that the database had at some time after this
     * call.
     */
    void reach(long stamp, Callback<ShardView> callback) {
        ShardView now = view;
        if (now != null && now.position().stamp() >= stamp) {
            callback.succeed(now);
            return;
        }
        waiters.add(new Waiter(stamp, requests, callback));
        if (now == null) {
            readLogUnlessReading();
        } else if (!graceTimerSet) {
            startGrace(stamp);
        }
    }

    /** Calls back once the shard is as far as the database had gone at some time after this call. */
    void catchUp(Callback<ShardView> callback) {
        // No stamp ends this wait, only a read of the log.
        waiters.add(new Waiter(Long.MAX_VALUE, requests, callback));
        readLogUnlessReading();
    }

    /**
     * Compares the cache with the position {@code seen} in a database read, and catches up or starts again.
     *
     * @param before the cache's position when the read began
     * @param asOfNanos when {@code seen} was current
     */
    void observe(@Nullable Position before, Position seen, long asOfNanos) {
        ShardView now = view;
        if (now == null || state.isReplaying()) {
            return;
        }
        boolean lostHistory = (before != null && seen.stamp() < before.stamp())
                || (seen.stamp() == now.position().stamp() && !seen.equals(now.position()));
        if (state == ReplayState.GAP || lostHistory) {
            replay();
        } else {
            // Where this does not end at the position seen, a replay has taken place, which freshens the cache itself.
            reach(
                    seen.stamp(),
                    Callback.of(
                            reached -> {
                                if (reached.position().epoch() == seen.epoch()
                                        && reached.position().stamp() >= seen.stamp()) {
                                    freshen(asOfNanos);
                                }
                            },
                            failure -> {}));
        }
    }

    /**
     * Reads the log from the present position, subscribing anew. If that fails, the next {@link #observe} tries again.
     */
    void replay() {
        state = state.onGap();
        readLogUnlessReading();
    }

    /** An awaited log entry has nearly always been pushed already, so the log is read only after a grace period. */
    private void startGrace(long awaited) {
        graceTimerSet = true;
        loop.schedule(timings.ms(Timing.PUSH_GRACE), () -> endGrace(awaited));
    }

    private void endGrace(long awaited) {
        graceTimerSet = false;
        if (waiters.isEmpty()) {
            return;
        }
        // On a busy shard the first waiter has long been served, and later ones get a grace of their own.
        if (requireNonNull(view).position().stamp() >= awaited) {
            startGrace(waiters.element().stamp());
        } else {
            readLogUnlessReading();
        }
    }

    private void readLogUnlessReading() {
        if (!state.isReplaying()) {
            readLog(1);
        }
    }

    private void readLog(int page) {
        ShardView from = view;
        long sentNanos = loop.nanoTime();
        state = state.onReadSent();
        requests++;
        early.clear();
        earlyBytes = 0;
        upstream.subscribe(
                shard,
                from == null ? Long.MAX_VALUE : from.position().stamp(),
                Callback.of(
                        subscribed -> onLog(from, subscribed.log(), page, sentNanos - subscribed.ageNanos()),
                        this::onFailure));
    }

    private void onLog(@Nullable ShardView from, LogPage log, int page, long asOfNanos) {
        if (generation != (from == null ? 0 : from.generation())) {
            readLog(1);
            return;
        }
        if (from != null && log.continues(from.position()) && page <= REPLAY_PAGES_MAX) {
            ShardView before = view;
            log.entries().forEach(this::applyIfNext);
            counters.add(Stat.GAP_REPLAYS, requireNonNull(view).equals(before) ? 0 : 1);
        } else {
            if (from != null) {
                LOG.info(
                        "shard {}: dropped from the cache, which was too far behind its log or ahead of a restored database",
                        shard);
            }
            // A replica can be put back to before what the cache had, so its age is the new one, whatever the old was.
            freshAsOfNanos = asOfNanos;
            restart(log.head());
            if (from != null && log.hasLost(from.position())) {
                onHistoryLost();
            }
        }
        if (stamp() < log.head().stamp()) {
            wake();
            readLog(page + 1);
            return;
        }
        freshen(asOfNanos);
        endReplay();
    }

    /** Applies the buffered entries, and serves the waiters that arrived before the last read was sent. */
    private void endReplay() {
        early.forEach(this::applyIfNext);
        if (!early.isEmpty() && early.getLast().position().stamp() > stamp()) {
            state = state.onGap();
        }
        early.clear();
        earlyBytes = 0;
        List<Waiter> served = new ArrayList<>();
        waiters.removeIf(waiter -> waiter.requestsBefore() < requests && served.add(waiter));
        state = state.onReplayed();
        served.forEach(waiter -> waiter.callback().succeed(requireNonNull(view)));
        wake();
        if (state == ReplayState.GAP || !waiters.isEmpty()) {
            readLogUnlessReading();
        }
    }

    private void onFailure(TaoException failure) {
        state = state.onReadFailed();
        List<Waiter> failed = List.copyOf(waiters);
        waiters.clear();
        failed.forEach(waiter -> waiter.callback().fail(failure));
    }

    private boolean applyIfNext(LogEntry entry) {
        ShardView before = view;
        if (before == null || !before.position().equals(entry.previous())) {
            return false;
        }
        if (entry.shard() != shard
                || entry.position().stamp() <= before.position().stamp()) {
            throw new IllegalStateException("shard %d at %s was given an entry of shard %d that leads to %s"
                    .formatted(shard, before.position(), entry.shard(), entry.position()));
        }
        var after = new ShardView(entries, generation, entry.position());
        new StagedEdits(before::peek, cluster.schema()).apply(entry).forEach(after::set);
        // Published last: a hit that sees this position must find every entry already moved.
        view = after;
        fillLog.append(entry);
        listener.onApplied(entry);
        return true;
    }

    private void restart(Position position) {
        counters.add(Stat.DROPPED_SHARDS, view == null ? 0 : 1);
        view = new ShardView(entries, ++generation, position);
        fillLog.restart(position);
        listener.onDropped(shard);
    }

    private void onHistoryLost() {
        counters.increment(Stat.LOST_HISTORIES);
        listener.onHistoryLost();
    }

    private void freshen(long asOfNanos) {
        if (asOfNanos - freshAsOfNanos > 0) {
            freshAsOfNanos = asOfNanos;
        }
    }

    private void wake() {
        while (!waiters.isEmpty() && waiters.element().stamp() <= stamp()) {
            waiters.remove().callback().succeed(requireNonNull(view));
        }
    }

    private long stamp() {
        return requireNonNull(view).position().stamp();
    }
}
