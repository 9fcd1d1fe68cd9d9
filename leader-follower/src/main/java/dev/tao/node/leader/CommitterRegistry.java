package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.placement.Databases;
import dev.tao.sql.Store;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A leader's {@link Committer} for each database. They are added after construction to break a cycle: a commit
 * sends deliveries through {@link WriteIntake}, which needs the committers. */
final class CommitterRegistry {
    private final Databases databases;
    private final Map<Store, Committer> byStore = new LinkedHashMap<>();

    CommitterRegistry(Databases databases) {
        this.databases = databases;
    }

    void add(Store store, Committer committer) {
        byStore.put(store, committer);
    }

    /** Returns the committer of the database that holds a shard now. */
    Committer of(int shard) {
        return requireNonNull(byStore.get(databases.storeOf(shard)));
    }

    Stream<Committer> all() {
        return byStore.values().stream();
    }
}
