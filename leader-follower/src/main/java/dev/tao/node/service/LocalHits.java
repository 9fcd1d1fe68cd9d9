package dev.tao.node.service;

import dev.tao.node.cache.ShardReader;
import dev.tao.node.mirror.MarkHistory;
import dev.tao.node.mirror.MarkWatch;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One request's many small reads of this node's cache. Consecutive reads of one id share the check of its shard's freshness,
 * and nothing is encoded. A read gives null unless it is a hit, and must then be sent as any other, which also words a
 * refusal. Confined to one thread.
 */
public final class LocalHits {
    private final NodeRoles roles;
    private final ReadValidator reads;
    private final MarkWatch marks;
    private final CallMeters meters;
    private final LongFunction<@Nullable FreshnessBound> bounds;
    private final long nowNanos;
    private long lastId = -1;
    private @Nullable ShardReader lastShard;
    private @Nullable MarkHistory lastHistory;
    private long staleMs;

    LocalHits(
            NodeRoles roles,
            ReadValidator reads,
            MarkWatch marks,
            CallMeters meters,
            LongFunction<@Nullable FreshnessBound> bounds,
            long nowNanos) {
        this.roles = roles;
        this.reads = reads;
        this.marks = marks;
        this.meters = meters;
        this.bounds = bounds;
        this.nowNanos = nowNanos;
    }

    public Answer.@Nullable Objects object(ObjectKey key) {
        var read = new Read.Get(key);
        ShardReader shard = shardFor(read, key.id());
        return shard == null ? null : counted(read, shard, shard.object(key));
    }

    public @Nullable Long count(ListKey key) {
        var read = new Read.Count(key);
        ShardReader shard = shardFor(read, key.id());
        return shard == null ? null : counted(read, shard, shard.count(key));
    }

    public @Nullable Boolean has(ListKey key, long id2) {
        var read = new Read.Members(key, Window.newest(1), List.of(id2));
        ShardReader shard = shardFor(read, key.id());
        return shard == null ? null : counted(read, shard, shard.has(key, id2));
    }

    /** For any other read, whose page must be within its type's limit. */
    public @Nullable Answer answer(Read read) {
        ShardReader shard = shardFor(read, read.key().id());
        return shard == null ? null : counted(read, shard, shard.answer(read));
    }

    /** Returns the staleness of the stalest hit so far. */
    public long staleMs() {
        return staleMs;
    }

    private @Nullable ShardReader shardFor(Read read, long id) {
        try {
            reads.forClient(read);
            MarkHistory history = marks.historyOf(read);
            if (id != lastId || history != lastHistory) {
                FreshnessBound bound = bounds.apply(id);
                lastShard = bound == null || bound.latest()
                        ? null
                        : roles.of(id)
                                .role()
                                .cache()
                                .readerOf(id, bound.minStamp(), reads.staleMsMax(bound), history, nowNanos);
                lastId = id;
                lastHistory = history;
            }
            return lastShard;
        } catch (TaoException refused) {
            return null;
        }
    }

    private <T> @Nullable T counted(Read read, ShardReader shard, @Nullable T value) {
        if (value != null) {
            staleMs = Math.max(staleMs, shard.staleMs());
            meters.onHit(read, nowNanos);
        }
        return value;
    }
}
