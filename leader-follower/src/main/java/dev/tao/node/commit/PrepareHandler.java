package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides one part of a transaction, and stores it as an intent. */
record PrepareHandler(TwoPhase.Prepare write, DraftingHandler part) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return part.writeSet(schema);
    }

    @Override
    public void validate(Cluster cluster) {
        cluster.requireShard(write.coordinator());
        WriteValidator.checkOnOneShard(write.part(), part, part.writeSet(cluster.schema()), cluster);
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        return part.draft(commit, shard, minStamp).map(draft -> {
            List<Key> keys = new ArrayList<>(draft.rows().keySet());
            Set<Key> held = new LinkedHashSet<>(keys);
            part.writeSet(commit.cluster().schema())
                    .rowsOn(shard.shard(), commit.cluster())
                    .forEach(held::add);
            keys.addAll(draft.formerEntries(commit));
            List<KeyedRow> rows = draft.rows().entrySet().stream()
                    .map(row -> new KeyedRow(row.getKey(), row.getValue()))
                    .toList();

            shard.tick(Math.max(minStamp, draft.version()));
            EdgeKey key = commit.intents()
                    .add(
                            shard,
                            new Intent(write.coordinator(), write.attempt(), List.copyOf(held), draft.version(), rows));
            return WriteDecision.of(
                    new Vote(key, shard.stamp(), draft.result(), draft.isRefused(), keys, draft.claims()).toResult());
        });
    }
}
