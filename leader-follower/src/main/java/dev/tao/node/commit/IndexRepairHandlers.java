package dev.tao.node.commit;

import dev.tao.node.derive.ListEntries;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Index;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import java.util.List;
import java.util.Optional;

/** The handlers of the writes that repair an index. */
final class IndexRepairHandlers {
    private IndexRepairHandlers() {}

    /** A repair takes a stamp, which the rows that it derives get as their version. */
    record RepairHandler(IndexRepair write) implements WriteHandler {
        @Override
        public WriteSet writeSet(Schema schema) {
            return write.key() instanceof Key row ? WriteSet.of(List.of(row)) : WriteSet.EMPTY;
        }

        @Override
        public void validate(Cluster cluster) {
            requireFitting(write, cluster.schema());
        }

        @Override
        public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
            Index index = commit.cluster().schema().indexes().get(write.index());
            boolean isComplete = true;
            shard.tick(minStamp);
            if (index instanceof ListIndex list && write instanceof IndexRepair.Entries entries) {
                entries.owner()
                        .ifPresentOrElse(
                                owner -> commit.indexes()
                                        .resend(ListEntries.keyOf(
                                                list, owner, entries.key().id())),
                                () -> commit.indexes().fill(list, entries.key().id()));
            } else if (index instanceof SumIndex sum && write instanceof IndexRepair.Sum total) {
                isComplete = commit.indexes().repairSum(sum, total.key().id(), total.restarts());
            } else if (index instanceof ExpiryIndex && write instanceof IndexRepair.DueTime dueTime) {
                commit.indexes().repairDueTime(dueTime.key());
            }
            return Optional.of(
                    WriteDecision.withoutRow(isComplete ? Outcome.UNCHANGED : Outcome.UNFINISHED, null, shard));
        }
    }

    /** It holds the object while the claim is changed, so that the value is still the one that was read. */
    record ClaimRepairHandler(IndexRepair.Claim write) implements DraftingHandler {
        @Override
        public WriteSet writeSet(Schema schema) {
            return WriteSet.of(List.of(write.key()));
        }

        @Override
        public void validate(Cluster cluster) {
            requireFitting(write, cluster.schema());
        }

        @Override
        public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
            Row object = commit.batch().now(write.key());
            EdgeKey stale = write.stale();
            List<ClaimChange> changes = List.of();
            if (commit.cluster().schema().indexes().get(write.index()) instanceof UniqueIndex index) {
                EdgeKey wanted = Claims.keyIn(index, object == null ? null : object.data());
                EdgeKey changed = stale == null ? wanted : stale.equals(wanted) ? null : stale;
                changes = changed == null
                        ? List.of()
                        : List.of(new ClaimChange(changed, write.key().id(), stale == null));
            }
            return Optional.of(
                    Draft.withoutRows(new WriteResult(Outcome.UNCHANGED, write.key(), null, shard.stamp()), changes));
        }
    }

    private static void requireFitting(IndexRepair write, Schema schema) {
        Type type = schema.type(write.index());
        Index index = schema.indexes().get(write.index());
        if (!schema.isRemoved(write.index())
                && (index == null || index.source().number() != write.key().typeIndex())) {
            throw TaoException.invalid(
                    type.name() + " is not an index of " + write.key().describe(schema));
        }
    }
}
