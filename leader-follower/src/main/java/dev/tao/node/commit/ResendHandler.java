package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.Schema;
import java.util.Optional;

/** Sends a row's derived rows again, for a backfill or a repair. */
record ResendHandler(Key key) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.ranked(key, schema);
    }

    @Override
    public boolean distrustsCache() {
        return true;
    }

    @Override
    public void validate(Cluster cluster) {}

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        return Optional.of(commit.writer().resend(shard, key));
    }
}
