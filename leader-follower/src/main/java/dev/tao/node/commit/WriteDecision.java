package dev.tao.node.commit;

import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.WriteResult;
import java.util.List;

/**
 * A decided write.
 *
 * @param owed its inverses that went to the outbox; the result calls them pending
 * @param outdated for a retry, the rows of its first result that have changed since, and so may have been erased
 */
public record WriteDecision(WriteResult result, List<KeyedRow> owed, List<KeyedRow> outdated) {
    public WriteDecision(WriteResult result, List<KeyedRow> owed) {
        this(result, owed, List.of());
    }
}
