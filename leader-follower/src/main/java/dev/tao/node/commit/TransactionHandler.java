package dev.tao.node.commit;

import dev.tao.node.derive.Derivations;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs steps in order at one stamp, and commits all of them or none. A write that is made alone is a transaction of one
 * step, whose result is that of the step.
 */
record TransactionHandler(Write write, List<StepHandler> steps) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        List<Key> rows = steps.size() == 1
                ? steps.get(0).rows()
                : steps.stream()
                        .flatMap(step -> step.rows().stream())
                        .distinct()
                        .toList();
        return new WriteSet(rows, Derivations.derivedKeys(rows, schema), allocations(), false);
    }

    @Override
    public void validate(Cluster cluster) {
        for (StepHandler step : steps) {
            WriteValidator.requireSameShard(step.write().routedBy(), write, cluster);
            step.validate(cluster.schema());
        }
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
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
                return Optional.of(WriteDecision.of(result));
            }
            results.add(result);
        }
        return Optional.of(
                transaction.commit(write instanceof Write.Step ? results.get(0) : WriteResult.committed(results)));
    }

    @Override
    public WriteResult toStored(WriteResult result) {
        return mapEchoedFields(result, fields -> Blob.EMPTY);
    }

    @Override
    public WriteDecision replay(CommitContext commit, LockedShard shard, WriteResult stored) {
        WriteResult first = mapEchoedFields(stored, fields -> fields);
        List<WriteResult> results = first.stepsOrSelf();
        List<Key> pending = IntStream.range(0, results.size())
                .filter(step -> results.get(step).inverse() == Inverse.PENDING)
                .mapToObj(step -> steps.get(step).rows())
                .flatMap(List::stream)
                .distinct()
                .toList();
        return commit.writer().retry(shard, pending, first);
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
        if (result.outcome() == Outcome.CONDITION_FAILED) {
            return result;
        }
        Iterator<StepHandler> each = steps.iterator();
        return result.map(step ->
                each.next().echoedFields().map(change).map(step::withData).orElse(step));
    }
}
