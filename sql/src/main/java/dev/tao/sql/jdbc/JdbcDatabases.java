package dev.tao.sql.jdbc;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.OpenedStores;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sets up and opens a cluster's databases, given their JDBC URLs in any order. No error holds a password. */
public final class JdbcDatabases {
    /**
     * What {@link #init} found or made.
     *
     * @param cluster as stored, so with the old schema if the cluster existed
     * @param addedDatabases the names of those that joined an existing cluster; none when it was just created
     * @param migratedFrom the oldest format that this run migrated any database from, to {@link #FORMAT}
     */
    public record Initialized(
            Cluster cluster, boolean created, List<String> addedDatabases, OptionalInt migratedFrom) {}

    /** The format of this release's tables. */
    public static final int FORMAT = Migrations.FORMAT;

    private JdbcDatabases() {}

    /** The URL of an embedded database in this file. */
    public static String sqliteUrl(Path file) {
        return DatabaseUrl.SQLITE_PREFIX + file.toAbsolutePath().toUri();
    }

    /** Initialises with Java's own certificate authorities, and refuses servers that are set to lose commits. */
    public static Initialized init(List<String> urls, Schema schema, OptionalInt shards) {
        return init(urls, null, schema, shards, false);
    }

    /**
     * Creates or migrates the tables, and creates the cluster or adds new databases to it. It is safe to run again,
     * after a kill or at the same time. The first URL of a new cluster becomes db1. It migrates nothing
     * while older nodes run.
     *
     * @param caFile see {@link DatabaseUrl#parseAll(List, Path)}
     * @param acceptLossy whether a new cluster may be made on servers that are set to lose commits in a crash
     */
    public static Initialized init(
            List<String> urls, @Nullable Path caFile, Schema schema, OptionalInt shards, boolean acceptLossy) {
        if (shards.isPresent() && (shards.getAsInt() < 1 || shards.getAsInt() > Limits.SHARDS)) {
            throw TaoException.invalid(
                    "the number of shards must be from 1 to " + Limits.SHARDS + ", not " + shards.getAsInt());
        }
        List<DatabaseUrl> parsed = DatabaseUrl.parseAll(urls, caFile);
        if (!acceptLossy) {
            refuseNewLossyCluster(parsed);
        }
        refuseUnsafeMigration(parsed);
        return withConnections(parsed, true, databases -> {
            databases.forEach(SetupConnection::readIdentity);
            IntStream.Builder oldFormats = IntStream.builder();
            databases.forEach(database -> Migrations.apply(database).ifPresent(oldFormats));
            requireDistinct(databases);
            // In an order that every run agrees on, whatever the order of its URLs.
            databases.stream()
                    .sorted(Comparator.comparingLong(
                            database -> database.identity().uid()))
                    .forEachOrdered(SetupConnection::lock);
            Optional<Catalog> existing = Catalog.of(databases);
            Catalog catalog =
                    existing.map(old -> extend(old, databases, shards)).orElseGet(() -> newCatalog(databases, shards));
            Cluster cluster = existing.isPresent()
                    ? catalog.cluster(databases)
                    : new Cluster(catalog.clusterId(), catalog.shardCount(), schema);
            List<String> joined = enrol(catalog, cluster.schema(), databases);
            return new Initialized(
                    cluster,
                    existing.isEmpty(),
                    existing.isEmpty() ? List.of() : joined,
                    oldFormats.build().min());
        });
    }

    /**
     * Gives restored copies of all of a cluster's databases a new cluster id and secret, and migrates their tables. It
     * changes nothing if nodes are using any of them, and is safe to run again after a kill.
     */
    public static Cluster initAsCopy(List<String> urls, @Nullable Path caFile) {
        return withConnections(DatabaseUrl.parseAll(urls, caFile), false, databases -> {
            for (SetupConnection database : databases) {
                if (!database.isMember()) {
                    throw TaoException.invalid(database + " holds no cluster's tables; restore a backup into it first");
                }
            }
            requireDistinct(databases);
            return ClusterCopy.separate(databases);
        });
    }

    /** Checks that the URLs are exactly one cluster's databases, and returns their stores. Some may be down, but not all. */
    public static OpenedStores open(List<String> urls) {
        return open(urls, List.of(), null);
    }

    /** Also opens this region's replica of each, if it has any, and trusts the certificate authorities in {@code caFile}. */
    public static OpenedStores open(List<String> urls, List<String> replicaUrls, @Nullable Path caFile) {
        return ClusterOpener.open(
                DatabaseUrl.parseAll(urls, caFile),
                replicaUrls.isEmpty() ? List.of() : DatabaseUrl.parseAll(replicaUrls, caFile));
    }

    /**
     * A migration cannot be undone, and older nodes lose a migrated database as their connections are renewed. This
     * opens only the databases that exist, so that a refusal creates none.
     */
    private static void refuseUnsafeMigration(List<DatabaseUrl> urls) {
        List<SetupConnection> found = new ArrayList<>();
        try {
            urls.forEach(url -> SetupConnection.find(url).ifPresent(found::add));
            List<SetupConnection> withTables = found.stream()
                    .filter(database -> database.readIdentity().isPresent())
                    .toList();
            List<SetupConnection> older = withTables.stream()
                    .filter(database -> database.identity().hasJoined()
                            && database.identity().format() < Migrations.FORMAT)
                    .toList();
            if (older.isEmpty()) {
                return;
            }
            requireDistinct(withTables);
            Catalog.of(withTables);
            LiveNodeCheck.firstInUse(older.stream()
                            .filter(LiveNodeCheck::hasRecentHeartbeat)
                            .toList())
                    .ifPresent(database -> {
                        throw TaoException.invalid(database
                                + " is in use by nodes of an older tao, which cannot run on migrated tables, so nothing"
                                + " was changed; stop every node, run tao init again, and then start the new ones");
                    });
        } finally {
            found.forEach(SetupConnection::close);
        }
    }

    /** Asks the servers and not the databases, so that a refusal leaves not even an empty database behind. */
    private static void refuseNewLossyCluster(List<DatabaseUrl> urls) {
        if (urls.stream().anyMatch(JdbcDatabases::isMember)) {
            return;
        }
        List<String> losses = new ArrayList<>();
        for (DatabaseUrl url : urls) {
            if (url.dialect() == Dialect.MYSQL) {
                try (SetupConnection server = SetupConnection.serverOf(url)) {
                    MysqlSettings.losses(server.sql()).forEach(loss -> losses.add(url + " " + loss));
                }
            }
        }
        if (!losses.isEmpty()) {
            throw TaoException.invalid(
                    String.join(". ", losses) + ". Nothing was created; to accept the risk, give --accept-lossy-mysql");
        }
    }

    private static boolean isMember(DatabaseUrl url) {
        try (SetupConnection database = SetupConnection.find(url).orElse(null)) {
            return database != null && database.isMember();
        }
    }

    private static Catalog newCatalog(List<SetupConnection> databases, OptionalInt shards) {
        int shardCount = shards.orElse(Cluster.DEFAULT_SHARDS);
        if (shardCount < databases.size()) {
            throw TaoException.invalid(
                    "a shard count of " + shardCount + " leaves a database empty; use at least " + databases.size());
        }
        return new Catalog(
                new SecureRandom().nextLong(),
                shardCount,
                Catalog.newSecret(),
                databases.size(),
                databases.stream().map(database -> database.identity().uid()).toList());
    }

    private static Catalog extend(Catalog catalog, List<SetupConnection> databases, OptionalInt shards) {
        int shardCount = catalog.shardCount();
        if (shards.orElse(shardCount) != shardCount) {
            throw TaoException.invalid("the cluster has " + shardCount + " shards, which cannot change to "
                    + shards.getAsInt() + "; leave the shard count out");
        }
        Set<Long> uids = new LinkedHashSet<>(catalog.uids());
        databases.forEach(database -> uids.add(database.identity().uid()));
        return new Catalog(catalog.clusterId(), shardCount, catalog.secret(), catalog.founders(), List.copyOf(uids));
    }

    /**
     * Makes members of the databases that have not joined, and returns their names. db1's list of members commits
     * first, so the next run can finish one that is killed.
     */
    private static List<String> enrol(Catalog catalog, Schema schema, List<SetupConnection> databases) {
        databases.sort(Comparator.comparingInt(catalog::numberOf));
        if (!databases.stream().allMatch(database -> database.identity().hasJoined())) {
            catalog.writeMembers(databases.get(0).sql());
        }
        List<String> joined = new ArrayList<>();
        for (SetupConnection database : databases) {
            if (!database.identity().hasJoined()) {
                var member = new DatabaseIdentity(
                        Migrations.FORMAT, database.identity().uid(), catalog.clusterId(), catalog.numberOf(database));
                member.write(database.sql());
                catalog.writeCluster(database.sql(), schema);
                ShardRows.write(database.sql(), catalog.firstShards(member.number()));
                joined.add(member.name());
            }
            database.sql().commit();
        }
        return List.copyOf(joined);
    }

    static void requireDistinct(List<SetupConnection> databases) {
        Map<Long, SetupConnection> byUid = new HashMap<>();
        for (SetupConnection database : databases) {
            SetupConnection same = byUid.put(database.identity().uid(), database);
            if (same != null) {
                throw SetupConnection.givenTwice(same.url(), database.url());
            }
        }
    }

    private static <T> T withConnections(
            List<DatabaseUrl> urls, boolean create, Function<List<SetupConnection>, T> work) {
        List<SetupConnection> databases = new ArrayList<>();
        try {
            urls.forEach(url -> databases.add(SetupConnection.connect(url, create)));
            return work.apply(databases);
        } finally {
            databases.forEach(SetupConnection::close);
        }
    }
}
