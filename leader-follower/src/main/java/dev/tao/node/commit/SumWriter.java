package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.SumIndex;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.Transaction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the totals of the lists that a commit changes. Totals wrap at 64 bits, since an inverse cannot be refused. */
final class SumWriter {
    private static final int STEP_EDGES = 1000;

    private final Cluster cluster;
    private final Transaction transaction;
    private final Map<Integer, LockedShard> shards;
    private final WriteBatch batch;

    /** For each total to write, the edges of its list that were written. */
    private final Map<EdgeKey, Set<EdgeKey>> written = new LinkedHashMap<>();

    /** The totals that were extended, still as of before this commit. */
    private final Map<EdgeKey, Total> extended = new HashMap<>();

    SumWriter(Cluster cluster, Transaction transaction, Map<Integer, LockedShard> shards, WriteBatch batch) {
        this.cluster = cluster;
        this.transaction = transaction;
        this.shards = shards;
        this.batch = batch;
    }

    void onWritten(Key key) {
        cluster.schema()
                .indexes()
                .sumsOf(key.type())
                .forEach(sum -> edgesOf(sum, key.id()).add((EdgeKey) key));
    }

    void onRecounted(ListKey list) {
        cluster.schema().indexes().sumsOf(list.type()).forEach(sum -> edgesOf(sum, list.id()));
    }

    /** Adds a list's next stored edges to its total, and returns whether they were the last. */
    boolean extend(SumIndex sum, long id1, boolean restarts) {
        EdgeKey key = Total.keyOf(sum, id1);
        var list = new ListKey(id1, sum.source().number());
        batch.load(List.of(key));
        batch.loadCounts(List.of(list));
        Total total = restarts ? Total.NOT_BEGUN : before(key, list);
        if (!total.isComplete()) {
            List<Edge> edges = transaction.edgesAfter(list, total.coveredId2(), STEP_EDGES);
            boolean isLast = edges.isEmpty() || (total.coveredId2() < 0 && edges.size() == batch.countBefore(list));
            total = new Total(
                    total.sum()
                            + edges.stream()
                                    .mapToLong(edge -> sum.amountIn(edge.data()))
                                    .sum(),
                    0,
                    isLast ? Long.MAX_VALUE : edges.get(edges.size() - 1).id2());
            extended.put(key, total);
            edgesOf(sum, id1);
        }
        return total.isComplete();
    }

    void finish() {
        batch.load(written.keySet());
        written.forEach((key, edges) -> {
            var sum = (SumIndex) requireNonNull(cluster.schema().indexes().get((int) key.id2()));
            var list = new ListKey(key.id(), sum.source().number());
            Total total = before(key, list);
            long amount = total.sum();
            for (EdgeKey edge : edges) {
                if (edge.id2() <= total.coveredId2()) {
                    amount += amountIn(sum, batch.now(edge)) - amountIn(sum, batch.before(edge));
                }
            }
            write(key, new Total(amount, batch.count(list), total.coveredId2()));
        });
    }

    private void write(EdgeKey key, Total total) {
        LockedShard shard = requireNonNull(shards.get(cluster.shardOf(key.id())));
        Row old = batch.before(key);
        boolean isUnchanged = old == null ? total.count() == 0 : total.equals(totalIn(old));
        if (!isUnchanged) {
            batch.put(shard, key, total.count() == 0 ? Row.ABSENT : total.toRow(shard.stamp(), shard.shard()));
        }
    }

    /**
     * A list that had edges before its sum was declared has no row until it is written or the backfill reaches it. A
     * damaged row counts as none, so that it holds up neither an inverse nor its own repair.
     */
    private Total before(EdgeKey key, ListKey list) {
        Total known = extended.containsKey(key) ? extended.get(key) : totalIn(batch.before(key));
        return known != null ? known : batch.countBefore(list) == 0 ? Total.OF_EMPTY_LIST : Total.NOT_BEGUN;
    }

    private static @Nullable Total totalIn(@Nullable Row row) {
        try {
            return row == null ? null : Total.of(row.time(), row.data());
        } catch (MalformedException damaged) {
            return null;
        }
    }

    private Set<EdgeKey> edgesOf(SumIndex sum, long id1) {
        return written.computeIfAbsent(Total.keyOf(sum, id1), first -> new HashSet<>());
    }

    private static long amountIn(SumIndex sum, @Nullable Row edge) {
        return edge == null ? 0 : sum.amountIn(edge.data());
    }
}
