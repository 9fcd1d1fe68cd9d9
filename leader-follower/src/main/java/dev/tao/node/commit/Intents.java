package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The intents on the shards that a commit has locked, and the rows that they hold. */
final class Intents {
    private static final int PAGE_INTENTS = 1000;

    private final Cluster cluster;
    private final WriteBatch batch;
    private final long token;
    private final Map<EdgeKey, Blob> byKey = new HashMap<>();
    private final Map<Key, EdgeKey> holders = new HashMap<>();
    /** The rows of the writes that this commit has parked, each with the intent that its write waits for. */
    private final Map<Key, EdgeKey> reserved = new HashMap<>();

    private long added;

    /** {@code token} is drawn at random for each commit. */
    Intents(
            Cluster cluster,
            Transaction transaction,
            Collection<LockedShard> shards,
            WriteBatch batch,
            CachedRows cached,
            long token) {
        this.cluster = cluster;
        this.batch = batch;
        this.token = token;
        List<ListKey> lists = new ArrayList<>(0);
        for (LockedShard shard : shards) {
            if (shard.gates().hasIntents()) {
                lists.add(Intent.listOf(shard.shard()));
            }
        }
        batch.loadCounts(lists);
        for (ListKey list : lists) {
            List<Edge> edges = batch.countBefore(list) == 0
                    ? List.of()
                    : cached.intents().containsKey(list)
                            ? cached.intents().get(list)
                            : readAll(transaction, list, batch.countBefore(list));
            for (Edge edge : edges) {
                batch.know(list.edgeTo(edge.id2()), new Row(false, false, edge.time(), edge.version(), 0, edge.data()));
                remember(list.edgeTo(edge.id2()), edge.data(), Intent.heldBy(edge.data()));
            }
        }
    }

    /** Returns the key of the intent that holds a row, or null if none does. */
    @Nullable
    EdgeKey holderOf(Key row) {
        return holders.isEmpty() ? null : holders.get(row);
    }

    /** Returns the key of an intent that holds a row which a write needs on its own shard, or null if none does. */
    @Nullable
    EdgeKey holderOfAny(WriteSet set, int shard) {
        return holders.isEmpty()
                ? null
                : set.rowsOn(shard, cluster)
                        .map(holders::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
    }

    /** Returns the intent that a write must wait for, or null if it may go ahead. A write that waits may reserve its rows. */
    @Nullable
    EdgeKey admit(ParsedWrite write) {
        if (holders.isEmpty() && reserved.isEmpty()) {
            return null;
        }
        EdgeKey awaited = write.awaitedRows()
                .map(row -> reserved.getOrDefault(row, holders.get(row)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (awaited != null) {
            write.reservedRows().forEach(row -> reserved.putIfAbsent(row, awaited));
        }
        return awaited;
    }

    Set<Key> heldRows() {
        return holders.keySet();
    }

    /** Stores an intent at its shard's current stamp, under a key of its own. */
    EdgeKey add(LockedShard shard, Intent intent) {
        ListKey list = Intent.listOf(shard.shard());
        EdgeKey key = list.edgeTo((token + ++added) & Long.MAX_VALUE);
        shard.raise(Gates.INTENTS);
        Blob data = intent.encode();
        batch.put(shard, key, new Row(false, false, shard.stamp(), shard.stamp(), shard.shard(), data));
        remember(key, data, intent.held());
        return key;
    }

    boolean has(EdgeKey key) {
        return byKey.containsKey(key);
    }

    /** Deletes an intent at its shard's current stamp. */
    Intent remove(LockedShard shard, EdgeKey key) {
        Intent intent = Intent.decode(Objects.requireNonNull(byKey.remove(key)));
        intent.held().forEach(holders::remove);
        batch.put(shard, key, Row.ABSENT);
        return intent;
    }

    private void remember(EdgeKey key, Blob data, List<Key> held) {
        byKey.put(key, data);
        held.forEach(row -> holders.put(row, key));
    }

    private static List<Edge> readAll(Transaction transaction, ListKey list, long count) {
        List<Edge> all = new ArrayList<>();
        for (List<Edge> page = transaction.edgesAfter(list, -1, PAGE_INTENTS); !page.isEmpty(); ) {
            all.addAll(page);
            page = all.size() == count
                    ? List.of()
                    : transaction.edgesAfter(list, all.get(all.size() - 1).id2(), PAGE_INTENTS);
        }
        return all;
    }
}
