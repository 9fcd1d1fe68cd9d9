package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.BulkInsert;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoTables;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.LoadTestTypes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code tao import} of a file of edges with inverses, from its start to its exit, beside plain multi-row INSERTs of
 * each direction of every edge into a copy of tao's own table. The measure is elapsed time, so nothing is pinned.
 */
final class ImportScenario {
    private static final int EDGES = 400_000;
    private static final int LIST_EDGES = 20;
    private static final int COUNTS_CHECKED = 100;

    private final ScenarioContext context;
    private final TaoCluster cluster;
    private final MysqlServer mysql;

    private ImportScenario(ScenarioContext context, TaoCluster cluster, MysqlServer mysql) {
        this.context = context;
        this.cluster = cluster;
        this.mysql = mysql;
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        try (var cluster = new TaoCluster(context.environment(), context.mainClass(), TaoCluster.Sizing.ALL_CORES);
                MysqlServer mysql = MysqlServer.start(context.environment())) {
            cluster.start(NodeFlags.DEFAULT);
            mysql.execute(cluster.database().definition("tao_assocs"));
            context.environment().unpin();
            new ImportScenario(context, cluster, mysql).measure(json);
        }
    }

    private void measure(ObjectNode json) throws IOException, SQLException, InterruptedException {
        var ours = new TimedRuns("tao", new ArrayList<>());
        var theirs = new TimedRuns("mysql", new ArrayList<>());
        // Run 0 warms both up. Each run has new ids.
        for (int run = 0; run <= context.scale().runs(); run++) {
            var graph = SyntheticGraph.uniform(
                    context.scale().size(EDGES / LIST_EDGES, 2 * LIST_EDGES), LIST_EDGES, ScenarioContext.SEED + run);
            Path file = write(graph);
            Sample imported = new Contender("tao", cluster.processes(), whole -> importFile(file, graph))
                    .sample(StoreDriver.UNTIL_DONE);
            checkCounts(graph);
            Sample inserted = new Contender("mysql", List.of(mysql.process()), whole -> insertFile(file))
                    .sample(StoreDriver.UNTIL_DONE);
            context.environment()
                    .say(
                            "import run %d of %d: %,.0f edges per second, against %,.0f",
                            run, context.scale().runs(), imported.perSecond(), inserted.perSecond());
            if (run > 0) {
                ours.samples().add(imported);
                theirs.samples().add(inserted);
            }
        }
        json.put("edges_per_run", ours.samples().get(0).requests())
                .put("vs_plain_inserts", Results.round(ours.perSecond() / theirs.perSecond()));
        describe(ours, json.putObject("tao"));
        describe(theirs, json.putObject("mysql"));
    }

    private static void describe(TimedRuns runs, ObjectNode json) {
        json.put("edges_per_second", Math.round(runs.perSecond()));
        runs.samples().forEach(sample -> json.withArrayProperty("runs").add(Math.round(sample.perSecond())));
        json.set("cpu_us_per_edge", runs.cpuMicrosPerRequest());
    }

    private Path write(SyntheticGraph graph) throws IOException {
        Path file = context.environment().folder().resolve("edges.csv");
        try (Writer out = Files.newBufferedWriter(file)) {
            for (int node = 0; node < graph.nodes(); node++) {
                for (int edge = 0; edge < LIST_EDGES; edge++) {
                    out.write(graph.id(node) + "," + graph.id2(node, edge) + "," + graph.time(node, edge) + "\n");
                }
            }
        }
        return file;
    }

    private long importFile(Path file, SyntheticGraph graph) throws IOException, InterruptedException {
        cluster.run(
                "import",
                "assocs",
                LoadTestTypes.FOLLOWS,
                file.toString(),
                "--columns=id1,id2,time",
                "--time-unit=ms",
                "--server=" + cluster.follower().address());
        return graph.edgeCount();
    }

    private long insertFile(Path file) throws IOException, SQLException {
        long edges = 0;
        try (BufferedReader in = Files.newBufferedReader(file);
                var rows = new BulkInsert(
                        mysql,
                        "INSERT INTO tao_assocs (shard, id, type, id2, time, imported, version, origin, size, data) VALUES (?, ?, ?, ?, ?, 1, 1, 0, 0, '')")) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                long[] cells = Stream.of(line.split(",", -1))
                        .mapToLong(Long::parseLong)
                        .toArray();
                rows.add(TaoTables.shard(cells[0]), cells[0], 1, cells[1], cells[2]);
                rows.add(TaoTables.shard(cells[1]), cells[1], 2, cells[0], cells[2]);
                edges++;
            }
        }
        return edges;
    }

    /** An import that returned before its inverses were written would look faster than it is. */
    private void checkCounts(SyntheticGraph graph) {
        Map<Long, Long> followers =
                graph.edges().collect(Collectors.groupingBy(SyntheticGraph.Link::id2, Collectors.counting()));
        try (Tao tao = cluster.connect()) {
            for (int node = Math.max(0, graph.nodes() - COUNTS_CHECKED); node < graph.nodes(); node++) {
                long id2 = graph.id2(node, 0);
                if (tao.assocCount(graph.id(node), LoadTestTypes.FOLLOWS) != LIST_EDGES
                        || tao.assocCount(id2, LoadTestTypes.FOLLOWED_BY) != followers.getOrDefault(id2, 0L)) {
                    throw new WrongReply(
                            "after the import, list " + graph.id(node) + " or an inverse of it is not whole");
                }
            }
        }
    }
}
