package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.Node;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The statements on {@code tao_nodes}. */
final class NodeRows {
    /**
     * The columns that {@link #read} reads. Numbers and texts line up with those of a shard's row, for {@link
     * DatabaseStateQuery}'s UNION.
     */
    static final String COLUMNS = "id, started, seen, known_databases, 0, 0, role, address, tier, region";

    private NodeRows() {}

    static void writeHeartbeat(SqlRunner sql, Node node) {
        sql.update(new SqlStatement(
                        Table.NODES.insertInto() + "(?, ?, ?, ?, ?, ?, ?, " + sql.dialect.clock() + ")",
                        node.id(),
                        Blob.utf8(node.role().code()),
                        Blob.utf8(node.address()),
                        Blob.utf8(node.tier()),
                        Blob.utf8(node.region()),
                        node.knownDatabases(),
                        node.startedMicros())
                .add(sql.dialect.orUpdate(Table.NODES.valueColumns())));
    }

    static void remove(SqlRunner sql, long nodeId) {
        sql.update(new SqlStatement("DELETE FROM tao_nodes WHERE id = ?", nodeId));
    }

    static void removeIfSilent(SqlRunner sql, long nodeId, Duration silence) {
        sql.update(new SqlStatement(
                "DELETE FROM tao_nodes WHERE id = ? AND ABS(seen - " + sql.dialect.clock() + ") > ?",
                nodeId,
                TimeUnit.MICROSECONDS.convert(silence)));
    }

    static List<Node> alive(SqlRunner sql) {
        long clockMicros = sql.clockMicros();
        return Heartbeat.alive(
                sql.list(new SqlStatement("SELECT " + COLUMNS + " FROM tao_nodes"), NodeRows::read).stream()
                        .flatMap(Optional::stream)
                        .toList(),
                clockMicros);
    }

    /** Returns nothing for a node whose role only a later release knows. */
    static Optional<Heartbeat> read(ResultSet row) throws SQLException {
        Node.Role role = Node.Role.withCode(SqlRunner.text(row, 7)).orElse(null);
        return role == null
                ? Optional.empty()
                : Optional.of(new Heartbeat(
                        new Node(
                                row.getLong(1),
                                role,
                                SqlRunner.text(row, 8),
                                SqlRunner.text(row, 9),
                                row.getLong(2),
                                SqlRunner.text(row, 10),
                                row.getInt(4)),
                        row.getLong(3)));
    }
}
