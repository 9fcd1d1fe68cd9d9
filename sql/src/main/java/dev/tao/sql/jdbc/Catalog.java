package dev.tao.sql.jdbc;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.ShardRow;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What db1 records about the whole cluster, and the checks that a set of databases matches it.
 *
 * @param secret what the nodes authenticate to each other with
 * @param founders how many databases the shards were first spread over
 * @param uids the {@link DatabaseIdentity#uid} of db1, db2 and so on
 */
record Catalog(long clusterId, int shardCount, String secret, int founders, List<Long> uids) {
    /**
     * Returns the catalog of these databases' cluster, after checking that none is missing or foreign. Empty if none
     * has joined a cluster.
     */
    static Optional<Catalog> of(List<SetupConnection> databases) {
        List<SetupConnection> joined = databases.stream()
                .filter(database -> database.identity().hasJoined())
                .toList();
        if (joined.isEmpty()) {
            return Optional.empty();
        }
        for (SetupConnection database : joined) {
            if (database.identity().number() == 1
                    && read(database).clusterId != database.identity().clusterId()) {
                throw TaoException.invalid("tao init --as-copy did not finish on " + database + "; run it again");
            }
        }
        for (SetupConnection database : joined) {
            if (database.identity().clusterId() != joined.get(0).identity().clusterId()) {
                throw foreign(database, joined.get(0));
            }
        }
        return Optional.of(complete(databases, joined));
    }

    /**
     * Returns the catalog when only some of {@code count} databases answer. Each has a copy of all of it but the list
     * of members.
     */
    static Catalog ofSome(List<SetupConnection> some, int count) {
        SetupConnection lowest = Collections.min(
                some, Comparator.comparingInt(database -> database.identity().number()));
        Catalog catalog = read(lowest);
        for (SetupConnection database : some) {
            catalog.requireLateMember(database, count);
        }
        return catalog;
    }

    /** Makes the checks that need only one database, for a node that was given {@code count} of them. */
    void requireLateMember(SetupConnection database, int count) {
        DatabaseIdentity identity = database.identity();
        if (identity.clusterId() != clusterId) {
            throw foreign(database, "the other databases");
        }
        if (identity.number() <= uids.size() && numberOf(database) != identity.number()) {
            throw TaoException.invalid(database + " says it is " + identity.name()
                    + ", but the catalog lists another under that name; give the one that was added last");
        }
        int members = Math.max(
                Math.max(founders, identity.number()), read(database).uids.size());
        if (members > count) {
            throw TaoException.invalid("the cluster has at least " + members + " databases, and " + count
                    + " were given; give the URL of each");
        }
    }

    /** Like {@link #of}, but some members may already have the new id that {@link ClusterCopy} is giving them. */
    static Catalog ofCopy(List<SetupConnection> members) {
        SetupConnection first = firstOf(members);
        List<Long> ids = List.of(first.identity().clusterId(), read(first).clusterId);
        for (SetupConnection database : members) {
            if (!ids.contains(database.identity().clusterId())) {
                throw foreign(database, first);
            }
        }
        return complete(members, members);
    }

    static String newSecret() {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }

    /** Does nothing unless the database's catalog still has the old id. */
    static void replaceIdAndSecret(SqlRunner sql, long oldId, long id, String secret) {
        sql.update(new SqlStatement(
                "UPDATE tao_catalog SET cluster_id = ?, secret = ? WHERE id = 1 AND cluster_id = ?",
                id,
                Blob.utf8(secret),
                oldId));
    }

    private static SetupConnection firstOf(List<SetupConnection> joined) {
        return joined.stream()
                .filter(database -> database.identity().number() == 1)
                .findFirst()
                .orElseThrow(() -> missing(1));
    }

    /** Reads the catalog, and checks that every database that it lists was given. */
    private static Catalog complete(List<SetupConnection> databases, List<SetupConnection> joined) {
        SetupConnection first = firstOf(joined);
        Catalog catalog = read(first).withUnlistedMembers(joined, first);

        List<Long> given =
                databases.stream().map(database -> database.identity().uid()).toList();
        for (int i = 0; i < catalog.uids.size(); i++) {
            if (!given.contains(catalog.uids.get(i))) {
                throw missing(i + 1);
            }
        }
        for (SetupConnection database : joined) {
            if (catalog.numberOf(database) != database.identity().number()) {
                throw TaoException.invalid(
                        database + " says it is " + database.identity().name() + ", but the catalog in " + first
                                + " lists another under that name; give the one that was added last");
            }
        }
        return catalog;
    }

    /** Returns the cluster with the newest schema that any member has, since a restored db1 may have an older one. */
    Cluster cluster(List<SetupConnection> databases) {
        return new Cluster(
                clusterId,
                shardCount,
                databases.stream()
                        .flatMap(database -> StoredSchema.readUnlessAt(database.sql(), 0).stream())
                        .max(Comparator.comparingInt(Schema::version))
                        .orElseThrow());
    }

    /** Adds the members that a restore of db1 has dropped from the list, since they may hold shards. */
    private Catalog withUnlistedMembers(List<SetupConnection> joined, SetupConnection first) {
        List<Long> all = new ArrayList<>(uids);
        joined.stream()
                .map(SetupConnection::identity)
                .filter(identity -> identity.number() > uids.size())
                .sorted(Comparator.comparingInt(DatabaseIdentity::number))
                .forEachOrdered(identity -> {
                    if (identity.number() > all.size() + 1) {
                        throw missing(all.size() + 1);
                    }
                    all.add(identity.uid());
                });
        var whole = new Catalog(clusterId, shardCount, secret, founders, List.copyOf(all));
        if (all.size() > uids.size()
                && joined.stream()
                        .allMatch(database ->
                                whole.numberOf(database) == database.identity().number())) {
            whole.writeMembers(first.sql());
        }
        return whole;
    }

    /** Returns the database's number, or 0 if it is not a member. */
    int numberOf(SetupConnection database) {
        return uids.indexOf(database.identity().uid()) + 1;
    }

    /** The shards that a database starts with. */
    List<ShardRow> firstShards(int number) {
        return IntStream.range(0, shardCount)
                .filter(shard -> shard % founders == number - 1)
                .mapToObj(shard -> new ShardRow(shard, ShardRow.NO_OWNER, Position.START, 0))
                .toList();
    }

    /** Stores the catalog's row in a new member. Outside db1 it is only a copy. */
    void writeCluster(SqlRunner sql, Schema schema) {
        // Only once: the schema may have changed since this run read it.
        if (sql.number(new SqlStatement("SELECT COUNT(*) FROM tao_catalog")) > 0) {
            return;
        }
        BulkStatements.insert(
                sql,
                Table.CATALOG,
                List.<Object[]>of(BulkStatements.row(
                        1,
                        founders,
                        clusterId,
                        shardCount,
                        Blob.utf8(secret),
                        schema.version(),
                        ByteWriter.encode(schema::write))));
    }

    void writeMembers(SqlRunner sql) {
        BulkStatements.upsert(
                sql,
                Table.DATABASES,
                IntStream.range(0, uids.size())
                        .mapToObj(i -> BulkStatements.row(i + 1, uids.get(i)))
                        .toList());
    }

    private static Catalog read(SetupConnection first) {
        List<Long> uids = first.sql()
                .list(new SqlStatement("SELECT uid FROM tao_databases ORDER BY number"), row -> row.getLong(1));
        return first.sql()
                .first(
                        new SqlStatement(
                                "SELECT cluster_id, shard_count, founders, secret FROM tao_catalog WHERE id = 1"),
                        row -> new Catalog(row.getLong(1), row.getInt(2), SqlRunner.text(row, 4), row.getInt(3), uids))
                .orElseThrow(() -> TaoException.invalid(first + " has lost its catalog; restore it from a backup"));
    }

    private static TaoException foreign(SetupConnection database, Object member) {
        return TaoException.invalid(
                database + " belongs to another cluster than " + member + "; give the databases of one cluster only");
    }

    private static TaoException missing(int number) {
        return TaoException.invalid("the cluster's database " + DatabaseIdentity.name(number)
                + " is missing; give the URL of each of its databases");
    }
}
