package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;

/** Takes an id and writes no row. An id that is never used is only skipped. */
record ReserveIdHandler(ObjectKey near) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return new WriteSet(List.of(), List.of(), List.of(near.type()), false);
    }

    @Override
    public void validate(Cluster cluster) {
        near.typeIn(cluster.schema());
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        return commit.ids().take(shard, 1).map(ids -> {
            shard.tick(minStamp);
            return WriteDecision.withoutRow(Outcome.CREATED, new ObjectKey(ids.get(0), near.type()), shard);
        });
    }
}
