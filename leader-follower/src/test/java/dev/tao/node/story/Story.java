package dev.tao.node.story;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Assoc;
import dev.tao.client.Page;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.node.placement.Databases;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Gives each test, on each engine, an empty cluster with a leader and a follower. There are four shards: even ids live
 * in the first database and odd ids in the second.
 */
@ParameterizedClass
@MethodSource("dev.tao.node.story.Story#engines")
public abstract class Story {
    protected static final int SHARDS = 4;
    /** Long enough for every node to look at the databases a few times. */
    protected static final Duration A_WHILE = Duration.ofSeconds(2);

    protected static final String SCHEMA = """
            objects:
              user: {fields: {name: string, karma: int}}
              post: {fields: {name: string}}
            associations:
              friend: {from: user, to: user, inverse: friend}
              follows: {from: user, to: user, inverse: followed_by}
              likes: {from: user, to: post, inverse: liked_by, fields: {name: string}}
              viewed: {from: user, to: post}
              skimmed: {from: user, to: post, limit: 10}
            """;

    protected static TestDatabases tables;
    private static Databases databases;
    private static Backup empty;

    @Parameter
    protected Engine engine;

    protected StoryCluster cluster;
    protected StoryLeader leader;
    protected StoryFollower follower;
    /** A client of {@link #follower}. */
    protected Tao tao;

    /** Both, unless {@code -Dtao.story.engine} names one. */
    static List<Engine> engines() {
        String only = System.getProperty("tao.story.engine");
        return only == null ? List.of(Engine.values()) : List.of(Engine.valueOf(only));
    }

    @BeforeParameterizedClassInvocation
    static void createDatabases(Engine engine) {
        tables = TestDatabases.create(engine, 2);
        JdbcDatabases.init(tables.urls(), SchemaFile.parse(SCHEMA), OptionalInt.of(SHARDS));
        databases = Databases.of(JdbcDatabases.open(tables.urls()));
        empty = new Backup(tables);
    }

    @AfterParameterizedClassInvocation
    static void dropDatabases() {
        databases.close();
        tables.close();
    }

    @BeforeEach
    void startEmpty() {
        startEmptyOn(databases);
    }

    protected final void startEmptyOn(Databases opened) {
        empty.restore();
        cluster = new StoryCluster(opened);
        leader = cluster.addLeader();
        follower = cluster.addFollower();
        tao = follower.client();
    }

    /** Crashes the leader, and starts another with a cold cache. */
    protected final void restartLeader() {
        leader.crash();
        leader = cluster.addLeader();
        cluster.runFor(A_WHILE);
    }

    protected static Backup backUp() {
        return new Backup(tables);
    }

    protected static long rowsIn(String table) {
        String count = "SELECT COUNT(*) FROM " + table;
        return tables.queryLong(0, count) + tables.queryLong(1, count);
    }

    protected static Fields named(String name) {
        return Fields.of("name", name);
    }

    /** A user's name as a client with no writes of its own finds it; null if there is no such user. */
    protected static String nameAt(StoryNode node, long id) {
        return node.client().objGet("user", id).map(Story::name).orElse(null);
    }

    protected static String name(TaoObject object) {
        return object.fields().getString("name");
    }

    protected static List<Long> id2s(Page<Assoc> page) {
        return page.items().stream().map(Assoc::id2).toList();
    }

    protected static void assertFails(ErrorCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TaoException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }
}
