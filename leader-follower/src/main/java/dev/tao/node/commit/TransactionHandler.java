package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Runs steps on one shard in order at one stamp, and commits all of them or none. A write that is made alone is a transaction of one
 * step, whose result is that of the step.
 */
record TransactionHandler(Write write, List<StepHandler> steps) implements DraftingHandler {
    private static final Set<Outcome> WROTE =
            Set.of(Outcome.CREATED, Outcome.REPLACED, Outcome.DELETED, Outcome.ABSENT);

    @Override
    public WriteSet writeSet(Schema schema) {
        List<Key> rows = steps.size() == 1
                ? steps.get(0).rows()
                : steps.stream()
                        .flatMap(step -> step.rows().stream())
                        .distinct()
                        .toList();
        return new WriteSet(rows, Inverses.keysOf(rows, schema), allocations(), false);
    }

    @Override
    public void validate(Cluster cluster) {
        Set<Key> named = new HashSet<>();
        for (int step = 0; step < steps.size(); step++) {
            try {
                Write.Step made = steps.get(step).write();
                steps.get(step).validate(cluster.schema());
                cluster.schema().indexes().verify(made.row().type(), made.data());
                if (steps.size() > 1 && !(write instanceof Write.TransactionWithNewIds)) {
                    requireOneHalf(steps.get(step).rows(), named, cluster);
                }
            } catch (TaoException refusal) {
                throw hasSteps() ? refusal.atStep(step) : refusal;
            }
        }
    }

    @Override
    public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
        Optional<List<Long>> newIds = commit.ids().take(shard, allocations().size());
        if (newIds.isEmpty()) {
            return Optional.empty();
        }
        long version = minStamp;
        for (StepHandler step : steps) {
            version = commit.nextStamp(shard, step.rows(), version);
        }
        var transaction =
                new TransactionView(commit, shard, version, newIds.get().iterator());
        List<WriteResult> results = new ArrayList<>(steps.size());
        for (StepHandler step : steps) {
            WriteResult result = transaction.run(step);
            if (transaction.isRefused()) {
                return Optional.of(
                        Draft.refusal(hasSteps() ? result.withFailedStep(OptionalInt.of(results.size())) : result));
            }
            results.add(result);
        }
        return Optional.of(
                transaction.toDraft(write instanceof Write.Step ? results.get(0) : WriteResult.committed(results)));
    }

    @Override
    public WriteResult toStored(WriteResult result) {
        return mapEchoedFields(result, fields -> Blob.EMPTY);
    }

    @Override
    public WriteDecision replay(CommitContext commit, LockedShard shard, Receipt first) {
        WriteResult result = mapEchoedFields(first.result(), fields -> fields);
        List<WriteResult> results = result.stepsOrSelf();
        List<Key> written = new ArrayList<>();
        for (int step = 0; step < results.size(); step++) {
            if (WROTE.contains(results.get(step).outcome()) && !(steps.get(step).write() instanceof Write.Require)) {
                written.add(results.get(step).key());
                // A change of type also deletes a row that its result does not name.
                written.addAll(
                        steps.get(step).write() instanceof Write.ChangeType change
                                ? List.of(new EdgeKey(
                                        results.get(step).key().id(),
                                        change.key().type(),
                                        results.get(step).id2()))
                                : List.of());
            }
        }
        return commit.writer().retry(shard, written.stream().distinct().toList(), first.with(result));
    }

    /** Whether its sender numbers the steps. */
    private boolean hasSteps() {
        return write instanceof Write.OfSteps;
    }

    /** Each half would be written from its own shard, and the two could then disagree on which came last. */
    private static void requireOneHalf(List<Key> rows, Set<Key> named, Cluster cluster) {
        named.addAll(rows);
        for (Key row : rows) {
            EdgeKey inverse = row.inverse(cluster.schema());
            if (inverse != null
                    && named.contains(inverse)
                    && cluster.shardOf(inverse.id()) != cluster.shardOf(row.id())) {
                throw new TaoException(
                        ErrorCode.CROSS_SHARD,
                        "a transaction cannot name both %s and its inverse %s, which are on different shards; tao writes the inverse"
                                .formatted(inverse.describe(cluster.schema()), row.describe(cluster.schema())));
            }
        }
    }

    private List<Integer> allocations() {
        List<Integer> types = new ArrayList<>(0);
        for (StepHandler step : steps) {
            if (step.write() instanceof Write.Allocate allocate) {
                types.add(allocate.type());
            }
        }
        return types;
    }

    private WriteResult mapEchoedFields(WriteResult result, UnaryOperator<Blob> change) {
        // A refusal has another row, and new ids are not in the request.
        if (result.outcome() == Outcome.CONDITION_FAILED
                || result.outcome() == Outcome.NOT_UNIQUE
                || write instanceof Write.TransactionWithNewIds) {
            return result;
        }
        Iterator<StepHandler> each = steps.iterator();
        return result.map(step ->
                each.next().echoedFields().map(change).map(step::withData).orElse(step));
    }
}
