package dev.tao.node.derive;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.ListIndex;
import dev.tao.schema.bytes.Blob;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries that an object has in one of the schema's lists. */
public final class ListEntries {
    private ListEntries() {}

    /** Returns the time of each entry, by its key. */
    public static Map<EdgeKey, Long> of(ListIndex list, long id, ShardState state) {
        Blob data = dataOf(list, id, state);
        Map<EdgeKey, Long> entries = new LinkedHashMap<>();
        if (data != null) {
            timeOf(list, id, data, state)
                    .ifPresent(time ->
                            keysOf(list, id, data, state::newestTargets).forEach(key -> entries.put(key, time)));
        }
        return entries;
    }

    /** Whether {@link #of} asks who the object's owners are. It does not for one that the list leaves out. */
    public static boolean needsOwners(ListIndex list, long id, ShardState state) {
        Blob data = dataOf(list, id, state);
        return data != null && timeOf(list, id, data, state).isPresent();
    }

    /** Returns the keys at which it has an entry, or may have had one until its last change. */
    public static List<EdgeKey> candidates(ListIndex list, long id, ShardState state) {
        Blob data = Objects.requireNonNullElse(dataOf(list, id, state), Blob.EMPTY);
        return underEachOwner(list, id, data, state::newestTargets).toList();
    }

    /** Returns the keys of the entries of an object that the list includes. {@code newestTargets} is as in {@link ShardState}. */
    public static Stream<EdgeKey> keysOf(
            ListIndex list, long id, Blob data, Function<ListKey, List<Long>> newestTargets) {
        return underEachOwner(list, id, data, newestTargets).limit(ListIndex.OWNERS_MAX);
    }

    public static EdgeKey keyOf(ListIndex list, long owner, long id) {
        return new EdgeKey(owner, list.number(), id);
    }

    private static Stream<EdgeKey> underEachOwner(
            ListIndex list, long id, Blob data, Function<ListKey, List<Long>> newestTargets) {
        Stream<Long> owners = list.perList() == null
                ? list.ownerIn(data).stream().boxed()
                : newestTargets.apply(new ListKey(id, list.perList().number())).stream();
        return owners.map(owner -> keyOf(list, owner, id));
    }

    private static @Nullable Blob dataOf(ListIndex list, long id, ShardState state) {
        return state.data(new ObjectKey(id, list.source().number()));
    }

    /** Empty if the object has no entries. */
    private static OptionalLong timeOf(ListIndex list, long id, Blob data, ShardState state) {
        if (list.leavesOut(data)) {
            return OptionalLong.empty();
        }
        if (list.bySum() != null) {
            return OptionalLong.of(state.sum(list.bySum(), id));
        }
        return list.byList() == null
                ? list.timeIn(data)
                : OptionalLong.of(state.count(new ListKey(id, list.byList().number())));
    }
}
