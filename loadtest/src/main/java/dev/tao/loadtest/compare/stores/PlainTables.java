package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.sql.SQLException;

/**
 * The graph as an application would keep it in MySQL alone. The clustered index is in list order, so it covers a page
 * with its payloads. Triggers keep the counts, which makes a write and its count one statement and one round trip.
 */
public final class PlainTables {
    private PlainTables() {}

    /** Creates the tables, with nothing in them. */
    public static void create(MysqlServer server) throws SQLException {
        createTables(server);
        createTriggers(server);
    }

    /** Creates the tables, with a graph in them. */
    public static void create(MysqlServer server, SyntheticGraph graph) throws SQLException {
        createTables(server);
        int type = typeNumber(graph.atype());
        try (var objects = new BulkInsert(server, "INSERT INTO objects VALUES (?, ?)");
                var assocs = new BulkInsert(server, "INSERT INTO assocs VALUES (?, ?, ?, ?, ?)")) {
            for (int node = 0; node < graph.nodes(); node++) {
                objects.add(graph.id(node), graph.objectPayload(node).array());
                for (int edge = graph.degree(node) - 1; edge >= 0; edge--) {
                    SyntheticGraph.Link link = graph.edge(node, edge);
                    assocs.add(
                            link.id1(),
                            type,
                            link.time(),
                            link.id2(),
                            link.payload().array());
                }
            }
        }
        server.execute(
                "INSERT INTO counts SELECT id1, type, COUNT(*) FROM assocs GROUP BY id1, type",
                "ANALYZE TABLE objects, assocs, counts");
        createTriggers(server);
    }

    static int typeNumber(String atype) {
        return atype.equals(Request.CHANGED_TYPE) ? 2 : 1;
    }

    private static void createTables(MysqlServer server) throws SQLException {
        server.execute(
                "CREATE TABLE objects (id BIGINT PRIMARY KEY, data BLOB NOT NULL) ENGINE=InnoDB",
                """
                CREATE TABLE assocs (
                  id1 BIGINT, type SMALLINT, time BIGINT, id2 BIGINT, data BLOB NOT NULL,
                  PRIMARY KEY (id1, type, time, id2), UNIQUE KEY (id1, type, id2)
                ) ENGINE=InnoDB""",
                "CREATE TABLE counts (id1 BIGINT, type SMALLINT, total BIGINT NOT NULL, PRIMARY KEY (id1, type)) ENGINE=InnoDB");
    }

    private static void createTriggers(MysqlServer server) throws SQLException {
        server.execute("""
                CREATE TRIGGER added AFTER INSERT ON assocs FOR EACH ROW
                INSERT INTO counts VALUES (NEW.id1, NEW.type, 1) ON DUPLICATE KEY UPDATE total = total + 1""", """
                CREATE TRIGGER deleted AFTER DELETE ON assocs FOR EACH ROW
                UPDATE counts SET total = total - 1 WHERE id1 = OLD.id1 AND type = OLD.type""");
    }
}
