package dev.tao.sql.jdbc;

import dev.tao.protocol.Cluster;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the databases of a cluster that exists. One that is down is checked later, when it first answers. */
final class ClusterOpener {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterOpener.class);

    /** Connections to the URLs that answer, and the failures of those that do not. */
    private static final class Reached implements AutoCloseable {
        final List<SetupConnection> up = new ArrayList<>();
        final Map<DatabaseUrl, TaoException> down = new LinkedHashMap<>();

        void connect(List<DatabaseUrl> urls) {
            for (DatabaseUrl url : urls) {
                try {
                    up.add(SetupConnection.connect(url, false));
                } catch (TaoException failure) {
                    // Waiting does not cure any other failure, such as a wrong password.
                    if (failure.code() != ErrorCode.UNAVAILABLE) {
                        throw failure;
                    }
                    down.put(url, failure);
                }
            }
            up.forEach(SetupConnection::requireMember);
            JdbcDatabases.requireDistinct(up);
        }

        int count() {
            return up.size() + down.size();
        }

        @Override
        public void close() {
            up.forEach(SetupConnection::close);
        }
    }

    private ClusterOpener() {}

    static OpenedStores open(List<DatabaseUrl> urls, List<DatabaseUrl> replicaUrls) {
        try (var primaries = new Reached();
                var replicas = new Reached()) {
            primaries.connect(urls);
            if (primaries.up.isEmpty()) {
                throw primaries.down.values().iterator().next();
            }
            Catalog catalog = primaries.down.isEmpty()
                    ? Catalog.of(primaries.up).orElseThrow()
                    : Catalog.ofSome(primaries.up, primaries.count());
            primaries.up.forEach(MysqlSettings::warn);
            replicas.connect(replicaUrls);
            if (!replicaUrls.isEmpty()) {
                requireReplicasOf(primaries, replicas);
            }
            Stream.of(primaries, replicas)
                    .flatMap(reached -> reached.down.values().stream())
                    .forEach(failure -> LOG.warn(
                            "{}. Starting without it; its shards are served once it answers", failure.getMessage()));
            Cluster cluster = catalog.cluster(primaries.up);
            return storesOf(
                    catalog,
                    cluster,
                    primaries,
                    false,
                    replicaUrls.isEmpty() ? null : storesOf(catalog, cluster, replicas, true, null));
        }
    }

    private static void requireReplicasOf(Reached primaries, Reached replicas) {
        SetupConnection first = primaries.up.get(0);
        for (SetupConnection replica : replicas.up) {
            if (replica.identity().clusterId() != first.identity().clusterId()) {
                throw TaoException.invalid("the replica " + replica + " belongs to another cluster than " + first
                        + "; give replicas of this cluster's databases only");
            }
            if (primaries.down.isEmpty() && !hasTwin(replica, primaries)) {
                throw TaoException.invalid(
                        replica + " is a replica of none of the databases; give --mysql for its primary");
            }
        }
        for (SetupConnection primary : primaries.up) {
            if (replicas.down.isEmpty() && !hasTwin(primary, replicas)) {
                throw TaoException.invalid(primary.identity().name() + " (" + primary
                        + ") has no replica; give --replica once for each database");
            }
        }
        if (replicas.count() != primaries.count()) {
            throw TaoException.invalid("there are " + primaries.count() + " databases and " + replicas.count()
                    + " replicas; give --replica once for each database");
        }
    }

    private static boolean hasTwin(SetupConnection database, Reached others) {
        return others.up.stream().anyMatch(other -> other.identity().equals(database.identity()));
    }

    private static OpenedStores storesOf(
            Catalog catalog, Cluster cluster, Reached reached, boolean areReplicas, @Nullable OpenedStores replicas) {
        var members = new MemberUrls(catalog, reached.up, List.copyOf(reached.down.keySet()));
        List<Integer> numbers =
                IntStream.rangeClosed(1, members.count()).boxed().toList();
        List<Optional<DatabaseState>> databaseStates = numbers.stream()
                .map(number -> reached.up.stream()
                        .filter(database -> database.identity().number() == number)
                        .findFirst()
                        .map(database -> new DatabaseStateQuery(database.sql()).readState()))
                .toList();

        return new OpenedStores(
                catalog.secret(),
                cluster,
                numbers.stream()
                        .<Store>map(number -> new JdbcStore(members, number, cluster.shardCount(), areReplicas))
                        .toList(),
                databaseStates,
                replicas);
    }
}
