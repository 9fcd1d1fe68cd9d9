package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Ends an intent as its coordinator decided. A second copy finds no intent, and is answered as a retry is if a writer waits for it. */
record ResolveHandler(Resolution resolution, boolean isAwaited, Cluster cluster) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        List<Key> rows =
                resolution.keys().stream().filter(key -> !isEntry(key, schema)).toList();
        List<Key> inverses = Inverses.keysOf(rows, schema);
        return new WriteSet(rows, inverses, List.of(), !inverses.isEmpty());
    }

    @Override
    public boolean waitsForIntents() {
        return false;
    }

    @Override
    public void validate(Cluster cluster) {}

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        if (!commit.intents().has(resolution.intent())) {
            return Optional.of(
                    isAwaited ? repeat(commit, shard) : WriteDecision.withoutRow(Outcome.UNCHANGED, null, shard));
        }
        shard.tick(Math.max(minStamp, resolution.version() + 1));
        Intent intent = commit.intents().remove(shard, resolution.intent());
        Map<Key, Row> rows = resolution.commits() ? intent.rowsAt(resolution) : new HashMap<>();
        rows.keySet().removeIf(key -> commit.cluster().schema().isRemoved(key.type()));
        return Optional.of(commit.writer()
                .write(shard, rows, resultFor(rows.keySet(), shard.stamp(), commit), Draft.InverseRule.COMPARE_RANKS));
    }

    private WriteDecision repeat(CommitContext commit, LockedShard shard) {
        Schema schema = commit.cluster().schema();
        Map<Boolean, List<Key>> keys = resolution.keys().stream()
                .filter(key -> !schema.isRemoved(key.type()))
                .collect(Collectors.partitioningBy(key -> isEntry(key, schema)));
        List<Key> rows = Objects.requireNonNull(keys.get(false));
        var first = new Receipt(
                resultFor(rows, resolution.version(), commit), Objects.requireNonNull(keys.get(true)), List.of());
        WriteDecision again = commit.writer().retry(shard, rows, first);
        // The first copy was written at a later stamp than the version.
        return again.with(
                again.result().withParticipants(List.of(new DerivedStamps.ShardStamp(shard.shard(), shard.stamp()))));
    }

    private static WriteResult resultFor(Collection<Key> rows, long stamp, CommitContext commit) {
        List<Integer> targets = Inverses.keysOf(
                        List.copyOf(rows), commit.cluster().schema())
                .stream()
                .map(key -> commit.cluster().shardOf(key.id()))
                .distinct()
                .toList();
        return new WriteResult(Outcome.REPLACED, null, null, stamp).withDerived(DerivedStamps.pendingOn(targets));
    }

    /** An entry is on its owner's shard, or is of a list that has been removed since. */
    private boolean isEntry(Key key, Schema schema) {
        return schema.indexes().get(key.type()) instanceof ListIndex
                || cluster.shardOf(key.id())
                        != cluster.shardOf(resolution.intent().id());
    }
}
