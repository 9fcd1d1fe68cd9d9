package dev.tao.protocol.index;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an expiry index: on each shard, one list in order of due time. An entry's id2 is the object's id, or a hash of the edge's two.
 * Hashes can collide, so its fields list each row with its time, and its own time is the earliest.
 */
public final class DueTimes {
    private DueTimes() {}

    public static ListKey listOf(ExpiryIndex index, int shard) {
        return new ListKey(shard, index.number());
    }

    public static EdgeKey keyOf(ExpiryIndex index, Key row, Cluster cluster) {
        long id2 = row instanceof EdgeKey edge
                ? (edge.id() * 0x9E3779B97F4A7C15L + edge.id2()) & Long.MAX_VALUE
                : row.id();
        return listOf(index, cluster.shardOf(row.id())).edgeTo(id2);
    }

    /** Returns each row's time, in milliseconds since 1970. */
    public static Map<Key, Long> decode(Blob data) {
        Map<Key, Long> times = new TreeMap<>();
        for (var in = new ByteReader(data); in.hasMore(); ) {
            times.put(Key.read(in), in.signed());
        }
        return times;
    }

    /** As {@link #decode}, but a damaged entry lists nothing, so that a write or a repair of its row replaces it. */
    public static Map<Key, Long> listedIn(@Nullable Row entry) {
        try {
            return decode(entry == null ? Blob.EMPTY : entry.data());
        } catch (MalformedException damaged) {
            return new TreeMap<>();
        }
    }

    public static Row toRow(Map<Key, Long> times, long version, int origin) {
        if (times.isEmpty()) {
            return Row.ABSENT;
        }
        Blob data = ByteWriter.encode(out -> times.forEach((key, time) -> {
            key.write(out);
            out.signed(time);
        }));
        return new Row(false, false, Collections.min(times.values()), version, origin, data);
    }
}
