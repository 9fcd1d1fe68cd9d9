package dev.tao.node.commit;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.WriteResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A decided write.
 *
 * @param queued the messages that went to the outbox, and that the reply waits for
 * @param outdated for a retry, the rows of its first result that have changed since, and so may have been erased
 * @param formerEntries for its {@link Receipt}, as are {@code resolutions}
 */
public record WriteDecision(
        WriteResult result,
        List<OutboxMessage> queued,
        List<KeyedRow> outdated,
        List<Key> formerEntries,
        List<Resolution> resolutions) {
    WriteDecision(WriteResult result, List<OutboxMessage> queued) {
        this(result, queued, List.of(), List.of(), List.of());
    }

    static WriteDecision of(WriteResult result) {
        return new WriteDecision(result, List.of());
    }

    static WriteDecision withoutRow(Outcome outcome, @Nullable Key target, LockedShard shard) {
        return of(new WriteResult(outcome, target, null, shard.stamp()));
    }

    WriteDecision with(WriteResult other) {
        return new WriteDecision(other, queued, outdated, formerEntries, resolutions);
    }

    WriteDecision plusQueued(Collection<? extends OutboxMessage> more) {
        List<OutboxMessage> all = new ArrayList<>(queued);
        all.addAll(more);
        return new WriteDecision(result, all, outdated, formerEntries, resolutions);
    }

    WriteDecision withOutdated(List<KeyedRow> rows) {
        return new WriteDecision(result, queued, rows, formerEntries, resolutions);
    }

    WriteDecision withReceipt(List<Key> entries, List<Resolution> ofShards) {
        return new WriteDecision(result, queued, outdated, entries, ofShards);
    }
}
