package dev.tao.node.harness;

import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A story that runs on each engine, and starts with empty databases, a leader, a follower and a client of the follower.
 * There are four shards: even ids live in the first database and odd ids in the second. On MySQL each node also has
 * two loops, which divide the ids in the same way.
 */
@ParameterizedClass
@MethodSource("dev.tao.node.harness.SqlStory#engines")
public abstract class SqlStory extends Story<SqlCluster> {
    protected static final int SHARDS = 4;

    /** Long enough for every node to poll the databases a few times. */
    protected static final Duration A_WHILE = Duration.ofSeconds(2);

    @Parameter
    protected Engine engine;

    protected SqlTables tables;
    protected VirtualNode leader;
    protected VirtualNode follower;

    /** All the stories in a JVM share each engine's databases, since creating them costs more than most stories. */
    @RegisterExtension
    final BeforeEachCallback findTables = context -> tables = context.getStore(
                    ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.create(SqlStory.class))
            .getOrComputeIfAbsent(
                    List.of(engine, schemaFile()),
                    first -> new SqlTables(engine, schemaFile(), SHARDS),
                    SqlTables.class);

    /** Returns both, unless {@code -Dtao.story.engine} names one. */
    static List<Engine> engines() {
        String only = System.getProperty("tao.story.engine");
        return only == null ? List.of(Engine.values()) : List.of(Engine.valueOf(only));
    }

    protected String schemaFile() {
        return SCHEMA;
    }

    @BeforeEach
    void startEmpty() {
        startEmptyOn(tables.databases);
    }

    protected final void startEmptyOn(Databases opened) {
        tables.empty.restore();
        cluster = new SqlCluster(opened);
        cluster.useLoops(() -> engine == Engine.MYSQL ? 2 : 1);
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

    /** Sends a write straight to the leader, as another node would, and waits for its result. */
    protected final WriteResult sendToLeader(WriteRequest request) {
        return cluster.await(leader.send(new PeerCall.Commit(request)));
    }

    protected final WriteResult sendToLeader(Write write) {
        return sendToLeader(new WriteRequest(null, write));
    }

    /** Returns the writes of a class that the leader has tried to commit. */
    protected final List<WriteRequest> writesSeen(Class<? extends Write> kind) {
        return leader.commits.seen().stream()
                .flatMap(batch -> batch.writes().stream())
                .map(ParsedWrite::request)
                .filter(request -> kind.isInstance(request.change()))
                .toList();
    }

    protected final Backup backUp() {
        return new Backup(tables.connections);
    }

    protected final long rowsIn(String table) {
        String count = "SELECT COUNT(*) FROM " + table;
        return tables.queryLong(0, count) + tables.queryLong(1, count);
    }
}
