package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Comparator;

/**
 * The graph as an application would keep it in MySQL alone. The clustered index is in list order, so it covers a page
 * with its payloads. Triggers keep the counts, which makes a write and its count one statement and one round trip.
 */
public record PlainTables(MysqlServer server, String database) {
    /** Creates a database of these tables, with a graph in them. */
    public static PlainTables create(MysqlServer server, String database, SyntheticGraph graph)
            throws IOException, SQLException {
        server.execute("CREATE DATABASE " + database);
        var tables = new PlainTables(server, database);
        tables.createTables();
        int[] nodes = BulkLoad.nodesBy(graph, Comparator.naturalOrder());
        int type = typeNumber(graph.atype());
        if (graph.objectCount() > 0) {
            BulkLoad.load(
                    server,
                    database + ".objects",
                    "(id, data)",
                    nodes,
                    (load, node) -> load.row(graph.objectPayload(node), graph.id(node)));
        }
        BulkLoad.load(server, database + ".assocs", "(id1, type, time, id2, data)", nodes, (load, node) -> {
            for (int edge = graph.degree(node) - 1; edge >= 0; edge--) {
                load.row(
                        graph.edgePayload(node, edge),
                        graph.id(node),
                        type,
                        graph.time(node, edge),
                        graph.id2(node, edge));
            }
        });
        server.executeIn(
                database,
                "INSERT INTO counts SELECT id1, type, COUNT(*) FROM assocs GROUP BY id1, type",
                "ANALYZE TABLE objects, assocs, counts");
        tables.createTriggers();
        return tables;
    }

    static int typeNumber(String atype) {
        return atype.equals(Request.CHANGED_TYPE) ? 2 : 1;
    }

    private void createTables() throws SQLException {
        server.executeIn(
                database,
                "CREATE TABLE objects (id BIGINT PRIMARY KEY, data BLOB NOT NULL) ENGINE=InnoDB",
                """
                CREATE TABLE assocs (
                  id1 BIGINT, type SMALLINT, time BIGINT, id2 BIGINT, data BLOB NOT NULL,
                  PRIMARY KEY (id1, type, time, id2), UNIQUE KEY (id1, type, id2)
                ) ENGINE=InnoDB""",
                "CREATE TABLE counts (id1 BIGINT, type SMALLINT, total BIGINT NOT NULL, PRIMARY KEY (id1, type)) ENGINE=InnoDB");
    }

    private void createTriggers() throws SQLException {
        server.executeIn(database, """
                CREATE TRIGGER added AFTER INSERT ON assocs FOR EACH ROW
                INSERT INTO counts VALUES (NEW.id1, NEW.type, 1) ON DUPLICATE KEY UPDATE total = total + 1""", """
                CREATE TRIGGER deleted AFTER DELETE ON assocs FOR EACH ROW
                UPDATE counts SET total = total - 1 WHERE id1 = OLD.id1 AND type = OLD.type""");
    }
}
