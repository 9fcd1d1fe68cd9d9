package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Takes and gives up claims on one shard. It is only ever prepared. A failed step is the place of a change in the write's list. */
record ClaimHandler(TwoPhase.Claim write) implements DraftingHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.of(
                write.changes().stream().<Key>map(ClaimChange::claim).distinct().toList());
    }

    @Override
    public void validate(Cluster cluster) {}

    @Override
    public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
        long version = shard.nextStamp(minStamp);
        Map<Key, Row> rows = new LinkedHashMap<>();
        for (ClaimChange change : write.changes()) {
            Row held = commit.batch().live(change.claim());
            if (!change.takes() && held != null && held.time() == change.owner()) {
                rows.put(change.claim(), Row.ABSENT);
            }
        }
        for (int i = 0; i < write.changes().size(); i++) {
            ClaimChange change = write.changes().get(i);
            // A unique key that has just been removed refuses nothing.
            if (!change.takes()
                    || commit.cluster().schema().isRemoved(change.claim().type())) {
                continue;
            }
            Row held = rows.containsKey(change.claim())
                    ? rows.get(change.claim())
                    : commit.batch().live(change.claim());
            if (held == null || held.deleted()) {
                rows.put(change.claim(), Claims.rowOf(change.owner(), version, shard.shard()));
            } else if (held.time() != change.owner()) {
                return Optional.of(
                        Draft.refusal(new WriteResult(Outcome.NOT_UNIQUE, change.claim(), held, shard.stamp())
                                .withFailedStep(OptionalInt.of(i))));
            }
        }
        return Optional.of(Draft.of(
                commit, new WriteResult(Outcome.REPLACED, null, null, version), rows, version, Draft.InverseRule.NONE));
    }
}
