package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.async.Callback;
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

/** Keeps one shard's cache entries at one position, and advances them along the shard's log. The next log entry is
 * applied at once, a gap is closed by replaying the log, and everything is dropped if the log cannot close it. Confined
 * to the role's loop, except where noted. */
final class CachedShard {
    private static final Logger LOG = LoggerFactory.getLogger(CachedShard.class);
    /** An awaited log entry has nearly always been pushed already, so the log is read only after this delay. */
    private static final long GRACE_MS = 25;
    /** Further behind than this, refilling is cheaper than replaying. */
    private static final int REPLAY_PAGES_MAX = 16;

    private static final int EARLY_BYTES_MAX = 256 << 10;

    /** A caller that waits for a stamp. It arrived when {@code requestsBefore} log reads had been sent. */
    private record Waiter(long stamp, long requestsBefore, Callback<ShardView> callback) {}

    long misses;

    private final int shard;
    private final CacheParts parts;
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
    private boolean replaying;
    private boolean replayWanted;
    private boolean graceRunning;

    CachedShard(int shard, CacheParts parts) {
        this.shard = shard;
        this.parts = parts;
        this.freshAsOfNanos = parts.loop().nanoTime();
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
        if (!replaying && !replayWanted) {
            freshen(asOfNanos);
        } else if (!replaying) {
            replay();
        }
    }

    /** Whether the shard has a position, or is fetching one that may already be out of date. */
    boolean isInUse() {
        return view != null || replaying;
    }

    void resubscribe() {
        if (view != null && !replaying) {
            replay();
        }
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
            if (!replaying) {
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

    /** Calls back once the shard has reached the stamp, or the position that the database had at some time after this call. */
    void reach(long stamp, Callback<ShardView> callback) {
        ShardView now = view;
        if (now != null && now.position().stamp() >= stamp) {
            callback.succeed(now);
            return;
        }
        waiters.add(new Waiter(stamp, requests, callback));
        if (now == null) {
            replayForWaiters();
        } else if (!graceRunning) {
            graceRunning = true;
            parts.loop().schedule(GRACE_MS, () -> endGrace(stamp));
        }
    }

    /** Calls back once the shard is as far as the database had gone at some time after this call. */
    void catchUp(Callback<ShardView> callback) {
        // No stamp ends this wait, only a read of the log.
        waiters.add(new Waiter(Long.MAX_VALUE, requests, callback));
        replayForWaiters();
    }

    /** Compares the cache with the position {@code seen} in a database read, and catches up or starts again.
     *
     * @param before the cache's position when the read began
     * @param asOfNanos when {@code seen} was current
     */
    void observe(@Nullable Position before, Position seen, long asOfNanos) {
        ShardView now = view;
        if (now == null || replaying) {
            return;
        }
        boolean lostHistory = (before != null && seen.stamp() < before.stamp())
                || (seen.stamp() == now.position().stamp() && !seen.equals(now.position()));
        if (replayWanted || lostHistory) {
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

    /** Reads the log from the present position, subscribing anew. If that fails, the next {@link #observe} tries again. */
    void replay() {
        replayWanted = true;
        if (!replaying) {
            request(1);
        }
    }

    private void endGrace(long awaited) {
        graceRunning = false;
        if (waiters.isEmpty()) {
            return;
        }
        // On a busy shard the first waiter has long been served, and later ones get a grace of their own.
        if (requireNonNull(view).position().stamp() >= awaited) {
            graceRunning = true;
            long next = waiters.element().stamp();
            parts.loop().schedule(GRACE_MS, () -> endGrace(next));
        } else {
            replayForWaiters();
        }
    }

    private void replayForWaiters() {
        if (!replaying) {
            request(1);
        }
    }

    private void request(int page) {
        ShardView from = view;
        long sentNanos = parts.loop().nanoTime();
        replaying = true;
        replayWanted = false;
        requests++;
        early.clear();
        earlyBytes = 0;
        parts.upstream()
                .follow(
                        shard,
                        from == null ? Long.MAX_VALUE : from.position().stamp(),
                        Callback.of(
                                followed -> onLog(from, followed.log(), page, sentNanos - followed.ageNanos()),
                                this::onFailure));
    }

    private void onLog(@Nullable ShardView from, LogPage log, int page, long asOfNanos) {
        if (generation != (from == null ? 0 : from.generation())) {
            request(1);
            return;
        }
        if (from != null && log.continues(from.position()) && page <= REPLAY_PAGES_MAX) {
            ShardView before = view;
            log.entries().forEach(this::applyIfNext);
            parts.counters().add(Stat.GAP_REPLAYS, requireNonNull(view).equals(before) ? 0 : 1);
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
            request(page + 1);
            return;
        }
        freshen(asOfNanos);
        early.forEach(this::applyIfNext);
        replayWanted |= !early.isEmpty() && early.getLast().position().stamp() > stamp();
        early.clear();
        earlyBytes = 0;
        List<Waiter> served = new ArrayList<>();
        waiters.removeIf(waiter -> waiter.requestsBefore() < requests && served.add(waiter));
        replaying = false;
        served.forEach(waiter -> waiter.callback().succeed(requireNonNull(view)));
        wake();
        if (replayWanted || !waiters.isEmpty()) {
            replayForWaiters();
        }
    }

    private void onFailure(TaoException failure) {
        replaying = false;
        replayWanted = true;
        List<Waiter> failed = List.copyOf(waiters);
        waiters.clear();
        failed.forEach(waiter -> waiter.callback().fail(failure));
    }

    private boolean applyIfNext(LogEntry entry) {
        ShardView before = view;
        if (before == null || !before.position().equals(entry.previous())) {
            return false;
        }
        var after = new ShardView(parts.entries(), generation, entry.position());
        new StagedEdits(before::peek, parts.schema()).apply(entry).forEach(after::set);
        // Published last: a hit that sees this position must find every entry already moved.
        view = after;
        fillLog.append(entry);
        parts.listener().onApplied(entry);
        return true;
    }

    private void restart(Position position) {
        parts.counters().add(Stat.DROPPED_SHARDS, view == null ? 0 : 1);
        view = new ShardView(parts.entries(), ++generation, position);
        fillLog.restart(position);
        parts.listener().onDropped(shard);
    }

    private void onHistoryLost() {
        parts.counters().increment(Stat.LOST_HISTORIES);
        parts.listener().onHistoryLost();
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
