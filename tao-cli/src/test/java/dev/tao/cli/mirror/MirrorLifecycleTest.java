package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.testing.Heavy;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.LogLines;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mirrors that start, stop and take over, and schemas that change under them. */
@Heavy
class MirrorLifecycleTest {
    private static final String SCHEMA = """
            objects:
              user:
                table: users
                fields: {name: {type: string, unique: true}}
              note: {fields: {text: string}}
            """;

    private static final String FOLLOWS = """
            associations:
              follows: {from: user, to: user, inverse: followed_by, table: {name: follows, id1: a, id2: b}}
            """;

    @TempDir
    Path folder;

    private MirrorRig rig;

    @BeforeEach
    void start() throws SQLException {
        rig = new MirrorRig(
                SCHEMA,
                "CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(20), age INT)",
                "CREATE TABLE follows (a INT, b INT, PRIMARY KEY (a, b))",
                "INSERT INTO users VALUES (1, 'Ada', 36), (2, 'Bob', 40)",
                "INSERT INTO follows VALUES (1, 2)");
    }

    @AfterEach
    void stop() throws SQLException {
        rig.close();
    }

    @Test
    void aStoppedMirrorDoesNotLookLikeAnIdleTable() {
        assertRefused(Op.objGet("user", 1).deadline(Duration.ofMillis(300)), ErrorCode.UNAVAILABLE);
        rig.startMirror();
        assertThat(rig.object("user", 1)).isEqualTo("{name=Ada}");
        await().until(() -> stalenessOf(rig.cluster.tao(), Op.objGet("user", 1)) == 0);

        rig.stopMirrors();
        long stoppedNanos = System.nanoTime();
        rig.sql("UPDATE users SET name = 'Eve' WHERE id = 1");
        Tao newcomer = rig.cluster.connect(rig.cluster.addFollower());
        assertRefused(Op.objGet("user", 1).latest(), ErrorCode.TOO_STALE);
        long stoppedMs = (System.nanoTime() - stoppedNanos) / 1_000_000;
        for (Tao tao : List.of(rig.cluster.tao(), newcomer)) {
            Stream.of(Op.objGet("user", 1), Op.objGet("user", 1), Op.objGet(1), Op.objFind("user", "name", "Ada"))
                    .forEach(read -> assertThat(stalenessOf(tao, read)).isGreaterThanOrEqualTo(stoppedMs));
        }
        assertThat(rig.object("note", 1)).isEqualTo("none");
        assertThat(rig.run("status").out()).contains("Problem: no mirror is running");
        assertThat(rig.run("status", "--json").out()).contains("\"running\" : false");

        try (var log = new LogLines(Mirror.class)) {
            rig.startMirror();
            assertThat(rig.object("user", 1)).isEqualTo("{name=Eve}");
            assertThat(log.containing("cop")).isEmpty();
        }
    }

    @Test
    void resumesWhereAServersTaggedTransactionsCameBeforeItsUntaggedOnes() {
        assumeFalse(rig.source.isMariaDb(), "only MySQL has tagged GTIDs");
        UUID server = UUID.randomUUID();
        rig.startMirror();
        assertThat(rig.object("user", 1)).isEqualTo("{name=Ada}");
        commitAs(server + ":batch:1", "INSERT INTO users VALUES (3, 'Cy', 20)");
        commitAs(server + ":1", "INSERT INTO users VALUES (4, 'Di', 20)");
        commitAs(server + ":2", "INSERT INTO users VALUES (5, 'Ed', 20)");
        assertThat(rig.object("user", 5)).isEqualTo("{name=Ed}");
        await().until(() -> Checkpoint.in(rig.destination.latestMark().progress())
                .filter(checkpoint -> checkpoint.place().contains(":1-2"))
                .isPresent());
        rig.stopMirrors();

        commitAs(server + ":batch:2", "UPDATE users SET name = 'Eve' WHERE id = 1");
        try (var log = new LogLines(Mirror.class)) {
            rig.startMirror();
            assertThat(rig.object("user", 1)).isEqualTo("{name=Eve}");
            assertThat(log.containing("cop")).isEmpty();
        }
    }

    @Test
    void aSecondMirrorStandsByAndADeposedOneWritesNothing() {
        Mirror first = rig.startMirror();
        assertThat(rig.object("user", 1)).isEqualTo("{name=Ada}");
        long generation = rig.destination.latestMark().generation();
        try (var log = new LogLines(Mirror.class)) {
            rig.startMirror();
            await().until(() -> !log.containing("standing by").isEmpty());
        }
        assertThat(rig.destination.latestMark().generation()).isEqualTo(generation);

        first.close();
        rig.sql("DELETE FROM users WHERE id = 2");
        assertThat(rig.object("user", 2)).isEqualTo("none");

        long floor = rig.destination.highestStamp();
        long present = rig.destination.latestMark().generation();
        assertThat(deleteAda(generation, floor)).as("of the deposed mirror").isEqualTo(Outcome.DEPOSED);
        assertThat(deleteAda(present, 1)).as("a late copy").isEqualTo(Outcome.DEPOSED);
        assertThat(rig.object("user", 1)).isEqualTo("{name=Ada}");
        assertThat(deleteAda(present, floor)).isEqualTo(Outcome.REPLACED);
        assertThat(rig.run("mirror", "--verify").out()).contains("user 1 is missing from tao");
    }

    @Test
    void aPurgedLogAndAChangedLayoutAreMadeUpFor() {
        rig.startMirror();
        assertThat(rig.object("user", 2)).isEqualTo("{name=Bob}");
        rig.stopMirrors();
        rig.sql("INSERT INTO users VALUES (3, 'Cy', 1)", "ALTER TABLE users MODIFY age INT FIRST");
        rig.startMirror();
        assertThat(rig.object("user", 3)).isEqualTo("{name=Cy}");

        rig.stopMirrors();
        rig.sql("DELETE FROM users WHERE id = 2");
        rig.source.purgeLog();
        rig.startMirror();
        assertThat(rig.object("user", 2)).isEqualTo("none");
        rig.assertVerified();
    }

    @Test
    void aCascadeIsFollowedThroughRowsThatAreNotCopiedYet() throws SQLException {
        rig.close();
        rig = new MirrorRig(
                """
                objects:
                  user: {}
                  post: {table: posts, fields: {author: {type: id, ref: user}}}
                associations:
                  liked_by: {from: post, to: user, table: {name: likes, id1: post, id2: fan}}
                lists:
                  posted: {of: post, per: author}
                """,
                "CREATE TABLE users (id INT PRIMARY KEY)",
                "CREATE TABLE posts (id INT PRIMARY KEY, author INT, FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE)",
                "CREATE TABLE likes (post INT, fan INT, PRIMARY KEY (post, fan), FOREIGN KEY (post) REFERENCES posts (id) ON DELETE CASCADE)",
                "INSERT INTO users VALUES (1), (2)",
                IntStream.range(0, 1000)
                        .mapToObj(id -> "(" + id + ", 1)")
                        .collect(Collectors.joining(",", "INSERT INTO posts VALUES ", ", (1000, 2)")),
                "ANALYZE TABLE posts");
        rig.startMirror(100);
        await().until(() ->
                Checkpoint.in(rig.destination.latestMark().progress()).isPresent());
        rig.sql("INSERT INTO likes VALUES (1000, 1)");
        var like =
                new EdgeKey(1000, rig.destination.schema().assocType("liked_by").number(), 1);
        await().untilAsserted(() -> rig.destination.lookUp(
                List.of(like), (key, stored) -> assertThat(stored).isNotNull()));
        rig.stopMirrors();

        rig.sql("DELETE FROM users WHERE id = 2");
        rig.startMirror();
        assertThat(rig.list(1000, "liked_by")).isEmpty();
        rig.assertVerified();
    }

    @Test
    void tablesAndFieldsAreAddedAndADroppedColumnStopsOnlyItsType() throws IOException {
        rig.startMirror();
        assertThat(rig.object("user", 1)).isEqualTo("{name=Ada}");
        Cli added = rig.apply(folder, SCHEMA.replace("true}", "true}, age: int") + FOLLOWS);
        assertThat(added.exit()).as(added.err()).isZero();
        assertThat(rig.cluster.tao().call(Op.objGet("user", 1)).orElseThrow().fields())
                .hasToString("{name=Ada, age=36}");
        assertThat(rig.cluster.tao().call(Op.assocCount(2, "followed_by"))).isEqualTo(1);

        rig.sql(
                "ALTER TABLE users DROP COLUMN age",
                "UPDATE users SET name = 'Eve' WHERE id = 1",
                "INSERT INTO follows VALUES (3, 2)");
        assertThat(rig.list(2, "followed_by")).containsExactly(3L, 1L);
        assertThat(rig.run("status").out())
                .contains("Problem: user cannot be mirrored: the table \"users\" has no column \"age\"");

        assertThat(rig.apply(folder, SCHEMA + FOLLOWS).exit()).isZero();
        assertThat(rig.object("user", 1)).isEqualTo("{name=Eve}");
        rig.assertVerified();
    }

    @Test
    void aCutOverLosesNoCommit() throws IOException {
        String cutOver = SCHEMA.replace("    table: users\n", "");
        assertThat(rig.apply(folder, cutOver).err())
                .contains("nothing was changed", "the copy of user has not finished", "--without-mirror");

        rig.startMirror();
        assertThat(rig.apply(folder, SCHEMA + FOLLOWS).exit()).isZero();
        assertThat(rig.object("user", 1)).isEqualTo("{name=Ada}");
        rig.sql(IntStream.range(10, 2000)
                .mapToObj(id -> "(" + id + ", 'u" + id + "')")
                .collect(Collectors.joining(",", "INSERT INTO users (id, name) VALUES ", "")));
        Cli applied = rig.apply(folder, cutOver + FOLLOWS);
        assertThat(applied.exit()).as(applied.err()).isZero();
        assertThat(applied.out()).contains("~ user: is cut over");

        rig.sql("DELETE FROM users", "DELETE FROM follows");
        assertThat(rig.list(1, "follows")).isEmpty();
        assertThat(rig.find("user", "name", "u1999")).isEqualTo(1999);
        assertRefused(Op.objPut("user", 5, Fields.of("name", "Ada")), ErrorCode.NOT_UNIQUE);
        rig.cluster.tao().objPut("user", 1, Fields.of("name", "Eve"));
        rig.cluster.tao().objPut("user", 5, Fields.of("name", "Ada"));
        rig.assertVerified();
    }

    @Test
    void namesEverySettingGrantAndTableToChange() throws IOException {
        rig.sql(
                "CREATE USER IF NOT EXISTS plain@'127.0.0.1' IDENTIFIED BY 'plain'",
                "GRANT SELECT ON " + rig.source.name() + ".* TO plain@'127.0.0.1'",
                "ALTER TABLE users DROP PRIMARY KEY",
                "SET GLOBAL binlog_format = MIXED");
        Cli refused;
        try {
            refused = rig.run("mirror", "--jdbc", rig.source.urlOf("plain"));
        } finally {
            rig.sql("SET GLOBAL binlog_format = ROW");
        }
        assertThat(refused.exit()).isEqualTo(1);
        assertThat(refused.err())
                .contains(
                        "binlog_format is MIXED, and must be ROW",
                        "GRANT REPLICATION CLIENT ON *.* TO 'plain'@'127.0.0.1'",
                        "GRANT REPLICATION SLAVE ON",
                        "the primary key of \"users\" must be one integer column");
    }

    private void commitAs(String gtid, String statement) {
        rig.sql("SET gtid_next = '" + gtid + "'", statement, "SET gtid_next = 'AUTOMATIC'");
    }

    private Outcome deleteAda(long generation, long floor) {
        var row = new KeyedRow(
                new ObjectKey(1, rig.destination.schema().objectType("user").number()), Row.ABSENT);
        return rig.destination
                .call(new ClientCall.Apply(
                        new WriteRequest(null, new MirrorWrite.Rows(1, generation, floor, 1, List.of(row)))))
                .outcome();
    }

    private static long stalenessOf(Tao tao, Op<?> read) {
        return tao.submit(read).join().staleMs();
    }

    private void assertRefused(Op<?> op, ErrorCode code) {
        assertThatThrownBy(() -> rig.cluster.tao().call(op))
                .isInstanceOfSatisfying(
                        TaoException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }
}
