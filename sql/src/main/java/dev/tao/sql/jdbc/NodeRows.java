package dev.tao.sql.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Node;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The statements on {@code tao_nodes}. */
final class NodeRows {
    private NodeRows() {}

    static void beat(Sql sql, Node node) {
        sql.update(new Query(
                        Table.NODES.insertInto() + "(?, ?, ?, ?, ?, " + sql.dialect.clock() + ")",
                        node.id(),
                        bytes(node.role().name()),
                        bytes(node.address()),
                        bytes(node.tier()),
                        node.startedMicros())
                .add(sql.dialect.orUpdate(Table.NODES.valueColumns())));
    }

    static void remove(Sql sql, long nodeId) {
        sql.update(new Query("DELETE FROM tao_nodes WHERE id = ?", nodeId));
    }

    /** A heartbeat from the future does not count, or a clock that is set back would keep a dead leader alive. */
    static List<Node> alive(Sql sql, long clockMicros) {
        long lease = TimeUnit.MICROSECONDS.convert(Node.LEASE);
        return sql.list(
                new Query(
                        "SELECT id, role, address, tier, started FROM tao_nodes WHERE seen BETWEEN ? AND ? ORDER BY id",
                        clockMicros - lease,
                        clockMicros + lease),
                row -> new Node(
                        row.getLong(1),
                        Node.Role.valueOf(text(Sql.blob(row, 2))),
                        text(Sql.blob(row, 3)),
                        text(Sql.blob(row, 4)),
                        row.getLong(5)));
    }

    private static Blob bytes(String text) {
        return Blob.wrap(text.getBytes(UTF_8));
    }

    private static String text(Blob bytes) {
        return new String(bytes.array(), UTF_8);
    }
}
