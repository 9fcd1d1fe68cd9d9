package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Stores an imported row, unless an ordinary write, a later import, an erasure or a purge takes precedence. */
record ImportHandler(Write.Import write) implements DraftingHandler {
    /** How long after its last row an import still keeps a purge of tombstones waiting. */
    private static final long LEASE_MICROS = TimeUnit.SECONDS.toMicros(10);

    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.ranked(write.key(), schema);
    }

    @Override
    public void validate(Cluster cluster) {
        if (write.key() instanceof ObjectKey && write.time() != 0) {
            throw TaoException.invalid("an imported object cannot have a time");
        }
        FieldCodec.verify(write.key().typeIn(cluster.schema()), write.data(), false);
        cluster.schema().indexes().verify(write.key().type(), write.data());
    }

    @Override
    public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
        Key key = write.key();
        Gates gates = shard.gates();
        // A purge does not wait for an import that has paused past its lease, whose remaining rows predate the purge.
        if (write.begunAt().isPresent() && write.begunAt().getAsLong() <= gates.purgeBegun()) {
            return skip(Outcome.PURGED_MEANWHILE, shard);
        }
        if (gates.isPurging()) {
            return skip(Outcome.PURGING, shard);
        }
        if (gates.importingUntil() < commit.nowMicros() + LEASE_MICROS / 2) {
            shard.raise(Gates.importing(commit.nowMicros() + LEASE_MICROS));
        }
        WriteBatch batch = commit.batch();
        Row old = batch.live(key);
        Row current = old == null ? batch.latest(key) : old;
        if ((current != null && current.supersedesImportAt(write.time()))
                || (key instanceof EdgeKey edge && commit.markers().coverAnEndOf(edge))) {
            return skip(Outcome.SUPERSEDED, shard);
        }
        if (old != null && old.time() == write.time() && batch.data(key).equals(write.data())) {
            return skip(Outcome.UNCHANGED, shard);
        }
        long version = commit.nextStamp(shard, List.of(key), minStamp);
        var row = new Row(false, true, write.time(), version, shard.shard(), write.data());
        var result = new WriteResult(old == null ? Outcome.CREATED : Outcome.REPLACED, key, null, version);
        DerivedStamps inverse =
                commit.writer().pending(Inverses.of(key, row, commit.cluster().schema()));
        return Optional.of(Draft.of(
                commit, result.withDerived(inverse), Map.of(key, row), version, Draft.InverseRule.COMPARE_RANKS));
    }

    @Override
    public WriteDecision replay(CommitContext commit, LockedShard shard, Receipt first) {
        Outcome outcome = first.result().outcome();
        return commit.writer()
                .retry(
                        shard,
                        outcome == Outcome.CREATED || outcome == Outcome.REPLACED ? List.of(write.key()) : List.of(),
                        first);
    }

    private Optional<Draft> skip(Outcome outcome, LockedShard shard) {
        return Optional.of(Draft.refusal(new WriteResult(outcome, write.key(), null, shard.stamp())));
    }
}
