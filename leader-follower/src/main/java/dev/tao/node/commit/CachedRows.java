package dev.tao.node.commit;

import dev.tao.node.cache.CachedList;
import dev.tao.node.cache.GraphCache;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the leader's cache knows of the rows that a batch names. Once a shard passes the fence, it equals the database.
 *
 * @param rows each key's live row, or nothing if it has none. A cache does not hold a row's rank, so the origin and the
 *     imported flag mean nothing here.
 * @param intents all of a shard's, by their list
 */
public record CachedRows(Map<ListKey, Long> counts, Map<Key, Optional<Row>> rows, Map<ListKey, List<Edge>> intents) {
    private static final int INTENTS_BYTES_MAX = 256 << 10;
    static final CachedRows NONE = new CachedRows(Map.of(), Map.of(), Map.of());

    public CachedRows() {
        this(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }

    /** Adds what a cache has of a row and its list. Long fields are left to the database, so that a batch stays small. */
    public void add(Key key, GraphCache cache) {
        if (key instanceof EdgeKey edge) {
            CachedList list = cache.list(edge.list());
            if (list == null) {
                return;
            }
            counts.put(edge.list(), list.count());
            if (list.lacks(edge.id2())) {
                rows.put(key, Optional.empty());
            } else if (cache.peek(
                            new Read.Members(edge.list(), Window.newest(1), List.of(edge.id2())),
                            Transaction.INLINE_DATA_BYTES)
                    instanceof Answer.Edges page) {
                rows.put(
                        key,
                        page.edges().stream()
                                .findFirst()
                                .map(found -> rowOf(found.time(), found.version(), found.data())));
            }
        } else if (cache.peek(new Read.Get((ObjectKey) key), Transaction.INLINE_DATA_BYTES)
                instanceof Answer.Objects objects) {
            rows.put(key, objects.found().stream().findFirst().map(found -> rowOf(0, found.version(), found.data())));
        }
    }

    /** Adds a shard's intents, if a cache has all of them. */
    public void addIntents(int shard, GraphCache cache) {
        ListKey key = Intent.listOf(shard);
        CachedList list = cache.list(key);
        if (list == null) {
            return;
        }
        counts.put(key, list.count());
        if (list.count() > 0
                && cache.peek(new Read.Range(key, Window.newest(AssocType.DEFAULT_LIMIT)), INTENTS_BYTES_MAX)
                        instanceof Answer.Edges page
                && !page.more()) {
            intents.put(key, page.edges());
        }
    }

    private static Row rowOf(long time, long version, Blob data) {
        return new Row(false, false, time, version, 0, data);
    }
}
