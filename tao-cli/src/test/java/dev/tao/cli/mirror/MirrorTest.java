package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.internal.ImportOps;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.TaoException;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.LogLines;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One mirror follows one forum's tables through each test, in which the ids differ. */
class MirrorTest {
    private static final String SCHEMA = """
            objects:
              user:
                table: users
                fields: {username: {type: string, unique: ignore_case}, name: {type: string, column: full name}}
              profile: {table: profiles, fields: {bio: string}}
              story:
                table: stories
                fields: {title: string, author: {type: id, ref: user, column: user_id}, editor: {type: id, ref: user, column: editor_id}}
              comment:
                table: comments
                fields: {story: {type: id, ref: story, column: story_id}, parent: {type: id, ref: comment, column: parent_id}}
              note: {fields: {text: string}}
            associations:
              follows:
                from: user
                to: user
                inverse: followed_by
                fields: {note: string}
                table: {name: follows, id1: account_id, id2: target_id, time: created_at, unless: deleted_at}
              friends: {from: user, to: user, inverse: friends, table: {name: friendships, id1: a, id2: b, time: since}}
              voted:
                from: user
                to: comment
                inverse: voted_by
                fields: {vote: int}
                sum: [vote]
                table: {name: votes, id1: user_id, id2: comment_id}
              pinned: {from: any, to: any, inverse: pinned_by, table: {name: pins, id1: a, id2: b}}
            lists:
              submitted: {of: story, per: author}
              edited: {of: story, per: editor}
              comments: {of: comment, per: story}
              replies: {of: comment, per: parent}
              top: {of: comment, per: story, by: voted_by.vote}
            """;

    private static MirrorRig rig;

    @BeforeAll
    static void start() throws SQLException {
        rig = new MirrorRig(
                SCHEMA,
                "CREATE TABLE users (`full name` VARCHAR(50), id INT UNSIGNED PRIMARY KEY, username VARCHAR(50) COLLATE utf8mb4_bin UNIQUE, seen INT)",
                "CREATE TABLE profiles (id INT UNSIGNED PRIMARY KEY, bio TEXT, FOREIGN KEY (id) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                """
                CREATE TABLE stories (id BIGINT PRIMARY KEY, title TEXT, user_id INT UNSIGNED, editor_id INT UNSIGNED,
                  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE,
                  FOREIGN KEY (editor_id) REFERENCES users (id) ON DELETE SET NULL)""",
                """
                CREATE TABLE comments (id BIGINT PRIMARY KEY, story_id BIGINT, parent_id BIGINT,
                  FOREIGN KEY (story_id) REFERENCES stories (id) ON DELETE CASCADE,
                  FOREIGN KEY (parent_id) REFERENCES comments (id) ON DELETE CASCADE)""",
                "CREATE TABLE follows (id INT PRIMARY KEY, account_id INT, target_id INT, created_at DATETIME(3), deleted_at DATETIME, note TEXT, KEY (target_id))",
                "CREATE TABLE friendships (a INT, b INT, since INT, KEY (a), KEY (b))",
                "CREATE TABLE pins (a INT, b INT, PRIMARY KEY (a, b))",
                """
                CREATE TABLE votes (user_id INT UNSIGNED, comment_id BIGINT, vote TINYINT, PRIMARY KEY (user_id, comment_id),
                  FOREIGN KEY (comment_id) REFERENCES comments (id) ON DELETE CASCADE)""",
                "INSERT INTO users VALUES ('Ada Lovelace', 1, 'Ada', 0), (NULL, 4000000000, 'Big', 0)",
                "INSERT INTO follows VALUES (1, 1, 2, '2024-01-31 09:30:00.123', NULL, 'old'), (2, 1, 2, '2020-01-01', NULL, 'new'), (3, 1, 3, NULL, '2021-01-01', NULL)",
                "INSERT INTO friendships VALUES (2, 1, 1700000000), (1, 2, 1600000000), (3, 3, NULL)");
        rig.startMirror();
    }

    @AfterAll
    static void stop() throws SQLException {
        try (MirrorRig closed = rig) {
            closed.assertVerified();
        }
    }

    @Test
    void copiesTheRowsThatWereThere() {
        assertThat(rig.object("user", 1)).isEqualTo("{username=Ada, name=Ada Lovelace}");
        assertThat(rig.find("user", "username", "BIG")).isEqualTo(4_000_000_000L);
        assertThat(rig.list(1, "follows")).containsExactly(2L);
        assertThat(edge(2, "followed_by", 1)).isEqualTo("1577836800000 {note=new}");
        assertThat(edge(1, "friends", 2)).isEqualTo("1700000000000 {}");
        assertThat(rig.list(3, "friends")).containsExactly(3L);
    }

    @Test
    void aLatestReadSeesEachCommit() {
        rig.sql("INSERT INTO users (id) VALUES (4000000010)");
        for (int i = 0; i < 3; i++) {
            rig.sql("UPDATE users SET `full name` = 'n" + i + "' WHERE id = 4000000010");
            assertThat(rig.object("user", 4_000_000_010L)).isEqualTo("{name=n" + i + "}");
        }
        rig.sql("DELETE FROM users WHERE id = 4000000010");
        assertThat(rig.object("user", 4_000_000_010L)).isEqualTo("none");
    }

    @Test
    void whatIsRolledBackNeverShows() {
        rig.sql(
                "BEGIN",
                "INSERT INTO users (id) VALUES (20)",
                "SAVEPOINT s",
                "INSERT INTO users (id) VALUES (21)",
                "ROLLBACK TO s",
                "INSERT INTO users (id) VALUES (22)");
        assertThat(rig.object("user", 20)).isEqualTo("none");
        rig.sql("COMMIT");
        assertThat(LongStream.of(20, 21, 22).mapToObj(id -> rig.object("user", id)))
                .containsExactly("{}", "none", "{}");
    }

    @Test
    void anXaTransactionShowsWhenItCommits() {
        rig.sql("XA START 'x', 'y'", "INSERT INTO users (id) VALUES (25)", "XA END 'x', 'y'", "XA PREPARE 'x', 'y'");
        assertThat(rig.object("user", 25)).isEqualTo("none");
        rig.sql(
                "XA COMMIT 'x', 'y'",
                "XA START 'z'",
                "INSERT INTO users (id) VALUES (26)",
                "XA END 'z'",
                "XA COMMIT 'z' ONE PHASE");
        assertThat(List.of(rig.object("user", 25), rig.object("user", 26))).containsOnly("{}");
    }

    @Test
    void anEdgeLastsWhileAnyRowOfItsPairDoes() {
        rig.sql(
                "INSERT INTO follows (id, account_id, target_id, note) VALUES (31, 30, 31, 'first'), (32, 30, 31, 'second'), (33, 30, 31, 'third'), (34, 30, NULL, '')");
        assertThat(edge(30, "follows", 31)).isEqualTo("0 {note=third}");
        rig.sql("DELETE FROM follows WHERE id = 33", "UPDATE follows SET deleted_at = NOW() WHERE id = 32");
        assertThat(edge(31, "followed_by", 30)).isEqualTo("0 {note=first}");
        rig.sql("UPDATE follows SET target_id = 32 WHERE id = 31");
        assertThat(rig.list(30, "follows")).containsExactly(32L);
        assertThat(rig.list(31, "followed_by")).isEmpty();

        rig.sql("INSERT INTO friendships VALUES (30, 31, 5), (31, 30, 4)", "DELETE FROM friendships WHERE a = 30");
        assertThat(edge(30, "friends", 31)).isEqualTo("4 {}");
        rig.sql("DELETE FROM friendships WHERE a = 31");
        assertThat(rig.list(30, "friends")).isEmpty();
    }

    @Test
    void uniqueValuesChangeHandsAndDuplicatesAreNamed() {
        rig.sql("INSERT INTO users (id, username) VALUES (40, 'one'), (41, 'two')");
        assertThat(rig.find("user", "username", "one")).isEqualTo(40);
        rig.sql(
                "BEGIN",
                "UPDATE users SET username = NULL WHERE id = 40",
                "UPDATE users SET username = 'one' WHERE id = 41",
                "UPDATE users SET username = 'two' WHERE id = 40",
                "COMMIT");
        assertThat(List.of(rig.find("user", "username", "one"), rig.find("user", "username", "two")))
                .containsExactly(41L, 40L);

        rig.sql("INSERT INTO users (id, username) VALUES (42, 'TWO')");
        assertThat(rig.find("user", "username", "two")).isEqualTo(42);
        Cli verify = rig.run("mirror", "--verify");
        assertThat(verify.exit()).isEqualTo(1);
        assertThat(verify.out()).contains("user 40 has a duplicate username: a look-up finds user 42");

        rig.sql("DELETE FROM users WHERE id IN (41, 42)");
        assertThat(List.of(rig.find("user", "username", "one"), rig.find("user", "username", "two")))
                .containsExactly(-1L, 40L);
    }

    @Test
    void cascadesAreFollowedWithNoCopy() {
        rig.sql(
                "INSERT INTO users (id) VALUES (50), (51)",
                "INSERT INTO profiles VALUES (50, 'bio')",
                "INSERT INTO stories VALUES (50, 'gone', 50, 51), (51, 'kept', 51, 50)",
                "INSERT INTO comments VALUES (50, 50, NULL), (51, 51, 50), (52, 51, NULL), (53, 51, NULL)",
                "INSERT INTO votes VALUES (51, 51, 9), (51, 52, 2), (50, 53, 1)");
        assertThat(rig.list(51, "top")).containsExactly(51L, 52L, 53L);

        try (var log = new LogLines(Mirror.class)) {
            rig.sql("DELETE FROM users WHERE id = 50");
            assertThat(rig.list(51, "top")).containsExactly(52L, 53L);
            assertThat(rig.list(51, "voted")).containsExactly(52L);
            assertThat(rig.object("profile", 50)).isEqualTo("none");
            assertThat(rig.object("story", 51)).isEqualTo("{title=kept, author=51}");

            rig.sql("REPLACE INTO comments VALUES (52, 51, NULL)");
            assertThat(rig.list(51, "voted")).isEmpty();
            assertThat(log.containing("copying")).isEmpty();
        }
    }

    @Test
    void aChangedPrimaryKeyMovesTheRowAndItsChildren() {
        rig.sql(
                "INSERT INTO users (id, username) VALUES (60, 'mover')",
                "INSERT INTO profiles VALUES (60, 'bio')",
                "INSERT INTO stories VALUES (60, 't', 60, NULL)");
        assertThat(rig.list(60, "submitted")).containsExactly(60L);
        rig.sql("UPDATE users SET id = 61 WHERE id = 60");
        assertThat(rig.find("user", "username", "mover")).isEqualTo(61);
        assertThat(rig.list(61, "submitted")).containsExactly(60L);
        assertThat(List.of(rig.object("user", 60), rig.object("profile", 60), rig.object("profile", 61)))
                .containsExactly("none", "none", "{bio=bio}");
    }

    @Test
    void aRowThatTakesTheIdOfOneThatACascadeDeletedDoesNotKeepItsChildren() {
        rig.sql(
                "INSERT INTO stories (id) VALUES (65), (66)",
                "INSERT INTO comments VALUES (65, 65, NULL), (66, 66, NULL)",
                "INSERT INTO votes VALUES (65, 65, 1)");
        assertThat(rig.list(65, "voted")).containsExactly(65L);
        rig.sql("BEGIN", "DELETE FROM stories WHERE id = 65", "UPDATE comments SET id = 65 WHERE id = 66", "COMMIT");
        assertThat(rig.list(65, "voted")).isEmpty();
    }

    @Test
    void minimalRowImagesAreFollowed() {
        rig.sql(
                "INSERT INTO users (id, username) VALUES (70, 'minimal')",
                "INSERT INTO follows (id, account_id, target_id) VALUES (70, 70, 71)");
        assertThat(rig.list(70, "follows")).containsExactly(71L);
        rig.sql(
                "SET binlog_row_image = MINIMAL",
                "UPDATE users SET `full name` = 'M' WHERE id = 70",
                "DELETE FROM follows WHERE id = 70",
                "SET binlog_row_image = FULL");
        assertThat(rig.object("user", 70)).isEqualTo("{username=minimal, name=M}");
        assertThat(rig.list(70, "follows")).isEmpty();
    }

    @Test
    void aStatementIsFollowedEvenThroughAView() {
        rig.sql(
                "CREATE VIEW people AS SELECT id FROM users",
                "SET binlog_format = STATEMENT",
                "INSERT INTO people VALUES (80)",
                "SET binlog_format = ROW");
        assertThat(rig.object("user", 80)).isEqualTo("{}");
    }

    @Test
    void aTableThatIsEmptiedOrSwappedIsCopiedAgain() {
        rig.sql("INSERT INTO pins VALUES (90, 91)");
        assertThat(rig.list(91, "pinned_by")).containsExactly(90L);
        rig.sql(
                "CREATE TABLE _new (x INT, b INT, a INT, PRIMARY KEY (b, a))",
                "INSERT INTO _new VALUES (0, 92, 90)",
                "RENAME TABLE pins TO _old, _new TO pins",
                "INSERT INTO pins VALUES (0, 93, 90)");
        assertThat(rig.list(90, "pinned")).containsExactly(93L, 92L);
        rig.sql("TRUNCATE pins");
        assertThat(rig.list(90, "pinned")).isEmpty();
    }

    @Test
    void aColumnThatIsNotMirroredComesAndGoesWithNoCopy() {
        try (var log = new LogLines(Mirror.class)) {
            for (String change : List.of("ADD COLUMN extra INT FIRST", "ADD INDEX (title(5))", "DROP COLUMN extra")) {
                rig.sql(
                        "ALTER TABLE stories " + change,
                        "REPLACE INTO stories (id, title) VALUES (100, '" + change + "')");
                assertThat(rig.object("story", 100)).isEqualTo("{title=" + change + "}");
            }
            assertThat(log.containing("copying")).isEmpty();
        }
    }

    /** The first statement has the mirror read the catalog, and the second mostly ends after it has read that of the users. */
    @Test
    void aTableThatIsAlteredWhileTheCatalogIsReadIsReadAgain() {
        int id = 105;
        for (String place : List.of("FIRST", "AFTER username", "FIRST", "AFTER username")) {
            rig.sql("ALTER TABLE pins COMMENT '" + id + "'", "ALTER TABLE users MODIFY seen INT " + place);
            assertThat(rig.object("user", id)).isEqualTo("none");
            rig.sql("INSERT INTO users (id) VALUES (" + id + ")");
            assertThat(rig.object("user", id++)).isEqualTo("{}");
        }
    }

    @Test
    void anApplicationCannotWriteAMirroredType() {
        Stream.of(
                        Op.objAdd("user", Fields.NONE),
                        Op.objPut("user", 110, Fields.NONE),
                        Op.objDelete("user", 1),
                        Op.erase("user", 1),
                        Op.assocAdd(110, "follows", 1, Fields.NONE),
                        Op.assocDelete(2, "followed_by", 1),
                        ImportOps.importObject("user", 110, Fields.NONE),
                        Op.transaction(
                                List.of(Op.objPut("note", 110, Fields.NONE), Op.objPut("user", 111, Fields.NONE))))
                .forEach(write -> assertThatThrownBy(() -> rig.cluster.tao().call(write))
                        .isInstanceOfSatisfying(
                                TaoException.class,
                                refusal -> assertThat(refusal.code())
                                        .as(write.name())
                                        .isEqualTo(ErrorCode.MIRRORED)));
        assertThat(rig.object("note", 110)).isEqualTo("none");
        assertThat(rig.run("import", "objects", "user", "--query=SELECT 110 AS id")
                        .err())
                .contains("tao: user is a mirror of the table")
                .doesNotContain("again");
    }

    @Test
    void erasingAnotherObjectLeavesMirroredEdges() {
        rig.sql("INSERT INTO pins (a, b) VALUES (120, 121)");
        assertThat(rig.list(120, "pinned")).containsExactly(121L);
        Job job = rig.cluster.tao().call(Op.erase("note", 120, SharedEdges.DELETE));
        await().until(() -> rig.cluster.tao().job(job.id()).orElseThrow().done());
        assertThat(rig.list(120, "pinned")).containsExactly(121L);
    }

    @Test
    void aValueThatDoesNotFitIsLeftOutAndReported() {
        rig.sql(
                "INSERT INTO follows (id, account_id, target_id, note) VALUES (130, 130, 131, REPEAT('x', 65535)), (131, -130, 131, '')");
        assertThat(edge(130, "follows", 131)).isEqualTo("0 {}");
        assertThat(rig.run("status").out()).containsPattern("Problem: follows \\(-?130, 131\\) is .* 1 more");
        Cli verify = rig.run("mirror", "--verify");
        assertThat(verify.exit()).isEqualTo(1);
        assertThat(verify.out())
                .contains("(130, 131) is stored without its \"note\"", "(-130, 131) is left out", "2 different");

        rig.sql("DELETE FROM follows WHERE id IN (130, 131)");
        assertThat(rig.list(130, "follows")).isEmpty();
        assertThat(rig.run("status").out()).doesNotContain("Problem: follows");
    }

    private static String edge(long id1, String type, long id2) {
        return rig.latest(Op.assocGet(id1, type, id2))
                .map(edge -> edge.time() + " " + edge.fields())
                .orElse("none");
    }
}
