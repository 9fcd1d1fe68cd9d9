package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.PATIENCE;
import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.connect;
import static dev.tao.system.failover.Setting.eventually;
import static dev.tao.system.failover.Setting.startIn;
import static dev.tao.system.failover.Setting.succeed;
import static dev.tao.system.failover.Setting.value;
import static dev.tao.system.failover.Setting.valued;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.access.Access;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.Address;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.StoreContract;
import dev.tao.system.testing.Detour;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two regions 60 ms apart, with the server's own replication between them. The steps of a promotion are those of docs/scaling.md. */
@Slow
@Light
class ReplicaRegionTest {
    private static final long ONE_WAY_MS = 30;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final Map<String, TcpProxy> crossings = new ConcurrentHashMap<>();
    private MysqlServer primary;
    private MysqlServer replica;
    private Server eastLeader;
    private Server eastFollower;
    private Server westLeader;
    private Server westFollower;
    private Tao east;
    private Tao west;

    @BeforeEach
    void start() throws Exception {
        ProcessEnvironment environment =
                keep(new ProcessEnvironment(new PrintWriter(new StringWriter()), ProcessEnvironment.Purpose.CHAOS));
        primary = MysqlServer.start(environment, "primary", MysqlServer.replicating(1));
        replica = MysqlServer.start(environment, "replica", MysqlServer.replicating(2));
        TcpProxy toPrimary = crossingTo("127.0.0.1:" + primary.port());
        replica.replicate(primary, toPrimary.port());
        Setting.init(List.of(primary.url()));
        eastLeader = keep(startIn("east", Node.Role.LEADER, Databases.of(JdbcDatabases.open(List.of(primary.url())))));
        eastFollower =
                keep(startIn("east", Node.Role.FOLLOWER, Databases.of(JdbcDatabases.open(List.of(primary.url())))));
        Callable<Databases> fromTheWest = () -> Detour.of(
                Databases.of(JdbcDatabases.open(
                        List.of(primary.urlThrough(toPrimary.port())), List.of(replica.url()), null)),
                address -> "127.0.0.1:" + crossingTo(address).port());
        westLeader = keep(startIn(
                "west",
                Node.Role.LEADER,
                eventually().ignoreException(TaoException.class).until(fromTheWest, open -> true)));
        westFollower = keep(startIn("west", Node.Role.FOLLOWER, fromTheWest.call()));
        east = keep(connect(eastFollower.address()));
        west = keep(connect(westFollower.address()));
        east.objPut("landmark", 1, valued(1));
        eventually().until(() -> isFresh(1, 1));
    }

    @AfterEach
    void stop() throws Exception {
        crossings.values().forEach(TcpProxy::resume);
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        crossings.values().forEach(TcpProxy::close);
    }

    @Test
    void aRegionOfReplicasServesThroughEveryTroubleAndIsThenPromoted() throws Exception {
        bothRegionsServe();
        stoppedReplicationShowsAndWritersStillReadTheirWrites();
        missesGoToThePrimaryRegionWhileTheReplicaIsDown();
        readsGoOnAndWritesFailWhileThePrimaryRegionIsCutOff();
        promote();
    }

    private void bothRegionsServe() {
        // Times are only printed. That writes cross and misses do not is shown when the regions are cut apart.
        long write = quickestMs(id -> west.objPut("post", id, valued(id)));
        long miss = quickestMs(id -> west.objGet("landmark", 1 + id * SHARDS));
        System.out.printf("60 ms between the regions: a write takes %d ms and a miss %d ms, at best%n", write, miss);
        assertThat(succeed(westFollower, "status")).contains("replica-leader", "west/default", "east/default");
        succeed(westFollower, "check");
    }

    private void stoppedReplicationShowsAndWritersStillReadTheirWrites() throws SQLException {
        replica.execute("STOP REPLICA");
        try (Tao writer = connect(westFollower.address());
                Tao reader = connect(westFollower.address())) {
            writer.objPut("landmark", 1, valued(2));
            assertThat(value(writer.objGet("landmark", 1))).isEqualTo(2);
            east.objPut("landmark", 7, valued(7));
            assertThat(value(reader.call(Op.objGet("landmark", 7).ticket(east.ticket()))))
                    .isEqualTo(7);

            eventually()
                    .until(() -> reader.submit(Op.objGet("landmark", 1)).join().staleMs() > 0);
            assertThat(value(reader.objGet("landmark", 1))).isEqualTo(1);
            assertThat(succeed(eastFollower, "status")).contains("the replicas of region west may be");
        }
        replica.execute("START REPLICA");
        eventually().until(() -> isFresh(1, 2) && isFresh(7, 7));
    }

    private void missesGoToThePrimaryRegionWhileTheReplicaIsDown() throws IOException {
        replica.process().kill();
        east.objPut("landmark", 8, valued(8));
        assertThat(value(west.objGet("landmark", 8))).isEqualTo(8);

        replica.startAgain();
        east.objPut("landmark", 1 + 1000 * SHARDS, valued(9));
        east.objPut("landmark", 1, valued(3));
        eventually().until(() -> isFresh(1, 3));
    }

    private void readsGoOnAndWritesFailWhileThePrimaryRegionIsCutOff() {
        crossings.values().forEach(TcpProxy::stall);
        eventually().until(() -> west.submit(Op.objGet("landmark", 1)).join().staleMs() > 3000);
        Result<Optional<TaoObject>> miss =
                west.submit(Op.objGet("landmark", 1 + 1000 * SHARDS)).join();
        assertThat(value(miss.value())).isEqualTo(9);
        assertThat(miss.staleMs()).isGreaterThan(3000);
        // A client would try the other region's followers too, which no proxy stands before.
        try (RemoteTransport node = RemoteTransport.connectToAnyRole(westFollower.address(), Access.NONE)) {
            var reply = new CompletableFuture<WriteResult>();
            node.send(
                    new ClientCall.Apply(new WriteRequest(null, new Write.Delete(new ObjectKey(1, 1), Condition.NONE))),
                    node.loop().nanoTime() + PATIENCE.toNanos(),
                    Callback.completing(reply));
            StoreContract.assertFails(reply, ErrorCode.UNAVAILABLE, "the primary region cannot be reached");
        }
    }

    private void promote() throws SQLException {
        Ticket lost = east.submit(Op.objPut("landmark", 1, valued(4))).join().ticket();
        long lostId = east.objAdd("post", valued(0), 1).id();
        Stream.of(eastFollower, eastLeader).forEach(Server::discard);
        primary.close();
        crossings.values().forEach(TcpProxy::refuse);
        crossings.values().forEach(TcpProxy::resume);

        replica.execute("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
        Stream.of(westFollower, westLeader).forEach(Server::discard);
        keep(startIn("west", Node.Role.LEADER, Databases.of(JdbcDatabases.open(List.of(replica.url())))));
        Server follower =
                keep(startIn("west", Node.Role.FOLLOWER, Databases.of(JdbcDatabases.open(List.of(replica.url())))));
        succeed(follower, "recover");
        succeed(follower, "check");

        Tao tao = keep(connect(follower.address()));
        assertThat(value(tao.call(Op.objGet("landmark", 1).ticket(lost))))
                .as("as far as replication had come")
                .isEqualTo(3);
        assertThat(tao.objAdd("post", valued(0), 1).id()).isGreaterThan(lostId);
    }

    private boolean isFresh(long id, long value) {
        Result<Optional<TaoObject>> read =
                west.submit(Op.objGet("landmark", id)).join();
        return read.staleMs() == 0 && value(read.value()) == value;
    }

    private static long quickestMs(LongConsumer call) {
        return LongStream.rangeClosed(1, 25)
                .map(id -> {
                    long start = System.nanoTime();
                    call.accept(id);
                    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                })
                .min()
                .orElseThrow();
    }

    private TcpProxy crossingTo(String address) {
        return crossings.computeIfAbsent(address, first -> {
            TcpProxy proxy = TcpProxy.to(Address.parse(address, 0).port());
            proxy.delay(ONE_WAY_MS);
            return proxy;
        });
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }
}
