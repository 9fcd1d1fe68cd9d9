package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.Ids;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;

/**
 * Loads tao's tables by SQL, past its nodes.
 */
public final class TaoTables {
    private static final String RANK = "imported, version, origin";
    private static final int IMPORTED = 1;

    private TaoTables() {}

    /**
     * Writes a graph of one-way edges, as an import would leave them but many times faster. There are no log entries for it, so no
     * node may be running.
     */
    public static void load(MysqlServer server, SyntheticGraph graph) throws IOException {
        Type object = LoadTestTypes.named(LoadTestTypes.NODE);
        Type assoc = LoadTestTypes.named(graph.atype());
        int[] nodes = BulkLoad.nodesBy(
                graph, Comparator.<Long>comparingInt(TaoTables::shard).thenComparingLong(id -> id));
        if (graph.objectCount() > 0) {
            BulkLoad.load(server, "tao_objects", "(shard, id, type, " + RANK + ", size, data)", nodes, (load, node) -> {
                long id = graph.id(node);
                Blob data = encode(object, graph.objectPayload(node));
                load.row(
                        data, shard(id), id, object.number(), IMPORTED, graph.version(node, 0), shard(id), data.size());
            });
        }
        BulkLoad.load(
                server, "tao_assocs", "(shard, id, type, id2, time, " + RANK + ", size, data)", nodes, (load, node) -> {
                    long id = graph.id(node);
                    for (int edge = graph.degree(node) - 1; edge >= 0; edge--) {
                        Blob data = encode(assoc, graph.edgePayload(node, edge));
                        load.row(
                                data,
                                shard(id),
                                id,
                                assoc.number(),
                                graph.id2(node, edge),
                                graph.time(node, edge),
                                IMPORTED,
                                graph.version(node, edge),
                                shard(id),
                                data.size());
                    }
                });
        BulkLoad.load(server, "tao_counts", "(shard, id, type, total)", nodes, (load, node) -> {
            if (graph.degree(node) > 0) {
                load.row(shard(graph.id(node)), graph.id(node), assoc.number(), graph.degree(node));
            }
        });
    }

    /** Moves the loaded rows of the shards that another database of the same server has to it. */
    public static void moveShardsOf(MysqlServer server, String database) throws SQLException {
        String itsRows = " WHERE shard IN (SELECT shard FROM " + database + ".tao_shards)";
        for (String table : List.of("tao_objects", "tao_assocs", "tao_counts")) {
            server.execute(
                    "INSERT INTO " + database + "." + table + " SELECT * FROM " + table + itsRows,
                    "DELETE FROM " + table + itsRows);
        }
    }

    /** In a cluster with the default number of shards. */
    public static int shard(long id) {
        return Ids.shardOf(id, Cluster.DEFAULT_SHARDS);
    }

    private static Blob encode(Type type, Blob payload) {
        return payload.size() == 0 ? payload : FieldCodec.encode(type, Request.fields(payload));
    }
}
