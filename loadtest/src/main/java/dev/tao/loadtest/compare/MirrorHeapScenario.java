package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.RowCounts;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.NodeFlags;
import java.io.IOException;
import java.sql.SQLException;
import java.util.SplittableRandom;

/** A large table and then a large transaction, through a mirror and nodes that each have 256 MB of heap. */
final class MirrorHeapScenario {
    private static final int TABLE_ROWS = 10_000_000;
    private static final int TRANSACTION_ROWS = 1_000_000;
    private static final long CACHE_BYTES = 64 << 20;
    private static final int ROWS_CHECKED = 2000;

    private MirrorHeapScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        int rows = context.scale().size(TABLE_ROWS);
        int updated = context.scale().size(TRANSACTION_ROWS);
        try (var servers = new MirroredCluster(
                context,
                new NodeFlags(
                        MirroredCluster.SMALL_HEAP, NodeFlags.cache(CACHE_BYTES).flags()))) {
            context.environment().say("filling a table of %,d rows", rows);
            servers.addUsers(rows);
            servers.apply(MirroredCluster.usersAs("live", true), "");
            long start = System.nanoTime();
            try (ChildProcess mirror = servers.startMirror()) {
                servers.awaitCaughtUp(mirror);
                json.put("table_rows", rows).put("copy_seconds", Results.round((System.nanoTime() - start) / 1e9));

                context.environment().say("updating %,d rows in one transaction", updated);
                servers.source.execute("UPDATE users SET karma = -1 WHERE id < " + updated);
                start = System.nanoTime();
                servers.awaitCaughtUp(mirror);
                json.put("transaction_rows", updated)
                        .put("transaction_seconds", Results.round((System.nanoTime() - start) / 1e9))
                        .put("mirror_resident_mb", mirror.residentBytes() >> 20);
                check(servers, rows, updated);
            }
        }
    }

    private static void check(MirroredCluster servers, int rows, int updated) throws SQLException {
        var tables = new RowCounts(servers.cluster.database(), ScenarioContext.ONE_DATABASE);
        WrongReply.check("the number of tao's objects", (long) rows, tables.count("tao_objects"));
        try (Tao tao = servers.cluster.connect()) {
            new SplittableRandom(ScenarioContext.SEED)
                    .longs(ROWS_CHECKED, 0, rows)
                    .forEach(id -> {
                        if (tao.objGet("live", id).orElseThrow().fields().getLong("karma")
                                != (id < updated ? -1 : id)) {
                            throw new WrongReply("object " + id + " differs from its row");
                        }
                    });
        }
    }
}
