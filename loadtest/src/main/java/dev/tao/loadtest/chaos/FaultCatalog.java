package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TcpProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every kind of fault. */
final class FaultCatalog {
    static final String JUMP_DATABASE_CLOCK = "jump_database_clock";
    static final String JUMP_NODE_CLOCK = "jump_node_clock";
    static final String MOVE_SHARD = "move_shard";
    static final String CHANGE_SCHEMA = "change_schema";

    /** Held by a fault that needs the other clocks to be right. */
    private static final String ALL_CLOCKS = "all clocks";

    private static final int DELAY_MS_MIN = 10;
    private static final int DELAY_MS_MAX = 400;

    /**
     * Sizes of jump: longer than a lease, a ticket's life, the retention of request ids and of logs, and any other
     * period.
     */
    private static final List<Duration> JUMPS = List.of(
            Duration.ofSeconds(20),
            Duration.ofMinutes(4),
            Duration.ofMinutes(11),
            Duration.ofHours(25),
            Duration.ofDays(365));

    private interface Clock {
        void set(long secondsAhead) throws IOException;
    }

    private FaultCatalog() {}

    static List<Fault.Kind> of(ChaosCluster cluster, RandomMoves moves, SchemaChanges schemas, StrayNodes strays) {
        // Listed twice, since a move is a hard test only when it overlaps another fault.
        var move = new Fault.Kind(MOVE_SHARD, random -> {
            int shard = random.nextInt(ChaosCluster.SHARDS);
            return new Fault("move shard " + shard, List.of(), () -> moves.order(shard), () -> {});
        });
        return List.of(
                new Fault.Kind("kill_leader", random -> kill(any(cluster.leaders(), random))),
                new Fault.Kind("kill_follower", random -> kill(any(cluster.followers(), random))),
                new Fault.Kind("kill_database", random -> kill(any(cluster.databases(), random))),
                new Fault.Kind("freeze_leader", random -> freeze(any(cluster.leaders(), random))),
                new Fault.Kind("freeze_follower", random -> freeze(any(cluster.followers(), random))),
                new Fault.Kind("freeze_database", random -> freeze(any(cluster.databases(), random))),
                new Fault.Kind("restart_node", random -> restart(any(cluster.nodes(), random))),
                new Fault.Kind("restart_database", random -> restart(any(cluster.databases(), random))),
                new Fault.Kind("lose_all_leaders", random -> loseAllLeaders(cluster, random)),
                new Fault.Kind("isolate_node", random -> isolate(cluster, random)),
                new Fault.Kind("cut_link", random -> onLink("cut", anyLink(cluster, random), TcpProxy::refuse, random)),
                new Fault.Kind("black_hole", random -> blackHole(anyLink(cluster, random), random)),
                new Fault.Kind("black_hole_one_way", random -> blackHoleOneWay(anyLink(cluster, random), random)),
                new Fault.Kind(
                        "black_hole_some_connections",
                        random -> onLink(
                                "black-hole half the connections on",
                                anyLink(cluster, random),
                                TcpProxy::stallHalf,
                                random)),
                new Fault.Kind("delay_link", random -> delay(anyLink(cluster, random), random)),
                new Fault.Kind(
                        "stall_replication", random -> blackHole(any(cluster.replicationLinks(), random), random)),
                new Fault.Kind(
                        "cut_regions",
                        random -> Fault.together(
                                "cut the west off from the primary databases",
                                cluster.linksBetweenRegions().stream()
                                        .map(link -> blackHole(link, random))
                                        .toList())),
                new Fault.Kind(
                        JUMP_DATABASE_CLOCK,
                        random -> jump(cluster, any(cluster.databasesWhoseClocksMayJump(), random), random)),
                new Fault.Kind(JUMP_NODE_CLOCK, false, random -> jump(cluster, any(cluster.nodes(), random), random)),
                new Fault.Kind(
                        "jump_client_clock", false, random -> jump("a client", cluster.clientClock()::set, random)),
                new Fault.Kind("fail_commits", random -> failCommits(any(cluster.primaries(), random))),
                new Fault.Kind("stray_node", false, random -> stray(cluster, strays, random)),
                new Fault.Kind(
                        CHANGE_SCHEMA,
                        false,
                        random -> new Fault("add or remove indexes", List.of(), schemas::order, () -> {})),
                move,
                move);
    }

    private static Fault jump(ChaosCluster cluster, SupervisedProcess process, RandomGenerator random) {
        return jump(process.name(), seconds -> cluster.clocks().set(process.name(), seconds), random);
    }

    /** It holds all the clocks, since only one at a time may be wrong. */
    private static Fault jump(String owner, Clock clock, RandomGenerator random) {
        long seconds = any(JUMPS, random).toSeconds() * (random.nextBoolean() ? 1 : -1);
        return new Fault(
                String.format(Locale.ROOT, "move the clock of %s by %+,d s", owner, seconds),
                List.of(ALL_CLOCKS),
                () -> clock.set(seconds),
                () -> clock.set(0));
    }

    private static Fault failCommits(MysqlServer server) {
        var table = new FullTable(server);
        return new Fault("fill the log table of " + server.process().name(), List.of(table), table::begin, table::end);
    }

    /**
     * The stray node outlives the fault. It starts while the primaries are healthy, since only then can a copy be told
     * from a restore.
     */
    private static Fault stray(ChaosCluster cluster, StrayNodes strays, RandomGenerator random) {
        String role = random.nextBoolean() ? "leader" : "follower";
        int copied = random.nextInt(2);
        return new Fault(
                "start a " + role + " on a copy of db" + (copied + 1),
                Stream.concat(cluster.databases().stream(), Stream.of(ALL_CLOCKS))
                        .toList(),
                () -> strays.order(role, copied),
                () -> {});
    }

    private static Fault kill(SupervisedProcess process) {
        return new Fault("kill " + process.name(), List.of(process), process::kill, process::revive);
    }

    private static Fault freeze(SupervisedProcess process) {
        return new Fault(
                "freeze " + process.name(),
                List.of(process),
                () -> process.setFrozen(true),
                () -> process.setFrozen(false));
    }

    private static Fault restart(SupervisedProcess process) {
        return new Fault("stop " + process.name() + " cleanly", List.of(process), process::terminate, process::revive);
    }

    private static Fault loseAllLeaders(ChaosCluster cluster, RandomGenerator random) {
        List<Fault> parts = cluster.leaders().stream()
                .map(leader -> any(List.of(kill(leader), freeze(leader), restart(leader)), random))
                .toList();
        return Fault.together(parts.stream().map(Fault::description).collect(Collectors.joining(" and ")), parts);
    }

    /** A leader that its followers still reach, while it has lost its databases, is deposed without knowing it. */
    private static Fault isolate(ChaosCluster cluster, RandomGenerator random) {
        SupervisedProcess node = anyNode(cluster, random);
        List<ProxyLink> links = new ArrayList<>(cluster.linksToDatabases(node));
        boolean callersToo = random.nextBoolean();
        if (callersToo) {
            links.add(cluster.linkInto(node));
        }
        return Fault.together(
                "isolate " + node.name() + " from the databases" + (callersToo ? " and its callers" : ""),
                links.stream().map(link -> blackHole(link, random)).toList());
    }

    private static Fault blackHole(ProxyLink link, RandomGenerator random) {
        return onLink("black-hole", link, TcpProxy::stall, random);
    }

    private static Fault blackHoleOneWay(ProxyLink link, RandomGenerator random) {
        boolean requests = random.nextBoolean();
        TcpProxy.Direction way = requests ? TcpProxy.Direction.TO_SERVER : TcpProxy.Direction.TO_CLIENT;
        String verb = requests ? "black-hole requests on" : "black-hole replies on";
        return onLink(verb, link, proxy -> proxy.stallOneWay(way), random);
    }

    private static Fault delay(ProxyLink link, RandomGenerator random) {
        int delayMs = random.nextInt(DELAY_MS_MIN, DELAY_MS_MAX);
        return onLink("add " + delayMs + " ms to", link, proxy -> proxy.delay(delayMs), random);
    }

    /**
     * When the fault ends, the bytes that the link held back are either lost or delivered late, like a commit that its
     * sender gave up on.
     */
    private static Fault onLink(String verb, ProxyLink link, Consumer<TcpProxy> inject, RandomGenerator random) {
        boolean loses = random.nextBoolean();
        return new Fault(verb + " the link " + link.name(), List.of(link), () -> inject.accept(link.proxy()), () -> {
            if (loses) {
                link.proxy().cut();
            }
            link.proxy().resume();
        });
    }

    /** Picks the role first, and then one of its nodes. */
    private static SupervisedProcess anyNode(ChaosCluster cluster, RandomGenerator random) {
        return any(any(List.of(cluster.leaders(), cluster.followers()), random), random);
    }

    /** Most links go from followers to databases and carry little, so a uniform choice would waste faults. */
    private static ProxyLink anyLink(ChaosCluster cluster, RandomGenerator random) {
        SupervisedProcess node = anyNode(cluster, random);
        return random.nextBoolean() ? cluster.linkInto(node) : any(cluster.linksToDatabases(node), random);
    }

    private static <T> T any(List<T> choices, RandomGenerator random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
