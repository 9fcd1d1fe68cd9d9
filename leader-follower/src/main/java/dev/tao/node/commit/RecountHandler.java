package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Schema;
import java.util.Optional;

/** Sets a list's count from its rows. */
record RecountHandler(ListKey list) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.EMPTY;
    }

    @Override
    public void validate(Cluster cluster) {
        cluster.schema().assocType(list.type());
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        shard.tick(minStamp);
        commit.batch().recount(shard, list);
        commit.indexes().onRecounted(list);
        return Optional.of(WriteDecision.withoutRow(Outcome.REPLACED, null, shard));
    }
}
