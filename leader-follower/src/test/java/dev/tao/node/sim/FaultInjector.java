package dev.tao.node.sim;

import dev.tao.loadtest.history.FaultLog;
import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.role.LeaderRole;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Stat;
import dev.tao.sql.StatementFailure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Injects random faults into a cluster, each of which ends by itself. */
final class FaultInjector {
    enum Fault {
        CRASH,
        CRASH_LEADERS,
        STOP,
        FREEZE,
        STALL_ROLE,
        CUT,
        PARTITION,
        ONE_WAY,
        ISOLATE,
        DELAY,
        CLOCK_STEP,
        DATABASE_CLOCK_JUMP,
        NODE_CLOCK_JUMP,
        CLIENT_CLOCK_JUMP,
        DATABASE_CRASH,
        DOUBTFUL_COMMITS,
        SLOW_COMMITS,
        FAILING_COMMITS,
        SHED,
        NO_RETRIES,
        TRIM,
        RESTORE,
        MOVE,
        REPLICATION_STOP,
        REPLICA_CRASH,
        REPLICA_RESET,
        REGION_CUT
    }

    private static final Set<Fault> JUMPS = Set.of(Fault.DATABASE_CLOCK_JUMP, Fault.NODE_CLOCK_JUMP);

    /** Some jumps last until a leader has trimmed its logs and request ids. */
    private static final long TRIM_EVERY_MS = 10_000;

    private static final double JUMP_MS_MIN = 10_000;
    private static final double JUMP_MS_MAX = 365 * 24 * 3600e3;

    /** One clock's jump moves no edge's time, but a leader that starts during a short one may believe it. */
    private static final long BELIEVED_JUMP_MS_MAX = 30_000;

    private final SimCluster sim;
    private final FaultLog log;
    private final RandomGenerator random;
    private final List<String> clients;
    private final Runnable beforeRestore;
    private final List<Fault> enabled;
    private final List<String> timeline = new ArrayList<>();
    private final Set<Integer> orderedMoved = new HashSet<>();
    private long overAtNanos;
    private long clocksCaughtUpAt;
    private boolean clockIsWrong;
    private boolean nodeClockIsAhead;
    private long clockJumps;

    /**
     * Each run leaves out half the kinds or more, which finds more bugs than using all at once: some faults hide others, and
     * most excuse any failed call.
     */
    FaultInjector(SimCluster sim, FaultLog log, List<String> clients, Runnable beforeRestore) {
        this.sim = sim;
        this.log = log;
        this.random = sim.random;
        this.clients = clients;
        this.beforeRestore = beforeRestore;
        List<Fault> possible = Stream.of(Fault.values())
                .filter(fault -> switch (fault) {
                    case MOVE -> sim.databases.size() > 1;
                    case REPLICATION_STOP, REPLICA_CRASH, REPLICA_RESET, REGION_CUT -> !sim.replicas.isEmpty();
                    default -> true;
                })
                .toList();
        Fault always = anyOf(possible);
        int oneIn = random.nextInt(4) == 0 ? 12 : 2;
        // Restores are rarer, since each cuts a history short.
        this.enabled = possible.stream()
                .filter(fault -> fault == always || random.nextInt(fault == Fault.RESTORE ? 4 * oneIn : oneIn) == 0)
                .toList();
    }

    /** Returns a line for each fault so far. */
    List<String> timeline() {
        return timeline;
    }

    boolean may(Fault fault) {
        return enabled.contains(fault);
    }

    long clockJumps() {
        return clockJumps;
    }

    boolean isOver() {
        return sim.scheduler.now() > overAtNanos;
    }

    void injectOne() {
        Fault fault = anyOf(enabled);
        // From a millisecond to well past a lease.
        long ms = 1 + random.nextLong(25L << random.nextInt(9));
        if (JUMPS.contains(fault) && !clockIsWrong && random.nextInt(6) == 0) {
            ms += TRIM_EVERY_MS;
        }
        overAtNanos = Math.max(overAtNanos, sim.scheduler.now() + ms * Scheduler.MS);
        SimDatabase database = anyOf(sim.databases);
        log.add(sim.scheduler.now(), sim.scheduler.now() + ms * Scheduler.MS, shardsAffectedBy(fault, database));
        timeline.add("%6d ms: %s of %s for %d ms"
                .formatted(sim.scheduler.now() / Scheduler.MS, fault, inject(fault, database, ms), ms));
        if (nodeClockIsAhead) {
            sim.databases.forEach(
                    each -> log.bothClocksAhead((each.clockMicros() - sim.scheduler.wallMicros()) / 1000));
        }
    }

    /** Returns the shards whose calls may fail. */
    private IntPredicate shardsAffectedBy(Fault fault, SimDatabase database) {
        return switch (fault) {
            case NODE_CLOCK_JUMP, CLIENT_CLOCK_JUMP -> shard -> false;
            case TRIM -> shardsThatTheirLeaderDrops(database);
            case DATABASE_CRASH,
                    DOUBTFUL_COMMITS,
                    SLOW_COMMITS,
                    FAILING_COMMITS,
                    CLOCK_STEP,
                    DATABASE_CLOCK_JUMP,
                    RESTORE -> shard -> orderedMoved.contains(shard) || sim.databaseOf(shard) == database;
            default -> shard -> true;
        };
    }

    /** If a trim takes entries that a leader's own cache has yet to read, the leader must take the shard again. */
    private IntPredicate shardsThatTheirLeaderDrops(SimDatabase database) {
        Map<LeaderRole, Long> before = sim.nodes().stream()
                .flatMap(node -> node.roles.partitions().stream())
                .flatMap(partition -> Stream.ofNullable(partition.leader()))
                .collect(Collectors.toMap(leader -> leader, FaultInjector::drops));
        return shard -> sim.databaseOf(shard) == database
                && before.keySet().stream()
                        .filter(leader ->
                                leader.id() == database.tables().rowOf(shard).owner())
                        .anyMatch(leader -> drops(leader) > before.get(leader));
    }

    private static long drops(LeaderRole leader) {
        return leader.cache().counters().getOrDefault(Stat.DROPPED_SHARDS, 0L);
    }

    private String inject(Fault fault, SimDatabase database, long ms) {
        VirtualNode node = anyOf(sim.nodes());
        return switch (fault) {
            case CRASH -> end(node, node::crash, ms);
            case STOP -> end(node, node::stop, ms);
            case CRASH_LEADERS ->
                sim.nodes().stream()
                        .filter(each -> !each.isFollower())
                        .map(leader -> end(leader, leader::crash, ms))
                        .collect(Collectors.joining(" and "));
            case FREEZE -> on(node.address, () -> node.freeze(ms));
            case STALL_ROLE -> on(node.address, () -> node.stallRole(ms));
            case CUT -> between(node, (from, to) -> sim.network.cut(from, to, ms));
            case PARTITION -> between(node, (from, to) -> partition(from, to, ms));
            case ONE_WAY -> eitherDirection(node, (from, to) -> sim.network.block(from, to, ms));
            case DELAY ->
                eitherDirection(
                        node,
                        (from, to) -> sim.network.slow(from, to, 1 + random.nextLong(10L << random.nextInt(8)), ms));
            case ISOLATE ->
                on(
                        node.address,
                        () -> Stream.concat(
                                        sim.nodes().stream().map(other -> other.address),
                                        sim.databases.stream().map(each -> each.name))
                                .forEach(other -> partition(node.address, other, ms)));
            case CLOCK_STEP -> {
                long step = random.nextBoolean() ? ms : -ms;
                if (step < 0) {
                    // Dead leaders' heartbeats count again while the clock passes over them.
                    clocksCaughtUpAt = Math.max(clocksCaughtUpAt, sim.scheduler.now()) + ms * Scheduler.MS;
                    overAtNanos = Math.max(overAtNanos, clocksCaughtUpAt);
                }
                database.stepClock(step);
                log.clockMoves(ms);
                yield database.name + " by " + step + " ms";
            }
            case DATABASE_CLOCK_JUMP -> {
                SimDatabase server = sim.replicas.isEmpty() || random.nextBoolean()
                        ? database
                        : sim.replicas.get(sim.databases.indexOf(database));
                yield jump(server.name, server::stepClock, ms);
            }
            case NODE_CLOCK_JUMP ->
                jump(
                        node.address,
                        by -> {
                            sim.stepClock(node.address, by);
                            nodeClockIsAhead = sim.wallMicrosAt(node.address) > sim.scheduler.wallMicros();
                        },
                        ms);
            case CLIENT_CLOCK_JUMP -> {
                String client = anyOf(clients);
                yield jump(client, by -> sim.stepClock(client, by), ms);
            }
            case FAILING_COMMITS -> {
                StatementFailure.Kind kind = anyOf(List.of(StatementFailure.Kind.values()));
                int percent = random.nextBoolean() ? 100 : 75;
                yield on(
                        percent + "% on " + database.name + " as " + kind,
                        () -> database.refuseCommits(kind, () -> random.nextInt(100) < percent, ms));
            }
            case DATABASE_CRASH -> on(database.name, () -> database.crash(ms));
            case DOUBTFUL_COMMITS ->
                on(database.name, () -> {
                    database.doubtCommits(2 + random.nextInt(8));
                    sim.scheduler.after(ms, () -> database.doubtCommits(0));
                });
            case SLOW_COMMITS -> on(database.name, () -> database.stallCommits(ms));
            case MOVE -> {
                // Some name the shard's own database, which calls a move off.
                int shard = random.nextInt(sim.cluster.shardCount());
                orderedMoved.add(shard);
                var unused = node.send(new AdminCall.MoveShard(
                        shard,
                        database.name,
                        random.nextBoolean() ? 0 : 50 << random.nextInt(6),
                        random.nextBoolean() ? 0 : ms));
                yield "shard " + shard + " to " + database.name;
            }
            case REPLICATION_STOP -> onReplica(replica -> replica.stopReplicating(ms));
            case REPLICA_CRASH -> onReplica(replica -> replica.crash(ms));
            case REPLICA_RESET ->
                onReplica(replica -> {
                    SimDatabase.Backup backup = replica.backUp();
                    sim.scheduler.after(ms / 2, () -> {
                        replica.restore(backup, 0);
                        sim.onReplicaReset();
                        replica.stopReplicating(ms / 2);
                    });
                });
            case REGION_CUT -> on("the regions", () -> sim.partitionRegions(ms));
            case NO_RETRIES -> on("every client", () -> sim.forbidRetries(ms));
            case SHED -> on(node.address, () -> node.shed(ms));
            case TRIM ->
                on(
                        database.name,
                        () -> LongStream.rangeClosed(0, ms / 50)
                                .forEach(step -> sim.scheduler.after(step * 50, () -> database.trimLog(0))));
            case RESTORE ->
                on(database.name, () -> {
                    SimDatabase.Backup backup = database.backUp();
                    long downMs = random.nextBoolean() ? 0 : random.nextLong(ms);
                    sim.scheduler.after(ms - downMs, () -> {
                        beforeRestore.run();
                        timeline.add("%6d ms: %s is restored, and down for %d ms"
                                .formatted(sim.scheduler.now() / Scheduler.MS, database.name, downMs));
                        database.restore(backup, downMs);
                    });
                });
        };
    }

    /** Sets a clock wrong and later right again, unless another is wrong already. Each order of magnitude is as likely. */
    private String jump(String owner, LongConsumer step, long ms) {
        if (clockIsWrong) {
            return "no clock";
        }
        long size = (long) StrictMath.exp(random.nextDouble(StrictMath.log(JUMP_MS_MIN), StrictMath.log(JUMP_MS_MAX)));
        long by = random.nextBoolean() ? size : -size;
        clockIsWrong = true;
        clockJumps++;
        log.clockMoves(clockJumps == 1 ? BELIEVED_JUMP_MS_MAX : 0);
        step.accept(by);
        sim.scheduler.after(ms, () -> {
            step.accept(-by);
            clockIsWrong = false;
        });
        return owner + " by " + by + " ms";
    }

    private String onReplica(Consumer<SimDatabase> fault) {
        SimDatabase replica = anyOf(sim.replicas);
        return on(replica.name, () -> fault.accept(replica));
    }

    private String end(VirtualNode node, Runnable how, long downMs) {
        how.run();
        sim.scheduler.after(downMs, () -> {
            if (sim.node(node.address) == node) {
                sim.restart(node.address);
            }
        });
        return node.address;
    }

    private void partition(String one, String other, long ms) {
        sim.network.block(one, other, ms);
        sim.network.block(other, one, ms);
    }

    /** Picks a pair of hosts that exchange calls, to or from a node. */
    private String between(VirtualNode node, BiConsumer<String, String> fault) {
        int kind = random.nextInt(5);
        String from = kind == 0 && node.isFollower() ? anyOf(clients) : node.address;
        String to = !from.equals(node.address)
                ? node.address
                : kind < 3
                        ? anyOf(node.isFar() && kind == 2 ? sim.replicas : sim.databases).name
                        : anyOf(sim.nodes().stream()
                                        .filter(other -> !other.isFollower() || kind == 3)
                                        .toList())
                                .address;
        return on(from + " to " + to, () -> fault.accept(from, to));
    }

    private String eitherDirection(VirtualNode node, BiConsumer<String, String> fault) {
        return random.nextBoolean()
                ? between(node, fault)
                : "replies from " + between(node, (from, to) -> fault.accept(to, from));
    }

    private static String on(String victim, Runnable fault) {
        fault.run();
        return victim;
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
