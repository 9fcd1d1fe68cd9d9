package dev.tao.node.inspect;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Compares totals with their lists. From its edges it finds a list that has no whole total, and from a total one that adds up to another.
 *
 * @param addsUp whether it does the second too. A total commits with its edges, so a restore cannot make it wrong.
 */
public record SumAudit(AuditReader reader, boolean addsUp) implements Audit {
    /** A list's edges as they are read. */
    private static final class Tally {
        long sum;
        long count;

        /** Differs between two readings if an edge was written during either. */
        long versions;
    }

    @Override
    public List<Type> types() {
        List<Type> types = new ArrayList<>();
        reader.indexes(SumIndex.class).forEach(sum -> types.add(sum.source()));
        if (addsUp && !types.isEmpty()) {
            types.add(reader.schema().type(SystemTypes.SUMS));
        }
        return types;
    }

    @Override
    public void compare(List<KeyedRow> scanned, Callback<List<Discrepancy>> done) {
        List<Discrepancy> found = new ArrayList<>();
        Callbacks.Step<SumIndex, Boolean> compareSum = (sum, compared) -> findIncomplete(
                sum,
                scanned,
                found,
                compared.after(ended -> reader.forEach(
                        scanned.stream()
                                .filter(row -> row.key()
                                        .equals(Total.keyOf(sum, row.key().id())))
                                .toList(),
                        (total, added) -> addUp(sum, total, found, added),
                        compared)));
        Callbacks.all(reader.indexes(SumIndex.class), compareSum, done.mapping(ended -> found));
    }

    private void findIncomplete(SumIndex sum, List<KeyedRow> scanned, List<Discrepancy> found, Callback<Boolean> done) {
        Map<EdgeKey, KeyedRow> firstEdges = new LinkedHashMap<>();
        scanned.stream()
                .filter(row -> row.key().type() == sum.source().number())
                .forEach(edge ->
                        firstEdges.putIfAbsent(Total.keyOf(sum, edge.key().id()), edge));
        reader.rows(firstEdges.keySet().stream(), done, stored -> {
            firstEdges.forEach((key, edge) -> {
                Row row = AuditReader.live(stored, key);
                if (row == null || !Total.of(row.time(), row.data()).isComplete()) {
                    found.add(Discrepancy.of(
                            edge,
                            key,
                            row,
                            describe(sum, key) + (row == null ? " is missing" : " covers only some of its edges"),
                            new IndexRepair.Sum(listOf(sum, key), sum.number(), false)));
                }
            });
            done.succeed(true);
        });
    }

    private void addUp(SumIndex sum, KeyedRow row, List<Discrepancy> found, Callback<Boolean> done) {
        var tally = new Tally();
        Consumer<Edge> visitor = edge -> {
            tally.sum += sum.amountIn(edge.data());
            tally.count++;
            tally.versions += edge.version();
        };
        reader.edges(listOf(sum, row.key()), Long.MAX_VALUE, visitor, AuditReader.decoding(done, ended -> {
            Total total = Total.of(row.row().time(), row.row().data());
            if (tally.count == 0
                    || (total.isComplete() && (total.sum() != tally.sum || total.count() != tally.count))) {
                found.add(new Discrepancy(
                        row,
                        List.of(row.key()),
                        List.of(tally.versions),
                        "%s is %d over %d edges, but its %d edges add up to %d"
                                .formatted(
                                        describe(sum, row.key()), total.sum(), total.count(), tally.count, tally.sum),
                        List.of(new WriteRequest(
                                null, new IndexRepair.Sum(listOf(sum, row.key()), sum.number(), true)))));
            }
            done.succeed(true);
        }));
    }

    private String describe(SumIndex sum, Key total) {
        return "the sum of " + sum.field().name() + " in " + listOf(sum, total).describe(reader.schema());
    }

    private static ListKey listOf(SumIndex sum, Key total) {
        return new ListKey(total.id(), sum.source().number());
    }
}
