package dev.tao.node.cache;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.counters.StripedCounters;
import dev.tao.node.mirror.MarkHistory;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's cache. {@link #tryAnswer}, {@link #readerOf}, {@link #tryFill} and {@link #prefetch} are for any thread; the rest belongs to the role's loop. */
public final class GraphCache {
    /** Receives every change of a shard's position, in order. */
    public interface Listener {
        Listener NONE = new Listener() {};

        /** Whether to keep a shard current even while nobody reads it. */
        default boolean keepsFresh(int shard) {
            return true;
        }

        default void onApplied(LogEntry entry) {}

        /** The shard was emptied, and its new position does not follow from the last. */
        default void onDropped(int shard) {}

        /** A database has lost commits that the cache had seen. */
        default void onHistoryLost() {}
    }

    /** Returns the time at which a shard's row was current, given when the read of it began. */
    public interface FreshnessSource {
        /** For a primary. */
        FreshnessSource AS_READ = (row, beganNanos) -> beganNanos;

        long asOfNanos(ShardRow row, long beganNanos);
    }

    /** What {@link #audit} found for one key. */
    public enum Verdict {
        AGREES,
        DIFFERS,
        GONE
    }

    private final ClusterHolder cluster;
    private final RoleLoop loop;
    private final Listener listener;
    private final EntryStore entries;
    private final RoleCounters counters = new RoleCounters();
    private final CachedShard[] shards;
    private final MissHandler[] missHandlers;
    private final StripedCounters hits;

    public GraphCache(
            ClusterHolder cluster,
            long bytesMax,
            Upstream upstream,
            RoleLoop loop,
            Timings timings,
            Listener listener) {
        this.cluster = cluster;
        this.loop = loop;
        this.listener = listener;
        this.entries = new EntryStore(cluster, bytesMax);
        this.shards = new CachedShard[cluster.shardCount()];
        this.missHandlers = new MissHandler[cluster.shardCount()];
        this.hits = new StripedCounters(cluster.shardCount());
        for (int shard = 0; shard < shards.length; shard++) {
            shards[shard] = new CachedShard(shard, cluster, entries, upstream, loop, timings, listener, counters);
            missHandlers[shard] = new MissHandler(shard, shards[shard], cluster, upstream, counters);
        }
    }

    /**
     * The hit path: appends a {@link ReadResponse} that meets the stamp and the staleness bound, or returns false having appended nothing.
     *
     * @param marks null unless the read is of a mirrored type
     */
    public boolean tryAnswer(
            Read read, long minStamp, long staleMsMax, @Nullable MarkHistory marks, long nowNanos, ByteWriter out) {
        int shard = cluster.shardOf(read.key().id());
        CachedShard cached = shards[shard];
        long asOfNanos = cached.freshAsOfNanos();
        ShardView view = cached.view();
        long ageNanos = ageOfView(cached, asOfNanos, marks, nowNanos);
        if (view == null || !meets(view, minStamp, ageNanos, staleMsMax)) {
            return false;
        }
        int start = out.size();
        long stamp = CacheReader.write(
                read, view.position().stamp(), view, out.i64(0).varint(ReadResponse.staleMs(ageNanos)));
        if (stamp == CacheReader.MISS) {
            out.truncate(start);
            return false;
        }
        out.setI64(start, stamp);
        hits.increment(shard);
        return true;
    }

    /** Returns a reader of an id's shard, or null if the shard does not meet the stamp and the staleness bound. */
    public @Nullable ShardReader readerOf(
            long id, long minStamp, long staleMsMax, @Nullable MarkHistory marks, long nowNanos) {
        int shard = cluster.shardOf(id);
        CachedShard cached = shards[shard];
        long asOfNanos = cached.freshAsOfNanos();
        ShardView view = cached.view();
        long ageNanos = ageOfView(cached, asOfNanos, marks, nowNanos);
        return view == null || !meets(view, minStamp, ageNanos, staleMsMax)
                ? null
                : new ShardReader(view, ReadResponse.staleMs(ageNanos), hits, shard);
    }

    /** As {@link #tryAnswer}, for a follower's fill: appends a {@link Snapshot}, or returns false having appended nothing. */
    public boolean tryFill(Read read, long minStamp, ByteWriter out) {
        int shard = cluster.shardOf(read.key().id());
        ShardView view = shards[shard].view();
        if (view == null || view.position().stamp() < minStamp) {
            return false;
        }
        int start = out.size();
        view.position().write(out);
        // An entry that is ahead of the view belongs to a position whose epoch is not known here.
        if (CacheReader.write(read, view.position().stamp(), view, out)
                != view.position().stamp()) {
            out.truncate(start);
            return false;
        }
        hits.increment(shard);
        return true;
    }

    /** Brings into the processor's cache what {@link #tryAnswer} will need. The result only keeps that from being optimised away. */
    public int prefetch(GraphKey[] keys, int count) {
        return entries.prefetch(keys, count);
    }

    /** Answers as of {@code minStamp} or later, catching up and filling as needed. */
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        loop.requireCurrent();
        int shard = cluster.shardOf(read.key().id());
        shards[shard].reach(minStamp, callback.after(view -> {
            if (missHandlers[shard].read(read, view, callback)) {
                hits.increment(shard);
            } else {
                shards[shard].countMiss();
            }
        }));
    }

    /** Offers a committed log entry. Duplicates and gaps are expected. */
    public void offer(LogEntry entry) {
        shards[entry.shard()].offer(entry);
    }

    /** Passes on what a leader has pushed. */
    public void onPush(Push push) {
        loop.requireCurrent();
        push.accept(this::offer, dropped -> shards[dropped.shard()].replay());
    }

    /** Applies this node's own takeover, which needs no earlier history. */
    public void startAt(LogEntry takeover) {
        shards[takeover.shard()].startAt(takeover);
    }

    /** Calls back once a shard is at the stamp, or has caught up with its database. */
    public void reach(int shard, long stamp, Callback<Position> callback) {
        shards[shard].reach(stamp, callback.mapping(ShardView::position));
    }

    /** Calls back once a shard has every write that its database had committed before this call. */
    public void catchUp(int shard, Callback<Position> callback) {
        shards[shard].catchUp(callback.mapping(ShardView::position));
    }

    /**
     * Like {@link #reach}, but calls back at once for a shard that is not in use, since its first use will read a later
     * position. The caller may be on another loop.
     */
    public void reachIfInUse(int shard, long stamp, RoleLoop caller, Callback<Boolean> callback) {
        loop.runFor(
                caller,
                done -> {
                    if (shards[shard].isInUse()) {
                        reach(shard, stamp, done.after(reached -> done.succeed(true)));
                    } else {
                        done.succeed(false);
                    }
                },
                callback);
    }

    /**
     * Passes a page of the log to a subscriber once this cache has reached its head. A subscriber that got ahead of
     * this cache would never be told if the database lost the commits in between.
     */
    public void passOn(int shard, SubscribeResponse page, Callback<SubscribeResponse> callback) {
        long head = page.log().head().stamp();
        reach(shard, head, callback.after(reached -> {
            if (reached.stamp() >= head) {
                callback.succeed(page);
            } else {
                callback.fail(TaoException.unavailable("the database of shard " + shard + " has gone back"));
            }
        }));
    }

    /** Subscribes to a shard anew and replays what was missed, if the shard is in use. */
    public void resubscribe(int shard) {
        shards[shard].resubscribe();
    }

    /** Records a watermark: every entry that the shard's database had at this time has been offered. */
    public void confirm(int shard, long asOfNanos) {
        shards[shard].confirm(asOfNanos);
    }

    /** Returns a shard's staleness at a time; 0 if it has been confirmed since, or is not in use. */
    public long ageNanos(int shard, long atNanos) {
        return shards[shard].view() == null ? 0 : Math.max(0, atNanos - shards[shard].freshAsOfNanos());
    }

    /** Returns the number of reads of a shard, both hits and misses. Safe on any thread. */
    public long reads(int shard) {
        return hits.sum(shard) + shards[shard].misses();
    }

    /** Whether a read would be a hit. */
    public boolean holds(Read read) {
        ShardView view = viewOf(read.key());
        return view != null && CacheReader.write(read, 0, view::peek, new ByteWriter()) != CacheReader.MISS;
    }

    public RoleLoop loop() {
        return loop;
    }

    public @Nullable Position position(int shard) {
        ShardView view = shards[shard].view();
        return view == null ? null : view.position();
    }

    /**
     * Reads a database's state, and makes each of its shards that is at another position catch up or drop its entries.
     */
    public void readState(
            Databases databases, Store store, FreshnessSource freshness, Callback<DatabaseState> callback) {
        long beganNanos = loop.nanoTime();
        List<@Nullable Position> before = new ArrayList<>();
        for (int shard = 0; shard < shards.length; shard++) {
            before.add(position(shard));
        }
        loop.when(databases.readState(store), callback.after(databaseState -> {
            databaseState.shards().stream()
                    .filter(row -> listener.keepsFresh(row.shard()))
                    .forEach(row -> shards[row.shard()].observe(
                            before.get(row.shard()), row.position(), freshness.asOfNanos(row, beganNanos)));
            callback.succeed(databaseState);
        }));
    }

    /** Returns a list at its shard's current position, if it is cached. */
    public @Nullable CachedList list(ListKey list) {
        ShardView view = viewOf(list);
        return view == null ? null : (ListEntry) view.get(list);
    }

    /** Returns a read's answer at its shard's current position, if it is cached and no longer than {@code bytesMax}. */
    public @Nullable Answer peek(Read read, int bytesMax) {
        ShardView view = viewOf(read.key());
        var out = new ByteWriter();
        return view == null || CacheReader.write(read, 0, view::peek, out) == CacheReader.MISS || out.size() > bytesMax
                ? null
                : Answer.read(out.reader());
    }

    /**
     * Caches a count that was read at a position, if the shard is still there. A count of 0 makes the whole list known.
     */
    public void learnCount(ListKey list, long count, Position at) {
        ShardView view = viewOf(list);
        if (view != null && view.position().equals(at) && view.peek(list) == null) {
            view.set(list, ListEntry.ofCount(count));
        }
    }

    /**
     * Returns the cached keys, perhaps including those of dropped shards. The iterator tolerates concurrent changes.
     */
    public Iterator<GraphKey> keys() {
        return entries.keys();
    }

    /** Compares one entry with what {@code truth} has at the same position, and optionally evicts it if they differ. */
    public void audit(GraphKey key, Upstream truth, boolean evict, Callback<Verdict> callback) {
        int shard = cluster.shardOf(key.id());
        ShardView view = shards[shard].view();
        CacheEntry entry = view == null ? null : view.peek(key);
        if (entry == null) {
            callback.succeed(Verdict.GONE);
            return;
        }
        missHandlers[shard].fetch(
                entry.source(),
                truth,
                callback.after(fetched -> callback.succeed(
                        fetched.map(found -> judge(key, found, evict)).orElse(Verdict.GONE))));
    }

    public Map<Stat, Long> counters() {
        Map<Stat, Long> sums = counters.sums(Stat.FILLS);
        sums.put(Stat.EVICTIONS, entries.evictions());
        sums.put(
                Stat.HITS,
                IntStream.range(0, shards.length).mapToLong(hits::sum).sum());
        sums.put(Stat.MISSES, Stream.of(shards).mapToLong(CachedShard::misses).sum());

        sums.put(Stat.CACHE_ENTRIES, entries.size());
        sums.put(Stat.CACHE_BYTES, entries.bytes());
        sums.put(Stat.CACHE_BYTES_MAX, entries.bytesMax());
        sums.put(
                Stat.STALE_MS,
                activity().stream().mapToLong(ReadActivity.Shard::staleMs).max().orElse(0));
        return sums;
    }

    public List<ReadActivity.Shard> activity() {
        long now = loop.nanoTime();
        return IntStream.range(0, shards.length)
                .mapToObj(shard -> new ReadActivity.Shard(
                        reads(shard), listener.keepsFresh(shard) ? ageNanos(shard, now) / 1_000_000 : 0))
                .toList();
    }

    private @Nullable ShardView viewOf(GraphKey key) {
        return shards[cluster.shardOf(key.id())].view();
    }

    /** Returns the staleness of a view that was just read. {@code asOfBefore} is the shard's freshness from before that. */
    private static long ageOfView(CachedShard cached, long asOfBefore, @Nullable MarkHistory marks, long nowNanos) {
        long ageNanos = Math.max(nowNanos - asOfBefore, nowNanos - cached.freshAsOfNanos());
        if (marks == null) {
            return ageNanos;
        }
        MarkHistory.Sighting held = marks.within(nowNanos - ageNanos);
        return held == null ? Long.MAX_VALUE : nowNanos - held.asOfNanos();
    }

    private static boolean meets(ShardView view, long minStamp, long ageNanos, long staleMsMax) {
        return view.position().stamp() >= minStamp && ageNanos <= staleMsMax * 1_000_000;
    }

    private static Verdict judge(GraphKey key, MissHandler.Fetched fetched, boolean evict) {
        CacheEntry held = fetched.view().peek(key);
        CacheEntry stored = fetched.entries().get(key);
        if (held == null || stored == null) {
            return Verdict.GONE;
        }
        if (held.agreesWith(stored)) {
            return Verdict.AGREES;
        }
        if (evict) {
            fetched.view().set(key, null);
        }
        return Verdict.DIFFERS;
    }
}
