package dev.tao.node.commit;

import dev.tao.node.derive.Derivations;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;

/** Stores derived rows that arrive from another shard's outbox. */
record DeliverHandler(Write.Deliver write) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return new WriteSet(write.rows().stream().map(DerivedRow::key).toList(), List.of(), List.of(), true);
    }

    @Override
    public void validate(Cluster cluster) {
        write.rows().forEach(row -> Derivations.of(row.kind()).validate(row, cluster.schema()));
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        return Optional.of(commit.writer().receive(shard, write));
    }
}
