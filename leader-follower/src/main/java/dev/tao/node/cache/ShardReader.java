package dev.tao.node.cache;

import dev.tao.node.counters.StripedCounters;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Reads single values of one shard, for a caller in this process that has no use for their wire form. It is as fresh as
 * {@link GraphCache#readerOf} found the shard. Any thread may use it, and a miss gives null.
 */
public final class ShardReader {
    private final ShardView view;
    private final long staleMs;
    private final StripedCounters hits;
    private final int shard;

    ShardReader(ShardView view, long staleMs, StripedCounters hits, int shard) {
        this.view = view;
        this.staleMs = staleMs;
        this.hits = hits;
        this.shard = shard;
    }

    public long staleMs() {
        return staleMs;
    }

    public Answer.@Nullable Objects object(ObjectKey key) {
        return view.get(key) instanceof ObjectEntry object ? hit(object.answer()) : null;
    }

    public @Nullable Long count(ListKey key) {
        return view.get(key) instanceof ListEntry list ? hit(list.count()) : null;
    }

    /** Answers as {@link CacheReader} does a {@code Members} read of one id, with no page to build and decode. */
    public @Nullable Boolean has(ListKey key, long id2) {
        var list = (ListEntry) view.get(key);
        if (list != null && list.isComplete()) {
            return hit(list.find(id2) != null);
        }
        if (view.get(key.edgeTo(id2)) instanceof EdgeEntry single) {
            return hit(single.edge() != null);
        }
        return (list != null && list.find(id2) != null) ? hit(true) : null;
    }

    public @Nullable Answer answer(Read read) {
        var packed = new ByteWriter();
        return CacheReader.write(read, view.position().stamp(), view, packed) == CacheReader.MISS
                ? null
                : hit(Answer.read(packed.reader()));
    }

    private <T> T hit(T value) {
        hits.increment(shard);
        return value;
    }
}
