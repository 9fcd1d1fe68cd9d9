package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.write.Inverse;
import java.util.Map;
import java.util.Optional;

/** Sends an edge's current row or tombstone to its inverse again. */
record ResendHandler(EdgeKey key) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.ranked(key, schema);
    }

    @Override
    public void validate(Cluster cluster) {}

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, ShardWrites shard, long minStamp) {
        Row row = commit.batch().latest(key);
        Gates gates = shard.gates();
        // The purge may have passed the other shard already, and the tombstone would then stay at that end only.
        boolean skip = row == null || (row.deleted() && gates.isPurging() && row.version() <= gates.purgeBegun());
        WriteResult result =
                new WriteResult(Outcome.UNCHANGED, key, null, shard.stamp()).withInverse(Inverse.PENDING, 0);
        return Optional.of(
                commit.inverses().sendAgain(shard, result, skip ? Map.of() : Map.of(key, requireNonNull(row))));
    }
}
