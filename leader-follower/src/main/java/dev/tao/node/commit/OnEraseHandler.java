package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/** Applies {@code on_erase} to one object. An erased one gets its markers, and the job that sent the write deletes its edges. */
record OnEraseHandler(CleanUp.OnErase write, Cluster cluster) implements DraftingHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return write.erases()
                ? WriteHandlers.transaction(write, erasure(SharedEdges.DELETE)).writeSet(schema)
                : WriteSet.of(List.of(write.key()));
    }

    @Override
    public void validate(Cluster current) {
        Schema schema = current.schema();
        String name = schema.nameOf(write.list());
        if (!schema.isRemoved(write.list())
                && !(schema.indexes().get(write.list()) instanceof ListIndex list
                        && list.isHidden()
                        && list.source().number() == write.key().type())) {
            throw TaoException.invalid(
                    name + " is not an on_erase of " + write.key().describe(schema));
        }
    }

    @Override
    public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
        long stamp = Math.max(shard.nextStamp(minStamp), write.upToVersion() + 1);
        Row row = commit.batch().now(write.key());
        if (row == null
                || !(cluster.schema().indexes().get(write.list()) instanceof ListIndex list)
                || !list.ownerIn(row.data()).equals(OptionalLong.of(write.parent()))) {
            var unchanged = new WriteResult(Outcome.UNCHANGED, write.key(), null, stamp);
            return Optional.of(Draft.of(commit, unchanged, Map.of(), stamp, Draft.InverseRule.NONE));
        }
        if (row.version() > write.upToVersion()) {
            return Optional.of(
                    Draft.refusal(new WriteResult(Outcome.CONDITION_FAILED, write.key(), null, shard.stamp())));
        }
        return WriteHandlers.transaction(write, write.erases() ? erasure(sharedEdges(commit)) : unsetting(list))
                .draft(commit, shard, stamp);
    }

    /** Nobody can be asked, so edges that may be another object's stay unless the request said to delete such edges. */
    private SharedEdges sharedEdges(CommitContext commit) {
        return write.deletesSharedEdges()
                        || SharedIdCheck.otherOwner(write.key(), cluster.schema(), commit.batch())
                                .isEmpty()
                ? SharedEdges.DELETE
                : SharedEdges.KEEP;
    }

    private List<Write.Step> erasure(SharedEdges shared) {
        List<Write.Step> steps = new ArrayList<>(List.of(new Write.Delete(write.key(), Condition.NONE)));
        steps.addAll(ErasureRows.mark(cluster, cluster.shardOf(write.key().id()), write.key(), shared)
                .steps());
        return steps;
    }

    private List<Write.Step> unsetting(ListIndex list) {
        Fields unset = Fields.of(Objects.requireNonNull(list.perField()).name(), null);
        return List.of(new Write.Update(write.key(), FieldCodec.encodePatch(list.source(), unset), Condition.NONE));
    }
}
