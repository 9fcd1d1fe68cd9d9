package dev.tao.sql.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Node;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The statements on {@code tao_nodes}. */
final class NodeRows {
    /** What {@link #read} reads. The numbers and the texts fall in the same columns as those of a shard's row. */
    static final String COLUMNS = "id, started, seen, known_databases, 0, 0, role, address, tier, region";

    /** A node and its last heartbeat. */
    record Beat(Node node, long seenMicros) {}

    private NodeRows() {}

    static void beat(Sql sql, Node node) {
        sql.update(new Query(
                        Table.NODES.insertInto() + "(?, ?, ?, ?, ?, ?, ?, " + sql.dialect.clock() + ")",
                        node.id(),
                        bytes(node.role().name()),
                        bytes(node.address()),
                        bytes(node.tier()),
                        bytes(node.region()),
                        node.knownDatabases(),
                        node.startedMicros())
                .add(sql.dialect.orUpdate(Table.NODES.valueColumns())));
    }

    static void remove(Sql sql, long nodeId) {
        sql.update(new Query("DELETE FROM tao_nodes WHERE id = ?", nodeId));
    }

    static List<Node> alive(Sql sql) {
        long clockMicros = sql.clockMicros();
        return alive(sql.list(new Query("SELECT " + COLUMNS + " FROM tao_nodes"), NodeRows::read), clockMicros);
    }

    /** A heartbeat from the future does not count, or a clock that is set back would keep a dead leader alive. */
    static List<Node> alive(List<Beat> beats, long clockMicros) {
        return beats.stream()
                .filter(beat -> Math.abs(beat.seenMicros() - clockMicros) <= TimeUnit.MICROSECONDS.convert(Node.LEASE))
                .map(Beat::node)
                .sorted(Comparator.comparingLong(Node::id))
                .toList();
    }

    static Beat read(ResultSet row) throws SQLException {
        return new Beat(
                new Node(
                        row.getLong(1),
                        Node.Role.valueOf(text(row, 7)),
                        text(row, 8),
                        text(row, 9),
                        row.getLong(2),
                        text(row, 10),
                        row.getInt(4)),
                row.getLong(3));
    }

    static String text(ResultSet row, int column) throws SQLException {
        return new String(Sql.blob(row, column).array(), UTF_8);
    }

    private static Blob bytes(String text) {
        return Blob.wrap(text.getBytes(UTF_8));
    }
}
