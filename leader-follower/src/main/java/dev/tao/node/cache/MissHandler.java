package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.node.counters.RoleCounters;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Handles one shard's misses, on the role's loop. The path is {@link #read}, {@link #fill}, {@link #fetch} and {@link
 * #onFetched}. Misses that need the same fetch share it.
 *
 * <p>Say that a fetch reads a list at position 5. Before the answer arrives, the cache applies entry 6, which deletes
 * one of the list's edges and finds nothing cached to change. Installing the answer as it is would bring the edge
 * back. So the {@link FillLog} keeps entry 6, and the answer is advanced through it first. An answer from ahead of the
 * cache waits until the cache gets there. Neither case fetches again, so a key that is written all the time still gets
 * filled.
 */
final class MissHandler {
    /**
     * The first fill learns a list's length and the second fetches enough of it. After that the read is sent upstream
     * as it is.
     */
    private static final int PLANNED_FILLS_MAX = 2;

    private static final int FILLS_MAX = 6;

    /**
     * A read that must be answered as of {@code minStamp} or later, and has waited for {@code fills} fetches so far.
     */
    private record Miss(Read read, long minStamp, int fills, Callback<Snapshot> callback) {
        Miss again() {
            return new Miss(read, minStamp, fills + 1, callback);
        }
    }

    /** A fetch's answer, and the cache entries made from it, advanced to the view's position. */
    record Fetched(Snapshot snapshot, Map<GraphKey, CacheEntry> entries, ShardView view) {}

    private final int shard;
    private final CachedShard cached;
    private final ClusterHolder cluster;
    private final Upstream upstream;
    private final RoleCounters counters;

    private final Map<Read, List<Miss>> inFlight = new HashMap<>();

    MissHandler(int shard, CachedShard cached, ClusterHolder cluster, Upstream upstream, RoleCounters counters) {
        this.shard = shard;
        this.cached = cached;
        this.cluster = cluster;
        this.upstream = upstream;
        this.counters = counters;
    }

    /** Returns whether it was answered at once. */
    boolean read(Read read, ShardView view, Callback<Snapshot> callback) {
        var miss = new Miss(read, view.position().stamp(), 0, callback);
        Optional<Snapshot> hit = answer(read, view, view);
        hit.ifPresentOrElse(callback::succeed, () -> fill(miss, view));
        return hit.isPresent();
    }

    private void fill(Miss miss, EntryLookup held) {
        if (miss.fills() == FILLS_MAX) {
            miss.callback().fail(TaoException.unavailable("shard " + shard + " is catching up with its database"));
            return;
        }
        Read wanted =
                miss.fills() < PLANNED_FILLS_MAX ? FillPlan.forMiss(miss.read(), held, cluster.schema()) : miss.read();
        List<Miss> waiting = inFlight.computeIfAbsent(wanted, read -> new ArrayList<>());
        waiting.add(miss);
        if (waiting.size() == 1) {
            counters.increment(Stat.FILLS);
            fetch(
                    wanted,
                    upstream,
                    Callback.of(
                            fetched -> onFetched(wanted, fetched.orElse(null)),
                            failure -> finish(wanted)
                                    .forEach(failed -> failed.callback().fail(failure))));
        }
    }

    /**
     * Reads from a source and advances the result to the cache's position. The result is empty if their histories
     * differ.
     */
    void fetch(Read read, Upstream source, Callback<Optional<Fetched>> callback) {
        FillLog fillLog = cached.fillLog();
        FillLog.Step start = fillLog.watch();
        Consumer<TaoException> onFailure = failure -> {
            fillLog.release();
            callback.fail(failure);
        };
        Consumer<Snapshot> onSnapshot = snapshot -> cached.reach(
                snapshot.position().stamp(),
                Callback.of(view -> callback.succeed(advance(read, snapshot, start, view)), onFailure));
        source.read(read, requireNonNull(cached.view()).position().stamp(), Callback.of(onSnapshot, onFailure));
    }

    private Optional<Fetched> advance(Read read, Snapshot snapshot, FillLog.Step start, ShardView view) {
        List<LogEntry> missed = cached.fillLog().since(snapshot.position(), start);
        cached.fillLog().release();
        if (missed == null) {
            return Optional.empty();
        }
        counters.add(Stat.LATE_FILLS, missed.isEmpty() ? 0 : 1);
        Map<GraphKey, CacheEntry> entries = CacheEntry.from(read, snapshot.answer());
        var edits = new StagedEdits(entries::get, cluster.schema());
        missed.forEach(edits::apply);
        edits.forEach((key, entry) -> entries.compute(key, (same, old) -> entry));
        return Optional.of(new Fetched(snapshot, entries, view));
    }

    private void onFetched(Read wanted, @Nullable Fetched fetched) {
        List<Miss> misses = finish(wanted);
        if (fetched == null) {
            // The answer is from another history than the cache, so one of them has met a restore.
            cached.replay();
            misses.forEach(miss -> cached.catchUp(miss.callback().after(view -> fill(miss.again(), view))));
            return;
        }
        ShardView view = fetched.view();
        fetched.entries().replaceAll((key, entry) -> install(view, key, entry));
        // The fetched entries come first, since a full cache may already have evicted them.
        EntryLookup held =
                key -> fetched.entries().containsKey(key) ? fetched.entries().get(key) : view.peek(key);
        // Usually nothing was written meanwhile, and the answer is passed on as it came.
        boolean isCurrent = fetched.snapshot().position().equals(view.position());
        Map<Read, Optional<Snapshot>> answers = new HashMap<>();
        for (Miss miss : misses) {
            boolean askedForIt = miss.read().equals(wanted)
                    && miss.minStamp() <= fetched.snapshot().position().stamp();
            Optional<Snapshot> answer = askedForIt && isCurrent
                    ? Optional.empty()
                    : answers.computeIfAbsent(miss.read(), read -> answer(read, view, held));
            if (answer.isPresent()) {
                miss.callback().succeed(answer.get());
            } else if (askedForIt) {
                miss.callback().succeed(fetched.snapshot());
            } else {
                fill(miss.again(), held);
            }
        }
    }

    private List<Miss> finish(Read wanted) {
        return requireNonNull(inFlight.remove(wanted));
    }

    private static CacheEntry install(ShardView view, GraphKey key, CacheEntry entry) {
        if (entry instanceof ListEntry list
                && view.peek(key) instanceof ListEntry present
                && present.held() >= list.held()) {
            return present;
        }
        view.set(key, entry);
        return entry;
    }

    private static Optional<Snapshot> answer(Read read, ShardView view, EntryLookup held) {
        var out = new ByteWriter();
        return CacheReader.write(read, view.position().stamp(), held, out) == CacheReader.MISS
                ? Optional.empty()
                : Optional.of(new Snapshot(view.position(), Answer.readPacked(out.reader())));
    }
}
