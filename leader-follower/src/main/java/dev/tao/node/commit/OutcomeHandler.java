package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.schema.Schema;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Transaction;
import java.util.List;
import java.util.Optional;

/**
 * Answers a shard whose intent has waited long. It runs only once the attempt is over at its coordinator, and takes a stamp, so a decision
 * whose commit was in doubt has either landed or never will. A commit's only record is its resolution in the outbox: with none there, the
 * transaction aborted, or the intent is already gone.
 */
record OutcomeHandler(TwoPhase.AskOutcome write) implements WriteHandler {
    private static final int PAGE_ENTRIES = 500;

    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.EMPTY;
    }

    @Override
    public void validate(Cluster cluster) {}

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        shard.tick(minStamp);
        return Optional.of(WriteDecision.withoutRow(
                isOnItsWay(commit.transaction(), shard) ? Outcome.UNFINISHED : Outcome.ABORTED, null, shard));
    }

    private boolean isOnItsWay(Transaction transaction, LockedShard shard) {
        List<OutboxEntry> page = transaction.outboxAfter(shard.shard(), write.preparedAt(), PAGE_ENTRIES);
        while (!page.isEmpty()
                && page.stream().flatMap(entry -> entry.messages().stream()).noneMatch(this::mayResolveIntent)) {
            page = transaction.outboxAfter(
                    shard.shard(), page.get(page.size() - 1).id().stamp(), PAGE_ENTRIES);
        }
        return !page.isEmpty();
    }

    private boolean mayResolveIntent(OutboxMessage message) {
        return message instanceof OutboxMessage.Unknown
                || (message instanceof Resolution resolution
                        && resolution.intent().equals(write.intent()));
    }
}
