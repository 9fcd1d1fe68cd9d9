package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The handlers of the writes that delete what is no longer wanted. */
final class CleanUpHandlers {
    private CleanUpHandlers() {}

    /** A row is due only by both the database's clock and the leader's, so that one which jumps expires nothing. */
    record ExpireHandler(Key key) implements DraftingHandler {
        @Override
        public WriteSet writeSet(Schema schema) {
            return new WriteSet(List.of(key), List.of(), List.of(), true);
        }

        @Override
        public void validate(Cluster cluster) {}

        @Override
        public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
            ExpiryIndex index = commit.cluster().schema().indexes().expiryOf(key.type());
            Row row = commit.batch().now(key);
            OptionalLong due = index == null || row == null ? OptionalLong.empty() : index.dueIn(row.data());
            if (row == null || due.isEmpty() || due.getAsLong() > commit.earliestMicros() / 1000) {
                // The row tells the poller whether its due time was stale, or a clock is behind.
                return Optional.of(
                        Draft.withoutRows(new WriteResult(Outcome.UNCHANGED, key, row, shard.stamp()), List.of()));
            }
            long stamp = shard.nextStamp(minStamp);
            return Optional.of(Draft.of(
                    commit,
                    new WriteResult(Outcome.DELETED, key, null, stamp),
                    Map.of(key, row.expired()),
                    stamp,
                    Draft.InverseRule.NONE));
        }
    }

    record ReclaimHandler(EdgeKey key) implements WriteHandler {
        @Override
        public WriteSet writeSet(Schema schema) {
            return WriteSet.of(List.of(key));
        }

        @Override
        public void validate(Cluster cluster) {
            if (key.type() != SystemTypes.RECLAIMABLE) {
                throw TaoException.invalid(key.describe(cluster.schema()) + " lists no tombstones");
            }
        }

        @Override
        public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
            if (commit.batch().live(key) == null) {
                return Optional.of(WriteDecision.withoutRow(Outcome.ABSENT, key, shard));
            }
            shard.tick(minStamp);
            commit.indexes().reclaim(shard, key);
            return Optional.of(WriteDecision.withoutRow(Outcome.DELETED, key, shard));
        }
    }

    record DiscardHandler(CleanUp.Discard write) implements WriteHandler {
        @Override
        public WriteSet writeSet(Schema schema) {
            return WriteSet.of(List.of(write.key()));
        }

        /** A leader whose schema is older may not know of the removal yet, and {@code unknown_type} makes it look. */
        @Override
        public void validate(Cluster cluster) {
            int type = write.type();
            if (!cluster.schema().isRemoved(type)) {
                throw new TaoException(ErrorCode.UNKNOWN_TYPE, "type " + type + " has not been removed");
            }
        }

        @Override
        public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
            shard.tick(minStamp);
            commit.batch().put(shard, write.key(), Row.ABSENT);
            return Optional.of(WriteDecision.withoutRow(Outcome.DELETED, write.key(), shard));
        }
    }
}
