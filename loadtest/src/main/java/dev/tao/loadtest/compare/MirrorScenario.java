package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** {@code tao mirror}: its copy beside {@code tao import --jdbc} of the same table, its lag under a flat-out writer, and how soon one commit shows. */
final class MirrorScenario {
    private static final int ROWS = 300_000;
    private static final int WRITERS = 8;
    private static final Duration WRITING = Duration.ofSeconds(20);
    private static final long LAG_POLL_MS = 100;
    private static final int COMMITS_TIMED = 500;
    private static final int IDLE_MS_MAX = 60;

    private final ScenarioContext context;
    private final MirroredCluster servers;
    private final int rows;
    private final StringBuilder objects = new StringBuilder();
    private final StringBuilder associations = new StringBuilder();

    private MirrorScenario(ScenarioContext context, MirroredCluster servers) {
        this.context = context;
        this.servers = servers;
        this.rows = context.scale().size(ROWS, 1000);
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        try (var servers = new MirroredCluster(context, NodeFlags.DEFAULT)) {
            new MirrorScenario(context, servers).measure(json);
        }
    }

    private void measure(ObjectNode json) throws IOException, SQLException, InterruptedException {
        servers.addUsers(rows);
        servers.addFollows(rows);
        json.put("rows_per_copy", rows);
        compareCopies(
                "objects", "SELECT * FROM users", objects, MirroredCluster::usersAs, json.putObject("copy_objects"));
        compareCopies(
                "assocs",
                "SELECT id1, id2, created AS time FROM follows",
                associations,
                MirroredCluster::followsAs,
                json.putObject("copy_edges"));

        servers.source.execute("TRUNCATE users", "TRUNCATE follows");
        servers.apply(
                objects.append(MirroredCluster.usersAs("live", true)),
                associations.append(MirroredCluster.followsAs("linked", true)));
        try (ChildProcess mirror = servers.startMirror()) {
            servers.awaitCaughtUp(mirror);
            keepUp(mirror, json.putObject("flat_out"));
            timeCommits(json.putObject("idle"));
            servers.verify();
        }
    }

    /** Each run has new types, and is timed from its command's start. Run 0 warms the nodes up. */
    private void compareCopies(
            String kind,
            String query,
            StringBuilder declared,
            BiFunction<String, Boolean, String> declare,
            ObjectNode json)
            throws IOException, InterruptedException {
        List<Double> ratios = new ArrayList<>();
        for (int run = 0; run <= context.scale().runs(); run++) {
            String imported = kind + "_imported_" + run;
            String mirrored = kind + "_mirrored_" + run;
            int before = declared.append(declare.apply(imported, false)).length();
            declared.append(declare.apply(mirrored, true));
            servers.apply(objects, associations);

            long start = System.nanoTime();
            servers.cluster
                    .startReading(
                            servers.source, MirroredCluster.SMALL_HEAP, "import", kind, imported, "--query", query)
                    .awaitSuccess();
            double importRate = rows / secondsSince(start);
            start = System.nanoTime();
            double mirrorRate;
            try (ChildProcess mirror = servers.startMirror()) {
                servers.awaitCaughtUp(mirror);
                mirrorRate = rows / secondsSince(start);
                if (run == 0) {
                    servers.verify();
                }
                // Cut over, so that later runs have one table to copy.
                declared.replace(before, declared.length(), declare.apply(mirrored, false));
                servers.apply(objects, associations);
            }
            context.environment()
                    .say(
                            "copy of %s, run %d of %d: %,.0f rows per second, against %,.0f",
                            kind, run, context.scale().runs(), mirrorRate, importRate);
            if (run > 0) {
                ratios.add(mirrorRate / importRate);
                json.withArrayProperty("mirror_rows_per_second").add(Math.round(mirrorRate));
                json.withArrayProperty("import_rows_per_second").add(Math.round(importRate));
            }
        }
        json.put("vs_import", Results.round(Statistics.median(ratios)));
    }

    /** A mirror that keeps up has no more lag at the end than at the start. */
    private void keepUp(ChildProcess mirror, ObjectNode json) throws IOException, InterruptedException {
        long start = System.nanoTime();
        long deadline = start + context.scale().time(WRITING).toNanos();
        var ids = new AtomicLong();
        List<Background<Long>> writers = Stream.generate(() -> new Background<>(() -> write(ids, deadline)))
                .limit(WRITERS)
                .toList();
        List<Double> lags = new ArrayList<>();
        try (Admin admin = Admin.connect(servers.cluster.follower().address())) {
            while (System.nanoTime() - deadline < 0) {
                Thread.sleep(LAG_POLL_MS);
                lags.add((double) admin.mirror().worstLagMs());
            }
        }
        long commits = 0;
        for (Background<Long> writer : writers) {
            commits += writer.get();
        }
        json.put("commits_per_second", Math.round(commits / secondsSince(start)));
        long ended = System.nanoTime();
        servers.awaitCaughtUp(mirror);
        int quarter = Math.max(1, lags.size() / 4);
        json.put("caught_up_after_ms", Math.round(1000 * secondsSince(ended)))
                .put("lag_ms_first_quarter", Statistics.median(lags.subList(0, quarter)))
                .put("lag_ms_last_quarter", Statistics.median(lags.subList(lags.size() - quarter, lags.size())))
                .put("lag_ms_max", Collections.max(lags));
    }

    /** Commits one new row at a time: an object, or an edge with its inverse. Returns how many. */
    private long write(AtomicLong ids, long deadline) throws SQLException {
        long commits = 0;
        try (Connection connection = servers.source.connect(MysqlServer.DATABASE, "useServerPrepStmts=true");
                PreparedStatement user =
                        connection.prepareStatement("INSERT INTO users VALUES (?, 'someone', ?, NOW(3))");
                PreparedStatement follow = connection.prepareStatement("INSERT INTO follows VALUES (?, ?, NOW(3))")) {
            while (System.nanoTime() - deadline < 0) {
                long n = ids.getAndIncrement();
                PreparedStatement insert = n % 2 == 0 ? user : follow;
                insert.setLong(1, n);
                insert.setLong(2, n * 7919 % 100_000);
                insert.executeUpdate();
                commits++;
            }
        }
        return commits;
    }

    /** From a commit's acknowledgement until a cached read has it, and until a latest read does. */
    private void timeCommits(ObjectNode json) throws SQLException, InterruptedException {
        List<Double> shown = new ArrayList<>();
        List<Double> latest = new ArrayList<>();
        var pauses = new SplittableRandom(ScenarioContext.SEED);
        try (Tao tao = servers.cluster.connect();
                Connection connection = servers.source.connect(MysqlServer.DATABASE, "useServerPrepStmts=true");
                PreparedStatement update = connection.prepareStatement("UPDATE users SET karma = ? WHERE id = 0")) {
            for (int karma = 1; karma <= context.scale().size(COMMITS_TIMED, 20); karma++) {
                boolean asksForLatest = karma % 5 == 0;
                Thread.sleep(pauses.nextInt(IDLE_MS_MAX));
                update.setInt(1, karma);
                update.executeUpdate();
                long start = System.nanoTime();
                ReadOp<Optional<TaoObject>> read = Op.objGet("live", 0);
                while (tao.call(asksForLatest ? read.latest() : read)
                                .orElseThrow()
                                .fields()
                                .getLong("karma")
                        != karma) {
                    if (asksForLatest || secondsSince(start) > 10) {
                        throw new WrongReply("a read lacks a commit to its table");
                    }
                    Thread.sleep(1);
                }
                (asksForLatest ? latest : shown).add(1000 * secondsSince(start));
            }
        }
        json.put("shown_ms_p50", Results.round(Statistics.median(shown)))
                .put("shown_ms_p99", Results.round(Statistics.p99(shown)))
                .put("latest_ms_p50", Results.round(Statistics.median(latest)))
                .put("latest_ms_p99", Results.round(Statistics.p99(latest)));
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
