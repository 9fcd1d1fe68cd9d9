package dev.tao.sql;

import dev.tao.protocol.Cluster;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stores of one cluster, with what was read from them when they were opened.
 *
 * @param secret what the nodes authenticate to each other with
 * @param stores db1, db2 and so on
 * @param states for each store, its state if it answered
 * @param replicas this region's, or null in the primary region
 */
public record OpenedStores(
        String secret,
        Cluster cluster,
        List<Store> stores,
        List<Optional<DatabaseState>> states,
        @Nullable OpenedStores replicas)
        implements AutoCloseable {
    /** Returns db1, which holds the catalog. */
    public Store catalog() {
        return stores.get(0);
    }

    @Override
    public void close() {
        stores.forEach(Store::close);
        if (replicas != null) {
            replicas.close();
        }
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return stores.stream().map(Store::name).toList().toString();
    }
}
