package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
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
        write.rows().forEach(row -> validate(row, cluster.schema()));
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        return Optional.of(commit.writer().receive(shard, write));
    }

    private static void validate(DerivedRow derived, Schema schema) {
        Key key = derived.key();
        boolean fits = switch (derived.kind()) {
            case INVERSE -> Inverses.keyOf(key, schema) != null;
            case ENTRY -> schema.isRemoved(key.type()) || schema.indexes().get(key.type()) instanceof ListIndex;
            case CLAIM -> schema.isRemoved(key.type()) || schema.indexes().get(key.type()) instanceof UniqueIndex;
        };
        if (!fits) {
            throw TaoException.invalid(
                    key.describe(schema) + " is not the inverse of an edge, an entry of a list or a claim");
        }
        FieldCodec.verify(key.typeIn(schema), derived.row().data(), false);
    }
}
