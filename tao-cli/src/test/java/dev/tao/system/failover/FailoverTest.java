package dev.tao.system.failover;

import static dev.tao.system.failover.ProcessCluster.Member.EAST_1;
import static dev.tao.system.failover.ProcessCluster.Member.EAST_2;
import static dev.tao.system.failover.ProcessCluster.Member.LEADER_1;
import static dev.tao.system.failover.ProcessCluster.Member.LEADER_2;
import static dev.tao.system.failover.ProcessCluster.Member.WEST;
import static dev.tao.system.failover.Setting.PATIENCE;
import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.connect;
import static dev.tao.system.failover.Setting.eventually;
import static dev.tao.system.failover.Setting.value;
import static dev.tao.system.failover.Setting.valued;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.system.failover.ProcessCluster.Member;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.Detour;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One cluster of processes meets each fault under traffic, and is healed. A test only makes its fault;
 * {@link #assertEveryPromiseWasKept} judges them all. The times are printed, never asserted.
 */
@Timeout(value = 6, unit = TimeUnit.MINUTES)
@Slow
@Light
class FailoverTest {
    private static final int VISIBILITY_SAMPLES = Integer.getInteger("tao.visibility.samples", 200);
    private static final int VISIBILITY_WARM_UP = VISIBILITY_SAMPLES / 2;
    private static final long PAST_EVERY_LEASE_MS = Node.LEASE.toMillis() + 1000;

    @RegisterExtension
    static final TestWatcher LOGS_ON_FAILURE = new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext test, Throwable cause) {
            System.out.println(cluster.logs());
        }
    };

    private static ProcessCluster cluster;

    private final Map<Member, CachedReader> cachedReaders = new EnumMap<>(Member.class);
    private final Deque<AutoCloseable> extras = new ArrayDeque<>();
    private Tao auditor;
    private SteadyWriters traffic;
    private long postsBefore;
    private long pauseCountsFromNanos;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        cluster = new ProcessCluster();
        cluster.start(folder);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @BeforeEach
    void startTraffic() throws IOException {
        cluster.heal();
        auditor = connect(cluster.address(EAST_2));
        postsBefore = postsStored();
        List.of(EAST_1, EAST_2, WEST).forEach(this::watch);
        traffic = new SteadyWriters(cluster.address(EAST_1), cluster.address(WEST));
        traffic.awaitWrites();
        pauseCountsFromNanos = System.nanoTime();
    }

    @AfterEach
    void assertEveryPromiseWasKept(TestInfo test) throws Exception {
        try {
            cluster.heal();
            traffic.awaitWrites();
            traffic.finish();
            System.out.printf(
                    "%s: longest write pause %d ms, in %d writes%n",
                    test.getDisplayName(),
                    traffic.longestPause(pauseCountsFromNanos).toMillis(),
                    traffic.writes());

            traffic.assertEveryWriteAndInverseIsAt(auditor);
            assertThat(postsStored() - postsBefore).as("posts stored").isEqualTo(traffic.posts());
            cluster.awaitStatus(
                    status -> assertThat(status.databases()).allMatch(database -> database.pendingInverses() == 0));
            Cli check = Cli.run("check", "--server", cluster.address(EAST_2));
            assertThat(check.exit()).as("%s", check).isZero();
        } finally {
            traffic.close();
            auditor.close();
            extras.addAll(cachedReaders.values());
            assertAll(extras.stream().<Executable>map(extra -> extra::close));
        }
    }

    @Test
    void healthyClusterShowsAWriteOnAnotherTierUnasked() {
        List<Long> nanos = new ArrayList<>();
        try (Tao east = connect(cluster.address(EAST_1));
                Tao west = connect(cluster.address(WEST))) {
            for (int value = 0; value < VISIBILITY_WARM_UP + VISIBILITY_SAMPLES; value++) {
                long id = value % SHARDS;
                east.objPut("counter", id, valued(value));
                long replied = System.nanoTime();
                while (value(west.objGet("counter", id)) != value) {
                    assertThat(Duration.ofNanos(System.nanoTime() - replied)).isLessThan(PATIENCE);
                }
                nanos.add(System.nanoTime() - replied);
            }
        }
        List<Long> sorted = nanos.stream().skip(VISIBILITY_WARM_UP).sorted().toList();
        System.out.printf(
                "from a write's reply to its visibility on another tier: p50 %.2f ms, p99 %.2f ms%n",
                sorted.get(VISIBILITY_SAMPLES / 2) / 1e6, sorted.get(VISIBILITY_SAMPLES * 99 / 100) / 1e6);
    }

    @Test
    void killedLeaderIsReplaced() {
        cluster.node(LEADER_1).close();

        traffic.awaitWrites();
        cluster.awaitShardsOf(LEADER_2, SHARDS);
    }

    @Test
    void leaderFrozenWithRowLocksIsReplacedAndDoesNoHarmOnWaking() {
        eventually().until(() -> freezeInATransaction(LEADER_1));

        traffic.awaitWrites();
        cluster.awaitShardsOf(LEADER_2, SHARDS);
    }

    @Test
    void followerStandsInUntilALeaderReturns() {
        Member.LEADERS.forEach(leader -> cluster.node(leader).close());

        traffic.awaitWrites();
        cluster.awaitStatus(status -> assertThat(status.nodes().stream()
                        .filter(ClusterStatus.Member::standsIn)
                        .mapToInt(ClusterStatus.Member::shards)
                        .sum())
                .isEqualTo(SHARDS));
    }

    @ParameterizedTest(name = "killedFollowerIsReplaced({0})")
    @EnumSource(names = {"EAST_1", "WEST"})
    void killedFollowerIsReplacedByItsTierOrByAnother(Member follower) {
        cachedReaders.remove(follower).close();
        cluster.node(follower).close();

        traffic.awaitWrites();
    }

    @Test
    void followerCutOffFromTheLeadersStaysFresh() {
        Map<String, TcpProxy> links = new HashMap<>();
        Member.LEADERS.forEach(leader -> links.put(
                cluster.address(leader), TcpProxy.to(cluster.node(leader).port())));
        links.values().forEach(extras::push);
        Server apart = Setting.startHere(
                Node.Role.FOLLOWER,
                Detour.open(
                        cluster.outages.urls(),
                        address -> links.containsKey(address)
                                ? "127.0.0.1:" + links.get(address).port()
                                : address),
                FreshnessBound.UNLIMITED_MS);
        extras.push(apart);
        extras.push(new CachedReader(apart.address()));
        Tao unticketed = connect(apart.address());
        extras.push(unticketed);
        traffic.alsoReadAt(apart.address());
        traffic.awaitWrites();
        pauseCountsFromNanos = System.nanoTime();

        // First the links go silent, and then they break and cannot be made again.
        for (Consumer<TcpProxy> fault : List.<Consumer<TcpProxy>>of(TcpProxy::stall, TcpProxy::cut)) {
            links.values().forEach(fault);
            traffic.awaitWrites();
            for (int shard = 0; shard < SHARDS; shard++) {
                var counter = Op.objGet("counter", traffic.counterOn(shard));
                long written = value(auditor.call(counter.latest()));
                eventually().until(() -> value(unticketed.call(counter)) >= written);
            }
        }
        links.values().forEach(TcpProxy::resume);
    }

    @ParameterizedTest(name = "crashedDatabaseStopsOnlyItsShards(db{0})")
    @ValueSource(ints = {1, 2})
    void crashedDatabaseStopsOnlyItsShardsUntilItIsBack(int number) throws IOException {
        int database = number - 1;
        try {
            cluster.outages.begin(database);

            eventually()
                    .until(() -> cachedReaders.values().stream()
                            .allMatch(reader -> reader.staleMsWorst() > PAST_EVERY_LEASE_MS));
            traffic.awaitWritesOn(shard -> shard % 2 != database);
        } finally {
            cluster.outages.end(database);
        }
        pauseCountsFromNanos = System.nanoTime();

        traffic.awaitWrites();
    }

    @Test
    void rollingRestartFailsNoRequest() throws IOException {
        for (Member member : Member.values()) {
            Optional.ofNullable(cachedReaders.remove(member)).ifPresent(CachedReader::close);
            cluster.node(member).stop();
            traffic.awaitWrites();

            cluster.heal();
            if (!Member.LEADERS.contains(member)) {
                watch(member);
            }
            traffic.awaitWrites();
        }
    }

    /** Catches the leader waiting for a row of ours. False, with the leader awake, if it slipped away in time. */
    private boolean freezeInATransaction(Member leader) throws IOException, SQLException {
        int shard = cluster.awaitShardsOf(leader, 1).get(0);
        int database = shard % 2;
        try (Connection blocker = cluster.databases.connect(database);
                Statement statement = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            statement.execute("SELECT id FROM tao_objects WHERE shard = %d AND id = %d AND type = %d FOR UPDATE"
                    .formatted(shard, traffic.counterOn(shard), typeNumber("counter")));
            // InnoDB refreshes this table only after 100 ms without a reader.
            eventually()
                    .pollInterval(Duration.ofMillis(120))
                    .until(() -> cluster.databases.queryLong(
                                    database,
                                    "SELECT COUNT(*) FROM information_schema.INNODB_TRX WHERE trx_state = 'LOCK WAIT'")
                            > 0);
            cluster.node(leader).freeze();
            pauseCountsFromNanos = System.nanoTime();
            blocker.rollback();
            boolean holdsItsShard = !statement
                    .executeQuery("SELECT shard FROM tao_shards WHERE shard = " + shard + " FOR UPDATE SKIP LOCKED")
                    .next();
            if (!holdsItsShard) {
                cluster.node(leader).thaw();
            }
            return holdsItsShard;
        }
    }

    private void watch(Member follower) {
        cachedReaders.put(follower, new CachedReader(cluster.address(follower)));
    }

    private long postsStored() {
        return cluster.objectsStored(typeNumber("post"));
    }

    private int typeNumber(String type) {
        return auditor.schema().objectType(type).number();
    }
}
