package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.write.Write;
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
    public Optional<String> blocking(Write write, Cluster cluster) {
        if (isEmpty()) {
            return Optional.empty();
        }
        int shard = cluster.shardOf(write.routedBy());
        return shards.contains(shard)
                ? Optional.of("shard " + shard)
                : WriteSet.of(write, cluster)
                        .locks()
                        .filter(rows::contains)
                        .findFirst()
                        .map(key -> key.describe(cluster.schema()));
    }
}
