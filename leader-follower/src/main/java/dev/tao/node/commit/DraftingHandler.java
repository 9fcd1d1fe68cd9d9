package dev.tao.node.commit;

import dev.tao.protocol.write.Outcome;
import java.util.Optional;

/** The handler of a write that changes rows of its own choice, and so may have to be prepared as a part of a transaction across shards. */
interface DraftingHandler extends WriteHandler {
    /** Decides the write, and adds no row to the batch. Returns empty if it must wait for a later batch. */
    Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp);

    @Override
    default Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        return draft(commit, shard, minStamp)
                .map(draft -> draft.claims().isEmpty()
                        ? draft.write(commit, shard)
                        : WriteDecision.withoutRow(Outcome.NEEDS_PREPARING, null, shard));
    }
}
