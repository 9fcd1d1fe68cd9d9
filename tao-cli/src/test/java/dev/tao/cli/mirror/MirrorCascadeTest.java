package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.testing.Heavy;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Cascades and definitions that come at awkward moments. */
@Heavy
class MirrorCascadeTest {
    private static final String COMMENTS = "  comment: {table: comments, fields: {story_id: {type: id, ref: story}}}\n";
    private static final String STORIES =
            "objects:\n  story: {table: stories}\n  vote: {table: votes, fields: {comment_id: {type: id, ref: story}}}\n";
    private static final String LISTS = "lists:\n  comments: {of: comment, per: story_id}\n";
    private static final String VOTES = "  votes: {of: vote, per: comment_id}\n";

    private static final String[] TABLES = {
        "CREATE TABLE stories (id INT PRIMARY KEY)",
        "CREATE TABLE comments (id INT PRIMARY KEY, story_id INT, CONSTRAINT fk FOREIGN KEY (story_id) REFERENCES stories (id) ON DELETE CASCADE)",
        "CREATE TABLE votes (id INT PRIMARY KEY, comment_id INT, FOREIGN KEY (comment_id) REFERENCES comments (id) ON DELETE CASCADE)",
        "INSERT INTO stories VALUES (1), (2)",
        IntStream.rangeClosed(1, 40)
                .mapToObj(id -> "(" + id + ", " + (id == 40 ? 2 : 1) + ")")
                .collect(Collectors.joining(",", "INSERT INTO comments VALUES ", "")),
        "INSERT INTO votes VALUES (7, 40)"
    };

    @Test
    void aDeleteReachesBeyondChildrenThatAreNotCopiedYet() throws SQLException {
        try (var rig = new MirrorRig(STORIES + "lists:\n" + VOTES, TABLES)) {
            rig.startMirror(20);
            assertThat(rig.object("vote", 7)).isEqualTo("{comment_id=40}");
            alter(rig, STORIES + COMMENTS + LISTS + VOTES);
            awaitCopyBegun(rig);
            rig.sql("DELETE FROM stories WHERE id = 2");
            assertThat(rig.object("vote", 7)).isEqualTo("none");
        }
    }

    @Test
    void aRowThatTheLogGaveBeforeItsFirstCopyGoesWithItsParent() throws SQLException {
        try (var rig = new MirrorRig(STORIES + COMMENTS + LISTS + VOTES, TABLES)) {
            rig.startMirror(20);
            awaitCopyBegun(rig);
            rig.sql("INSERT INTO votes VALUES (8, 40)");
            await().pollInterval(Duration.ofMillis(20))
                    .until(() -> rig.destination.call(new ClientCall.ReadLog(8 % 5, 0, 1000)).entries().stream()
                            .flatMap(entry -> entry.rowChanges().stream())
                            .anyMatch(change -> change.key().id() == 8
                                    && change.key().type()
                                            == rig.destination
                                                    .schema()
                                                    .objectType("vote")
                                                    .number()));
            rig.sql("DELETE FROM stories WHERE id = 2");
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            rig.destination.latestMark().progress().copies().isEmpty());
            assertThat(rig.object("vote", 8)).isEqualTo("none");
        }
    }

    @Test
    void aRowThatIsDeletedBeforeItsCopyReachesItGoes() throws SQLException {
        try (var rig = new MirrorRig(STORIES + "  comment: {table: comments}\n", TABLES)) {
            rig.startMirror();
            assertThat(rig.object("comment", 40)).isEqualTo("{}");
            rig.stopMirrors();
            alter(rig, STORIES + COMMENTS + LISTS + VOTES);
            await().until(() -> rig.destination.latestSchema().filling().isEmpty());
            rig.startMirror(20);
            awaitCopyBegun(rig);
            rig.sql("DELETE FROM stories WHERE id = 2");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> rig.object("comment", 40).equals("none")
                            && rig.object("vote", 7).equals("none"));
        }
    }

    @Test
    void aCopyThatACascadeNeedsIsStoredBeforeTheWayToItIsDeleted() throws SQLException {
        try (var rig = new MirrorRig(STORIES + COMMENTS + LISTS, TABLES)) {
            rig.startMirror();
            assertThat(rig.object("vote", 7)).isEqualTo("{comment_id=40}");
            rig.sql("DELETE FROM stories WHERE id = 2");
            assertThat(rig.object("vote", 7)).isEqualTo("none");

            // Comment 40 is on the marks' shard, so one log orders the two.
            List<Change.OfRow> log;
            try (OpenedStores stores =
                    JdbcDatabases.open(rig.cluster.databases().urls())) {
                log = stores.catalog().readLog(0, 0).join().entries().stream()
                        .flatMap(entry -> entry.rowChanges().stream())
                        .toList();
            }
            Schema schema = rig.destination.schema();
            var comment = new ObjectKey(40, schema.objectType("comment").number());
            assertThat(log)
                    .anyMatch(change ->
                            change.key().equals(comment) && change.row().deleted());
            assertThat(log.stream()
                            .takeWhile(change -> !(change.key().equals(comment)
                                    && change.row().deleted()))
                            .filter(change -> change.key().equals(Mark.KEY))
                            .map(change -> Mark.read(new ByteReader(change.row().data())))
                            .reduce((earlier, later) -> later)
                            .orElseThrow()
                            .progress()
                            .copyOf(schema.objectType("vote")))
                    .isPresent();
        }
    }

    @Test
    void aKeyThatIsDroppedOrALayoutThatIsNotLoggedLosesNothing() throws SQLException {
        try (var rig = new MirrorRig(STORIES + COMMENTS + LISTS + VOTES, TABLES)) {
            rig.startMirror();
            assertThat(rig.object("comment", 40)).isEqualTo("{story_id=2}");
            // The lock holds the mirror in one round, so that the next has both statements.
            rig.sql("LOCK TABLES stories WRITE, comments WRITE, votes WRITE", "INSERT INTO stories VALUES (3)");
            await().until(() -> rig.source.count(
                            "information_schema.processlist WHERE state LIKE '%metadata lock%' AND db = DATABASE()")
                    > 0);
            rig.sql("DELETE FROM stories WHERE id = 2", "ALTER TABLE comments DROP FOREIGN KEY fk", "UNLOCK TABLES");
            assertThat(List.of(rig.object("comment", 40), rig.object("vote", 7)))
                    .containsOnly("none");

            rig.sql(
                    "SET sql_log_bin = 0",
                    "ALTER TABLE stories ADD note INT FIRST",
                    "SET sql_log_bin = 1",
                    "INSERT INTO stories (id) VALUES (4)");
            assertThat(rig.object("story", 4)).isEqualTo("{}");
            rig.sql(
                    (rig.source.isMariaDb() ? "SET STATEMENT lock_wait_timeout = 5 FOR " : "")
                            + "ALTER TABLE stories MODIFY note INT AFTER id",
                    "INSERT INTO stories (id) VALUES (5)");
            assertThat(rig.object("story", 5)).isEqualTo("{}");
            rig.assertVerified();
        }
    }

    @Test
    void whatTheLogNeverHadIsMendedByRecover() throws SQLException {
        try (var rig = new MirrorRig(STORIES, TABLES)) {
            rig.startMirror();
            assertThat(rig.object("story", 1)).isEqualTo("{}");
            rig.sql(
                    "SET sql_log_bin = 0",
                    "DELETE FROM votes",
                    "INSERT INTO stories VALUES (9)",
                    "SET sql_log_bin = 1");
            assertThat(rig.run("mirror", "--verify").out())
                    .contains("story 9 is missing from tao", "vote 7 is in tao, but not in its table");
            assertThat(rig.run("recover").exit()).isZero();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> rig.object("vote", 7).equals("none")
                            && rig.object("story", 9).equals("{}"));
        }
    }

    private static void alter(MirrorRig rig, String schema) {
        try (Admin admin = Admin.connect(rig.cluster.address())) {
            admin.alter(admin.schema().version(), SchemaFile.parse(schema));
        }
    }

    private static void awaitCopyBegun(MirrorRig rig) {
        Type comment = rig.destination.latestSchema().objectType("comment");
        await().pollInterval(Duration.ofMillis(20))
                .until(() -> rig.destination
                        .latestMark()
                        .progress()
                        .copyOf(comment)
                        .filter(copy -> copy.rows() > 0)
                        .isPresent());
    }
}
