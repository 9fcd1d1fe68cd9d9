package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Schema;
import java.util.Optional;

/** Raises a shard's {@link Gates}, the conditions that its later commits must respect, and advances its stamp. */
record GateHandler(Gates gates) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.EMPTY;
    }

    @Override
    public void validate(Cluster cluster) {
        cluster.schema().requireVersion(gates.schemaVersion());
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        shard.tick(minStamp);
        shard.raise(gates);
        return Optional.of(WriteDecision.withoutRow(Outcome.REPLACED, null, shard));
    }
}
