package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Finds which of some ids are in a list, by key, so that the list's length does not matter. */
final class MemberProbe {
    /** Where the type has a small limit, this keeps one probe from flooding its shard. */
    private static final int READS_AT_ONCE_MAX = 32;

    private final QueryReader reader;
    private final ListKey list;
    private final List<Long> ids;
    private final Set<Long> present = ConcurrentHashMap.newKeySet();
    private int asked;

    private MemberProbe(QueryReader reader, ListKey list, List<Long> ids) {
        this.reader = reader;
        this.list = list;
        this.ids = ids;
    }

    /** The ids must be distinct. */
    static CompletableFuture<Set<Long>> find(QueryReader reader, ListKey list, List<Long> ids) {
        var probe = new MemberProbe(reader, list, ids);
        return Joins.repeat(probe::nextWave).thenApply(done -> probe.present);
    }

    /** Each read's ids fit the type's limit, so that one answer can hold all of its matches. */
    private CompletableFuture<Boolean> nextWave() {
        int idsMax = Math.min(
                Limits.ASSOC_GET_IDS, reader.schema().assocType(list.type()).limit());
        List<CompletableFuture<Boolean>> wave = new ArrayList<>();
        while (asked < ids.size() && wave.size() < READS_AT_ONCE_MAX) {
            int from = asked;
            asked = Math.min(ids.size(), from + idsMax);
            wave.add(findAmong(new ArrayList<>(ids.subList(from, asked))));
        }
        return Joins.all(wave).thenApply(done -> asked < ids.size());
    }

    /** An answer that is cut short by its size is followed by a read of the remaining ids. */
    private CompletableFuture<Boolean> findAmong(List<Long> remaining) {
        return Joins.repeat(() -> reader.edges(
                        new Read.Members(list, Window.newest(remaining.size()), List.copyOf(remaining)))
                .thenApply(page -> {
                    page.edges().forEach(edge -> present.add(edge.id2()));
                    remaining.removeIf(present::contains);
                    return page.more();
                }));
    }
}
