package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Optional;

/** Stores a mirror's mark in place of the one before it, unless a later mirror has fenced the mark's shard. */
record MarkHandler(Mark mark) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.of(List.of(Mark.KEY));
    }

    @Override
    public void validate(Cluster cluster) {}

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        Row row = commit.batch().now(Mark.KEY);
        Mark stored = row == null ? Mark.NONE : Mark.read(new ByteReader(row.data()));
        long leastGeneration = Math.max(stored.generation(), shard.gates().mirrorGeneration());
        if (mark.sequence() != stored.sequence() + 1 || mark.generation() < leastGeneration) {
            return Optional.of(
                    WriteDecision.withoutRow(mark.equals(stored) ? Outcome.UNCHANGED : Outcome.DEPOSED, null, shard));
        }
        long stamp = shard.tick(Math.max(minStamp, mark.generation()));
        commit.batch()
                .put(shard, Mark.KEY, new Row(false, false, 0, stamp, shard.shard(), ByteWriter.encode(mark::write)));
        return Optional.of(WriteDecision.withoutRow(Outcome.REPLACED, null, shard));
    }
}
