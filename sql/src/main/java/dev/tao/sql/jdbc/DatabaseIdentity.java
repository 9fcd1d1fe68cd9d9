package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;

/**
 * The row of {@code tao_identity}: which cluster a database belongs to, and which member it is.
 *
 * @param uid drawn at random when its tables were created; copies and replicas share it
 * @param number its place in the cluster, from 1; 0 until it has joined one
 */
record DatabaseIdentity(int format, long uid, long clusterId, int number) {
    static Optional<DatabaseIdentity> read(SqlRunner sql, String ending) {
        return sql.first(
                new SqlStatement("SELECT format, uid, cluster_id, number FROM tao_identity WHERE id = 1" + ending),
                row -> new DatabaseIdentity(row.getInt(1), row.getLong(2), row.getLong(3), row.getInt(4)));
    }

    static String name(int number) {
        return "db" + number;
    }

    String name() {
        return name(number);
    }

    boolean hasJoined() {
        return number != 0;
    }

    void write(SqlRunner sql) {
        BulkStatements.upsert(
                sql, Table.IDENTITY, List.<Object[]>of(BulkStatements.row(1, format, uid, clusterId, number)));
    }

    /** Refuses a new connection if the address now leads somewhere else. */
    void confirm(SqlRunner sql) {
        if (!read(sql, "").equals(Optional.of(this))) {
            throw TaoException.unavailable(
                    "its URL now leads to another database, or to another version of its tables");
        }
    }
}
