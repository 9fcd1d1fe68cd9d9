package dev.tao.node.commit;

import dev.tao.protocol.shard.GraphKey;
import java.util.Optional;
import java.util.Set;

/**
 * The rows and shards that another session has locked, so that a commit which touched them would wait.
 *
 * @param rows objects, edges, and lists for their counts
 */
public record LockedRows(Set<GraphKey> rows, Set<Integer> shards) {
    public static final LockedRows NONE = new LockedRows(Set.of(), Set.of());

    public boolean isEmpty() {
        return rows.isEmpty() && shards.isEmpty();
    }

    /** Describes the first locked row or shard that a write needs. */
    public Optional<String> blocking(ParsedWrite write) {
        if (isEmpty()) {
            return Optional.empty();
        }
        int shard = write.shard();
        return shards.contains(shard)
                ? Optional.of("shard " + shard)
                : write.writeSet()
                        .locks()
                        .filter(rows::contains)
                        .findFirst()
                        .map(key -> key.describe(write.cluster().schema()));
    }
}
