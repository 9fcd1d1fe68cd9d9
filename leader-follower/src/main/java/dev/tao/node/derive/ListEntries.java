package dev.tao.node.derive;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.ListIndex;
import dev.tao.schema.bytes.Blob;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** The entries that an object has in one of the schema's lists. */
public final class ListEntries {
    private ListEntries() {}

    /** Returns the time of each entry, by its key. */
    public static Map<EdgeKey, Long> of(ListIndex list, long id, ShardState state) {
        Blob data = state.data(new ObjectKey(id, list.source().number()));
        OptionalLong time = data == null || list.leavesOut(data) ? OptionalLong.empty() : timeOf(list, id, data, state);
        Map<EdgeKey, Long> entries = new LinkedHashMap<>();
        if (time.isPresent()) {
            owners(list, id, state)
                    .limit(ListIndex.OWNERS_MAX)
                    .forEach(owner -> entries.put(keyOf(list, owner, id), time.getAsLong()));
        }
        return entries;
    }

    /** Returns the keys at which it has an entry, or may have had one until its last change. */
    public static List<EdgeKey> candidates(ListIndex list, long id, ShardState state) {
        return owners(list, id, state).mapToObj(owner -> keyOf(list, owner, id)).toList();
    }

    public static EdgeKey keyOf(ListIndex list, long owner, long id) {
        return new EdgeKey(owner, list.number(), id);
    }

    private static LongStream owners(ListIndex list, long id, ShardState state) {
        if (list.perList() != null) {
            return state.newestTargets(new ListKey(id, list.perList().number())).stream()
                    .mapToLong(owner -> owner);
        }
        Blob data = state.data(new ObjectKey(id, list.source().number()));
        return list.ownerIn(data == null ? Blob.EMPTY : data).stream();
    }

    private static OptionalLong timeOf(ListIndex list, long id, Blob data, ShardState state) {
        if (list.bySum() != null) {
            return OptionalLong.of(state.sum(list.bySum(), id));
        }
        return list.byList() == null
                ? list.timeIn(data)
                : OptionalLong.of(state.count(new ListKey(id, list.byList().number())));
    }
}
