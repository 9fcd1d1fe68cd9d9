package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;

/** Stores inverses that arrive from another shard's outbox. */
record DeliverHandler(Write.Deliver write) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return new WriteSet(write.inverses().stream().map(KeyedRow::key).toList(), List.of(), List.of(), true);
    }

    @Override
    public void validate(Cluster cluster) {
        Schema schema = cluster.schema();
        for (KeyedRow inverse : write.inverses()) {
            if (inverse.key().inverse(schema) == null) {
                throw TaoException.invalid(inverse.key().describe(schema) + " is not the inverse of an edge");
            }
            FieldCodec.verify(inverse.key().typeIn(schema), inverse.row().data(), false);
        }
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, ShardWrites shard, long minStamp) {
        return Optional.of(commit.inverses().receive(shard, write));
    }
}
