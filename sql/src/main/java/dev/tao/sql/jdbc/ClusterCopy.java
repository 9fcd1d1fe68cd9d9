package dev.tao.sql.jdbc;

import dev.tao.protocol.Cluster;
import dev.tao.schema.TaoException;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.List;

/**
 * Makes restored databases a cluster of their own. No transaction spans them, so the new id and secret go first into
 * db1's catalog, then into each other database, and last into db1's identity. While db1's two ids differ no node
 * starts, and the next run carries on with the same new id.
 */
final class ClusterCopy {
    private ClusterCopy() {}

    static Cluster separate(List<SetupConnection> databases) {
        LiveNodeCheck.firstInUse(databases).ifPresent(database -> {
            throw TaoException.invalid(database
                    + " is in use by live nodes, so nothing was changed; give --as-copy only the URLs of copies that"
                    + " replicate from nothing, and first stop every node that was given one, even if it only waits");
        });
        for (SetupConnection database : databases) {
            if (!MysqlSettings.isWritable(database.sql())) {
                throw TaoException.invalid(database + " is read-only, so nothing was changed; make it writable");
            }
        }
        Catalog old = Catalog.ofCopy(databases);
        databases.forEach(Migrations::apply);
        databases.sort(Comparator.comparingInt(old::numberOf).reversed());
        SetupConnection first = databases.get(databases.size() - 1);
        Catalog.replaceIdAndSecret(
                first.sql(), first.identity().clusterId(), new SecureRandom().nextLong(), Catalog.newSecret());
        Catalog renewed = Catalog.ofCopy(databases);
        databases.forEach(database -> enrol(database, renewed));
        return renewed.cluster(databases);
    }

    private static void enrol(SetupConnection database, Catalog catalog) {
        database.lock();
        SqlRunner sql = database.sql();
        DatabaseIdentity old = database.identity();
        Catalog.replaceIdAndSecret(sql, old.clusterId(), catalog.clusterId(), catalog.secret());
        new DatabaseIdentity(old.format(), old.uid(), catalog.clusterId(), old.number()).write(sql);
        sql.execute("DELETE FROM tao_nodes");
        sql.execute("DELETE FROM tao_beacons");
        sql.commit();
    }
}
