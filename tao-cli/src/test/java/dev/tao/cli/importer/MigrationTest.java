package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Follows docs/dual-writes.md and then the way out in docs/migrating.md, with the page's own tables, schema and commands, while an application writes to both sides. */
@Heavy
class MigrationTest {
    private static final int USERS = 60;

    /** The application leaves this user's follows alone, so that the test can spoil them. */
    private static final int IDLE_USER = 7;

    private final String guide = readGuide();
    private final TestDatabases old = TestDatabases.create(Engine.MYSQL, 1);
    private final TestCluster cluster =
            TestCluster.start(Engine.MYSQL, blocks("yaml").get(0), 7, 16 << 20);
    private final Tao tao = cluster.tao();
    private final AtomicLong dualWrites = new AtomicLong();
    private volatile boolean cutOver;

    @AfterEach
    void stop() {
        cutOver = true;
        cluster.close();
        old.close();
    }

    @Test
    void aLiveApplicationMovesInAndLeavesAgain() throws Exception {
        List<String> steps = blocks("sh");
        assertThat(steps).hasSize(5);
        fillOldTables();
        var application = new FutureTask<>(this::writeToBoth);
        new Thread(application, "application").start();
        await().atMost(Duration.ofMinutes(1)).until(() -> dualWrites.get() > 50);

        assertThat(run(steps.get(0)))
                .allMatch(done -> done.exit() == 0)
                .last()
                .extracting(Cli::out)
                .asString()
                .doesNotContain(" 0 written", " 0 superseded");
        long before = dualWrites.get();
        assertThat(verify(steps.get(1))).allMatch(done -> done.exit() == 0);
        assertThat(dualWrites).hasValueGreaterThan(before);

        // Writes that reach only one side.
        old.execute(0, "DELETE FROM follows WHERE follower_id = 7 AND followee_id = 1");
        old.execute(0, "UPDATE follows SET created_at = '2025-01-01' WHERE follower_id = 7 AND followee_id = 2");
        tao.assocDelete(IDLE_USER, "follows", 3);
        Cli spoilt = run(steps.get(1).lines().toList().get(1)).get(0);
        assertThat(spoilt.exit()).isEqualTo(1);
        assertThat(spoilt.out())
                .contains("extra (7, follows, 1)", "different (7, follows, 2)", "missing (7, follows, 3)")
                .contains(" 1 missing, 1 different, 1 extra");
        run(steps.get(2));
        tao.assocDelete(IDLE_USER, "follows", 1);
        assertThat(verify(steps.get(1))).allMatch(done -> done.exit() == 0);

        cutOver = true;
        application.get();
        assertThat(tao.assocCount(42, "followed_by"))
                .isEqualTo(old.queryLong(0, "SELECT COUNT(*) FROM follows WHERE followee_id = 42"));
        assertThat(run(steps.get(3))).allMatch(done -> done.exit() == 0);
        assertThat(cluster.databases()
                        .queryLong(0, "SELECT COUNT(*) FROM tao_tombstones WHERE type < " + LoadTestTypes.FIRST_NUMBER))
                .isZero();

        tao.assocAdd(tao.objAdd("user", Fields.of("name", "Zoë")).id(), "follows", 42);
        old.execute(0, "TRUNCATE users");
        old.execute(0, "TRUNCATE follows");
        loadBack(run(steps.get(4)));
        assertThat(run(steps.get(1))).allMatch(done -> done.exit() == 0);
    }

    /** A row that the application happens to write during every pass is reported as changing, and a user would then verify again. */
    private List<Cli> verify(String commands) {
        List<Cli> results = run(commands);
        for (int retries = 0; retries < 3 && results.stream().anyMatch(MigrationTest::isOnlyChanging); retries++) {
            results = run(commands);
        }
        return results;
    }

    private static boolean isOnlyChanging(Cli verified) {
        return verified.out().contains(" 0 missing, 0 different, 0 extra, ")
                && verified.out().contains(" changing, ");
    }

    private void fillOldTables() throws SQLException {
        Stream.of(blocks("sql").get(0).strip().split(";")).forEach(statement -> old.execute(0, statement));
        try (Connection connection = old.connect(0)) {
            for (int id = 0; id < USERS; id++) {
                putUser(connection, id, "user " + id);
            }
        }
        old.execute(
                0,
                "INSERT INTO follows SELECT a.id, b.id, '2024-01-01' + INTERVAL a.id * b.id SECOND FROM users a, users b");
    }

    /** The pause between the two writes keeps the sides apart for most of the time, which a verification must see through. */
    private long writeToBoth() throws SQLException, InterruptedException {
        var random = new Random(1);
        try (Connection connection = old.connect(0);
                Statement statement = connection.createStatement()) {
            while (!cutOver) {
                long user = IDLE_USER + 1L + random.nextInt(USERS);
                long other = random.nextInt(USERS);
                long time = 1_750_000_000_000L + random.nextInt(1_000_000);
                Runnable second = switch (random.nextInt(4)) {
                    case 0 -> {
                        putUser(connection, user, "at " + time);
                        yield () -> tao.objPut("user", user, Fields.of("name", "at " + time));
                    }
                    case 1 -> {
                        statement.execute("DELETE FROM users WHERE id = " + user);
                        yield () -> tao.objDelete("user", user);
                    }
                    case 2 -> {
                        putFollow(connection, user, other, time);
                        yield () -> tao.assocAdd(user, "follows", other, time, Fields.NONE);
                    }
                    default -> {
                        statement.execute(
                                "DELETE FROM follows WHERE follower_id = " + user + " AND followee_id = " + other);
                        yield () -> tao.assocDelete(user, "follows", other);
                    }
                };
                Thread.sleep(5);
                second.run();
                dualWrites.incrementAndGet();
            }
        }
        return dualWrites.get();
    }

    private void loadBack(List<Cli> exports) throws IOException, SQLException {
        var json = new JsonMapper();
        try (Connection connection = old.connect(0)) {
            connection.setAutoCommit(false);
            for (String line :
                    exports.stream().flatMap(export -> export.out().lines()).toList()) {
                JsonNode row = json.readTree(line);
                if (row.has("id")) {
                    putUser(
                            connection,
                            row.get("id").asLong(),
                            row.at("/fields/name").asText());
                } else {
                    putFollow(
                            connection,
                            row.get("id1").asLong(),
                            row.get("id2").asLong(),
                            row.get("time").asLong());
                }
            }
            connection.commit();
        }
    }

    private static void putUser(Connection connection, long id, String name) throws SQLException {
        try (PreparedStatement put = connection.prepareStatement("REPLACE INTO users VALUES (?, ?)")) {
            put.setLong(1, id);
            put.setString(2, name);
            put.execute();
        }
    }

    private static void putFollow(Connection connection, long follower, long followee, long time) throws SQLException {
        try (PreparedStatement put = connection.prepareStatement("REPLACE INTO follows VALUES (?, ?, ?)")) {
            put.setLong(1, follower);
            put.setLong(2, followee);
            put.setString(
                    3,
                    LocalDateTime.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC)
                            .toString());
            put.execute();
        }
    }

    /** Runs each line as a shell would split it, up to any redirection. */
    private List<Cli> run(String block) {
        Map<String, String> environment =
                Map.of("TAO_SERVER", cluster.address(), "TAO_JDBC", old.urls().get(0), "TAO_TIME_ZONE", "UTC");
        return block.lines()
                .map(line -> Pattern.compile("'([^']*)'|\\S+")
                        .matcher(line.replaceFirst(" > .*", ""))
                        .results()
                        .skip(1)
                        .map(word -> word.group(1) == null ? word.group() : word.group(1))
                        .toArray(String[]::new))
                .map(args -> Cli.run(environment, args))
                .toList();
    }

    private List<String> blocks(String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(guide)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static String readGuide() {
        try {
            Path docs = Path.of(System.getProperty("tao.checkout"), "docs");
            String migrating = Files.readString(docs.resolve("migrating.md"));
            return Files.readString(docs.resolve("dual-writes.md"))
                    + migrating.substring(migrating.indexOf("## Leaving"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
