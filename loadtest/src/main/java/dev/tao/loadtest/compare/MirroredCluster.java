package dev.tao.loadtest.compare;

import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.mirror.MirrorStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An application's database and a cluster on a server of its own, for the scenarios of {@code tao mirror}. They measure elapsed time, so nothing is pinned. */
final class MirroredCluster implements AutoCloseable {
    static final List<String> SMALL_HEAP = List.of("-Xmx256m");
    private static final int LIST_EDGES = 20;

    private static final int SLICE_ROWS = 1_000_000;
    private static final long POLL_MS = 20;

    final MysqlServer source;
    final TaoCluster cluster;
    private final ScenarioContext context;

    MirroredCluster(ScenarioContext context, NodeFlags nodes) throws IOException, SQLException, InterruptedException {
        this.context = context;
        context.environment().unpin();
        this.source = MysqlServer.start(
                context.environment(),
                "source",
                Stream.concat(
                                MysqlServer.replicating(1).stream(),
                                Stream.of(
                                        "--innodb-buffer-pool-size=2G",
                                        "--innodb-log-file-size=1G",
                                        "--default-time-zone=+00:00",
                                        "--loose-gtid-mode=ON",
                                        "--loose-enforce-gtid-consistency=ON"))
                        .toList());
        this.cluster = new TaoCluster(context.environment(), context.mainClass(), TaoCluster.Sizing.ALL_CORES);
        cluster.start(nodes);
        source.execute(
                "CREATE TABLE users (id BIGINT PRIMARY KEY, name VARCHAR(40), karma INT, created DATETIME(3))",
                "CREATE TABLE follows (id1 BIGINT, id2 BIGINT, created DATETIME(3), PRIMARY KEY (id1, id2))",
                "CREATE TABLE digits (n INT PRIMARY KEY)",
                IntStream.range(0, 1000)
                        .mapToObj(n -> "(" + n + ")")
                        .collect(Collectors.joining(",", "INSERT INTO digits VALUES ", "")));
    }

    static String usersAs(String type, boolean isMirrored) {
        return "  %s: {%sfields: {name: string, karma: int, created: time}}\n"
                .formatted(type, isMirrored ? "table: users, " : "");
    }

    static String followsAs(String type, boolean isMirrored) {
        return "  %s: {from: user, to: user, inverse: %s_by%s}\n"
                .formatted(type, type, isMirrored ? ", table: {name: follows, id1: id1, id2: id2, time: created}" : "");
    }

    /** Fills users with the ids from 0, each of whose karma is its id. */
    void addUsers(int rows) throws SQLException {
        insert(rows, "users SELECT n, CONCAT('user number ', n), n, '2024-01-01' + INTERVAL n SECOND");
    }

    /** Fills follows with lists of {@link #LIST_EDGES}, whose targets are scattered. */
    void addFollows(int rows) throws SQLException {
        insert(
                rows,
                "follows SELECT n DIV %d, n * 7919 %% %d, '2024-01-01' + INTERVAL n SECOND"
                        .formatted(LIST_EDGES, Math.max(rows / LIST_EDGES, 7920)));
    }

    /** Changes the schema to these types, beside one named user. */
    void apply(CharSequence objects, CharSequence associations) throws IOException, InterruptedException {
        Path file = Files.writeString(
                context.environment().folder().resolve("mirror.yaml"),
                "objects:\n  user: {fields: {name: string}}\n" + objects + "associations:\n" + associations);
        cluster.startReading(source, List.of(), "schema", "apply", file.toString())
                .awaitSuccess();
    }

    ChildProcess startMirror() throws IOException {
        return cluster.startReading(source, SMALL_HEAP, "mirror");
    }

    /** Waits until every type is copied, and has all that was committed before the call. */
    void awaitCaughtUp(ChildProcess mirror) throws IOException, InterruptedException {
        long beganNanos = System.nanoTime();
        try (Admin admin = Admin.connect(cluster.follower().address())) {
            while (true) {
                long waitedMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
                MirrorStatus status = admin.mirror();
                if (status.types().stream()
                        .allMatch(type -> type.isReadable() && !type.isCopying() && type.lagMs() < waitedMs)) {
                    return;
                }
                if (!mirror.isAlive()) {
                    throw new IOException("the mirror has ended; its last output was:\n" + mirror.lastOutput());
                }
                Thread.sleep(POLL_MS);
            }
        }
    }

    /** Fails unless every row equals its table's. */
    void verify() throws IOException, InterruptedException {
        cluster.startReading(source, SMALL_HEAP, "mirror", "--verify").awaitSuccess();
    }

    @Override
    public void close() {
        cluster.close();
        source.close();
    }

    private void insert(int rows, String select) throws SQLException {
        for (int first = 0; first < rows; first += SLICE_ROWS) {
            source.execute(
                    "SET sql_log_bin = 0",
                    "INSERT INTO %s FROM (SELECT %d + a.n * 1000 + b.n AS n FROM digits a, digits b) numbers WHERE n < %d ORDER BY n"
                            .formatted(select, first, rows));
        }
    }
}
