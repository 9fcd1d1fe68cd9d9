package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.connect;
import static dev.tao.system.failover.Setting.eventually;
import static dev.tao.system.failover.Setting.valued;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.Outages;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two leaders, and three followers in two tiers, each a process, on two MySQL servers. */
final class ProcessCluster implements AutoCloseable {
    /** Five JVMs share the machine with the test, and have no time to spare for the optimising compiler. */
    private static final List<String> JVM_OPTIONS = List.of("-XX:TieredStopAtLevel=1");

    enum Member {
        LEADER_1("leader"),
        LEADER_2("leader"),
        EAST_1("follower --tier east"),
        EAST_2("follower --tier east"),
        WEST("follower --tier west");

        static final Set<Member> LEADERS = Set.of(LEADER_1, LEADER_2);

        private final String command;

        Member(String command) {
            this.command = command;
        }
    }

    final TestDatabases databases = TestDatabases.create(Engine.MYSQL, 2);
    final Outages outages = new Outages(databases);
    private final Map<Member, NodeProcess> nodes = new EnumMap<>(Member.class);

    /** Starts it, with one landmark on each shard: an object that never changes, whose id is the shard. */
    void start(Path folder) throws IOException {
        Setting.init(databases.urls());
        for (Member member : Member.values()) {
            nodes.put(member, NodeProcess.start(folder, JVM_OPTIONS, outages.urls(), member.command.split(" ")));
        }
        heal();
        try (Tao tao = connect(address(Member.WEST))) {
            IntStream.range(0, SHARDS).forEach(shard -> tao.objPut("landmark", shard, valued(shard)));
        }
    }

    NodeProcess node(Member member) {
        return nodes.get(member);
    }

    String address(Member member) {
        return node(member).address();
    }

    /** Starts whatever is not running, and waits until it is ready and the leaders have even shares. */
    void heal() throws IOException {
        for (Member member : Member.values()) {
            if (node(member).isAlive()) {
                node(member).thaw();
            } else {
                nodes.put(member, node(member).startAgain());
            }
        }
        List<String> addresses = Stream.of(Member.values()).map(this::address).toList();
        awaitStatus(status -> {
            assertThat(status.nodes())
                    .noneMatch(ClusterStatus.Member::standsIn)
                    .extracting(ClusterStatus.Member::address)
                    .containsAll(addresses);
            assertThat(status.nodes())
                    .filteredOn(node -> node.role().equals("leader"))
                    .extracting(ClusterStatus.Member::shards)
                    .containsExactly(SHARDS / 2, SHARDS / 2);
        });
    }

    /** Waits for a status that passes the assertions, and returns it. */
    ClusterStatus awaitStatus(Consumer<ClusterStatus> assertions) {
        var passed = new AtomicReference<ClusterStatus>();
        eventually()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .ignoreException(TaoException.class)
                .untilAsserted(() -> {
                    try (Admin admin = Admin.connect(address(Member.EAST_2))) {
                        passed.set(admin.status());
                    }
                    assertions.accept(passed.get());
                });
        return passed.get();
    }

    /** Waits until a leader leads at least so many shards, and returns them. */
    List<Integer> awaitShardsOf(Member leader, int atLeast) {
        String address = address(leader);
        return shardsAt(
                address,
                awaitStatus(status -> assertThat(shardsAt(address, status)).hasSizeGreaterThanOrEqualTo(atLeast)));
    }

    long objectsStored(int type) {
        return IntStream.range(0, 2)
                .mapToLong(database ->
                        databases.queryLong(database, "SELECT COUNT(*) FROM tao_objects WHERE type = " + type))
                .sum();
    }

    String logs() {
        return nodes.entrySet().stream()
                .map(node -> node.getKey() + ":\n" + node.getValue().output())
                .collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        nodes.values().forEach(NodeProcess::close);
        databases.close();
    }

    private static List<Integer> shardsAt(String address, ClusterStatus status) {
        return status.nodes().stream()
                .filter(node -> node.address().equals(address))
                .flatMap(node -> node.leads().stream())
                .toList();
    }
}
