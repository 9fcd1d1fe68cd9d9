package dev.tao.node.commit;

import static java.util.Objects.requireNonNullElse;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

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
        return new WriteSet(rows, WriteSet.inversesOf(rows, schema), allocations(), false);
    }

    @Override
    public void validate(Cluster cluster) {
        for (StepHandler step : steps) {
            WriteValidator.requireSameShard(step.write().routedBy(), write, cluster);
            step.validate(cluster.schema());
        }
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, ShardWrites shard, long minStamp) {
        Optional<List<Long>> newIds = commit.ids().take(shard, allocations().size());
        if (newIds.isEmpty()) {
            return Optional.empty();
        }
        long version = minStamp;
        for (StepHandler step : steps) {
            version = commit.nextStamp(shard, step.rows(), version);
        }
        var transaction =
                new TransactionExecutor(commit, shard, version, newIds.get().iterator());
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

    /**
     * Sends the inverses again as the first attempt made them, so that "done" is true of this reply too. The current rows
     * will not do: they could be part of a later transaction, which must arrive whole.
     */
    @Override
    public WriteDecision replay(CommitContext commit, ShardWrites shard, WriteResult stored) {
        WriteResult first = mapEchoedFields(stored, fields -> fields);
        if (!InverseWriter.needsReplay(shard, first)) {
            return WriteDecision.of(first);
        }
        Map<Key, Row> written = new LinkedHashMap<>();
        Row tombstone = Row.tombstone(first.stamp(), shard.shard());
        List<WriteResult> results = first.stepsOrSelf();
        for (int i = 0; i < steps.size(); i++) {
            WriteResult result = results.get(i);
            if (result.inverse() == Inverse.PENDING) {
                // A change of type deleted the row that it names, and its result is about another.
                written.put(steps.get(i).rows().get(0), tombstone);
                written.put(result.key(), requireNonNullElse(result.row(), tombstone));
            }
        }
        return commit.inverses().sendAgain(shard, first, written);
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
