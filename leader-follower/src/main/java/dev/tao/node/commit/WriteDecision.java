package dev.tao.node.commit;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A decided write.
 *
 * @param queued the derived rows that went to the outbox, which the reply waits for
 * @param outdated for a retry, the rows of its first result that have changed since, and so may have been erased
 */
public record WriteDecision(WriteResult result, List<DerivedRow> queued, List<KeyedRow> outdated) {
    WriteDecision(WriteResult result, List<DerivedRow> queued) {
        this(result, queued, List.of());
    }

    static WriteDecision of(WriteResult result) {
        return new WriteDecision(result, List.of());
    }

    static WriteDecision withoutRow(Outcome outcome, @Nullable Key target, LockedShard shard) {
        return of(new WriteResult(outcome, target, null, shard.stamp()));
    }
}
