package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Admin;
import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.FaultLog;
import dev.tao.loadtest.history.HistoryChecker;
import dev.tao.loadtest.history.Traffic;
import dev.tao.loadtest.history.Verdict;
import dev.tao.node.harness.Network;
import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One run: a cluster of a random shape under random traffic and faults, which must stay right and then converge. */
public final class Simulation {
    private static final Schema SCHEMA = SchemaFile.parse(Traffic.SCHEMA);
    private static final long[] CACHE_BYTES = {400, 4000, 1 << 20, 1 << 20};
    private static final long[] DEADLINES_MS = {300, 2000, 10_000};
    private static final Duration WRITES_RESUME_WITHIN = Duration.ofSeconds(5);
    private static final long ERA_IDS = 1000;
    private static final long FAULTS_MS = 5000;
    private static final long UNTIL_CLEARED = Long.MAX_VALUE / 2;
    private static final int CALM_WRITES = 20;
    private static final long CALM_END_MS = 300;

    /** Every seed gets this far, since it begins with no fault. */
    private static final Map<CoverageCounter, Long> LEAST = Map.of(
            CoverageCounter.READS_CHECKED, 3L * CALM_WRITES,
            CoverageCounter.READS_EXACT, 1L * CALM_WRITES,
            CoverageCounter.WRITES_ACKNOWLEDGED, CALM_WRITES / 4L);

    /** Of the traffic that ran among the faults. It is low, since they may keep a whole cluster down. */
    private static final Map<CoverageCounter, Long> LEAST_AMONG_FAULTS =
            Map.of(CoverageCounter.READS_CHECKED, 1L, CoverageCounter.WRITES_ACKNOWLEDGED, 1L);

    /**
     * What a clean run came to.
     *
     * @param digest equal for two runs only if they went the same way
     */
    public record Result(long digest, Map<String, Long> counts) {}

    /** Lost history voids what clients were told, so each restore ends one history and begins another on new rows. */
    private record Era(Traffic traffic, HistoryChecker checker) {}

    private final SimCluster sim;
    private final RandomGenerator random;
    private final List<String> followers = new ArrayList<>();
    private final Map<String, Tao> clients = new TreeMap<>();
    private final List<Era> eras = new ArrayList<>();
    private final Map<String, Long> counts = new TreeMap<>();
    private Verdict history = Verdict.NONE;
    private boolean recoveredShards;
    private final FaultLog faults = new FaultLog();
    private final Nemesis nemesis;
    private final Operator operator;

    /** For each process, how often it had found history lost when the latest restore was made. */
    private Map<VirtualNode, Long> lossesSeenBefore = Map.of();

    private Simulation(long seed) {
        var shape = new SplittableRandom(~seed);
        int databases = 1 + shape.nextInt(3);
        sim = new SimCluster(seed, SCHEMA, databases + shape.nextInt(4), databases);
        random = sim.random;
        operator = new Operator(sim);
        if (random.nextBoolean()) {
            sim.databases.forEach(database -> database.stepClock(random.nextLong(-20_000, 20_000)));
            faults.clockMoves(20_000);
        }
        for (int i = 1 + random.nextInt(3); i > 0; i--) {
            sim.startLeader("leader-" + i, anyOf(CACHE_BYTES));
        }
        for (int i = 2 + random.nextInt(2); i > 0; i--) {
            followers.add(sim.startFollower(
                            "follower-" + i,
                            random.nextBoolean() ? "a" : "b",
                            anyOf(CACHE_BYTES),
                            random.nextInt(4) > 0)
                    .address);
        }
        if (random.nextInt(4) == 0) {
            sim.addReplicas();
            for (int i = random.nextInt(3); i > 0; i--) {
                sim.startLeader(Network.FAR + "leader-" + i, anyOf(CACHE_BYTES));
            }
            for (int i = 1 + random.nextInt(2); i > 0; i--) {
                followers.add(sim.startFollower(Network.FAR + "follower-" + i, "a", anyOf(CACHE_BYTES), true).address);
            }
        }
        followers.forEach(follower -> clients.put(
                follower + "-client", sim.client(follower + "-client", List.of(follower), deadlineAt(follower))));
        nemesis = new Nemesis(sim, faults, List.copyOf(clients.keySet()), () -> {
            faults.loseHistory();
            closeEra();
            openEra();
            lossesSeenBefore = lossesSeen();
            if (sim.losesTrackOfHistory) {
                // A shard may now be in no database, and is then down until the operator recovers it.
                faults.add(sim.scheduler.now(), UNTIL_CLEARED);
            }
        });
        sim.losesTrackOfHistory = nemesis.may(Nemesis.Fault.RESTORE) && nemesis.may(Nemesis.Fault.MOVE);
    }

    /** Throws, with the seed and the faults, if anything went wrong. */
    public static Result run(long seed) {
        var simulation = new Simulation(seed);
        try {
            return simulation.run();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "seed %d: %s%nThe faults, up to %d ms:%n%s%nThe databases then:%n%s%nReplay it with: scripts/simulate %d"
                            .formatted(
                                    seed,
                                    e.getMessage(),
                                    simulation.sim.scheduler.now() / Scheduler.MS,
                                    String.join("\n", simulation.nemesis.story()),
                                    simulation.sim.describe(),
                                    seed),
                    e);
        }
    }

    private Result run() {
        sim.awaitReady();
        Tao probe = sim.client("probe", followers, WRITES_RESUME_WITHIN);
        var retention = new Retention(sim, probe);
        openEra();
        Optional<Stray> stray =
                sim.databases.size() > 1 && random.nextInt(6) == 0 ? Optional.of(new Stray(sim)) : Optional.empty();
        runCalmly();
        stray.ifPresent(Stray::awaitItsComplaint);
        boolean evolves = !nemesis.may(Nemesis.Fault.RESTORE) && random.nextInt(4) == 0;
        if (evolves) {
            sim.scheduler.after(random.nextLong(FAULTS_MS), operator::evolveSchema);
        }
        Verdict prelude = currentEra().checker().verdict();
        suffer(FAULTS_MS);
        recover(probe, () -> !evolves || operator.isSchemaSettled());
        Verdict amongFaults = eras.stream()
                .map(era -> era.checker().verdict())
                .reduce(Verdict.NONE, Verdict::plus)
                .since(prelude);
        amongFaults.shortfall(LEAST_AMONG_FAULTS).ifPresent(what -> {
            throw new AssertionError("among the faults, " + what);
        });
        sim.await(currentEra().traffic().sweep());
        if (random.nextInt(3) == 0) {
            faults.clear();
            runCalmly();
            recover(probe, () -> true);
        }
        closeEra();
        history.shortfall(LEAST).ifPresent(what -> {
            throw new AssertionError(what);
        });
        checkInside(probe);
        if (eras.size() == 1) {
            retention.checkRequestIds();
            if (!nemesis.may(Nemesis.Fault.TRIM)) {
                retention.checkLogs();
            }
        }
        counts.put("inverses_filled", evolves ? 1L : 0L);
        if (random.nextInt(6) == 0) {
            Outage.survive(sim, probe);
            counts.put("outages", 1L);
        } else if (!nemesis.may(Nemesis.Fault.RESTORE) && random.nextInt(6) == 0) {
            purge(probe);
        }
        eras.forEach(era -> era.checker().firstError().ifPresent(error -> {
            throw new AssertionError(error.toString());
        }));
        sim.counters().forEach((stat, count) -> counts.put(stat.key(), count));
        if (!sim.losesTrackOfHistory) {
            history.counts().forEach((measure, count) -> counts.put(measure.label(), count));
        }
        counts.put("shards_recovered", recoveredShards ? 1L : 0L);
        counts.put("restores_beside_moves", sim.losesTrackOfHistory ? eras.size() - 1L : 0L);
        // A copy can differ from its source only if something changed that behind the log.
        if (!sim.losesTrackOfHistory) {
            assertThat(sim.databases)
                    .allSatisfy(database -> assertThat(database.mendedInVerifying)
                            .as("rows that a move's copy lacked")
                            .isZero());
        }
        counts.put("strays", stray.stream().count());
        counts.put("clock_jumps", nemesis.clockJumps());
        counts.put(
                "refused_commits",
                sim.databases.stream()
                        .mapToLong(database -> database.refusedCommits)
                        .sum());
        counts.put("faults", (long) nemesis.story().size());
        counts.put("restores", eras.size() - 1L);
        counts.put(
                "late_commits",
                sim.databases.stream()
                        .mapToLong(database -> database.lateCommits)
                        .sum());
        return new Result(sim.scheduler.digest(), counts);
    }

    /** Imports may bring back what a purge forgets, so the history is no longer judged; but the halves must still agree. */
    private void purge(Tao probe) {
        // It refuses imports for as long as it runs.
        faults.add(sim.scheduler.now(), UNTIL_CLEARED);
        Job job = operator.beginPurge(probe);
        suffer(FAULTS_MS / 5);
        recover(probe, () -> true);
        checkInside(probe);
        counts.put(
                "tombstones_purged",
                sim.await(probe.jobAsync(job.id()))
                        .filter(Job::done)
                        .orElseThrow()
                        .rows());
    }

    /** With no fault to excuse it, no call may fail. */
    private void runCalmly() {
        for (int i = 0; i < CALM_WRITES; i++) {
            currentEra().traffic().write();
            IntStream.range(0, 3).forEach(read -> currentEra().traffic().read());
            sim.scheduler.runFor(random.nextInt(30));
        }
        sim.scheduler.runFor(CALM_END_MS);
    }

    private void suffer(long ms) {
        if (random.nextBoolean()) {
            sim.network.straggle(20 << random.nextInt(5));
            faults.begin(sim.scheduler.now());
        }
        int faultOneIn = 5 << random.nextInt(4);
        int burst = 1 + random.nextInt(12);
        for (long end = sim.scheduler.now() + ms * Scheduler.MS; sim.scheduler.now() < end || !nemesis.isOver(); ) {
            Era era = random.nextInt(4) > 0 ? currentEra() : eras.get(random.nextInt(eras.size()));
            for (int i = random.nextInt(burst + 1); i > 0; i--) {
                sim.scheduler.at(
                        sim.scheduler.now() + random.nextLong(4 * Scheduler.MS),
                        random.nextInt(4) == 0 ? era.traffic()::write : era.traffic()::read);
            }
            sim.scheduler.runFor(random.nextInt(4));
            if (sim.scheduler.now() < end && random.nextInt(faultOneIn) == 0) {
                nemesis.strike();
            }
            sim.scheduler.runFor(random.nextInt(4) == 0 ? random.nextInt(120) : 5);
        }
        sim.network.straggle(0);
        faults.end(sim.scheduler.now());
    }

    private void recover(Tao probe, BooleanSupplier operatorIsDone) {
        if (nemesis.may(Nemesis.Fault.MOVE)) {
            // An order may still be on its way.
            sim.scheduler.runFor(1000);
            recoveredShards |= operator.settleShards();
        }
        Outage.writeToEveryShard(sim, probe).forEach(sim::await);
        sim.scheduler.runUntil(
                () -> eras.stream().allMatch(era -> era.traffic().outstanding() == 0) && operatorIsDone.getAsBoolean());
        awaitQuiet();
    }

    private void awaitQuiet() {
        BooleanSupplier quiet =
                () -> operator.hasNoJobs() && Convergence.outboxesAreEmpty(sim) && sim.shardsAreSettled();
        // A write whose client gave up may still be waiting somewhere.
        do {
            sim.scheduler.runUntil(quiet);
            sim.scheduler.runFor(1500);
        } while (!quiet.getAsBoolean());
    }

    private void checkInside(Tao probe) {
        if (eras.size() > 1) {
            resendIfNobodySaw(probe);
        }
        Convergence.checkTables(sim);
        Convergence.checkCaches(sim);
    }

    /** If a node that saw the latest loss is still running, the halves must have come to agree with no operator. */
    private void resendIfNobodySaw(Tao probe) {
        boolean seen = lossesSeen().entrySet().stream()
                .anyMatch(node -> node.getValue() > lossesSeenBefore.getOrDefault(node.getKey(), 0L));
        counts.put("losses_mended_unasked", seen ? 1L : 0L);
        if (!Convergence.halvesAgree(sim) && (!seen || recoveredShards)) {
            sim.await(probe.callAsync(Admin.resendHalves()));
            awaitQuiet();
            counts.put("losses_mended_on_request", 1L);
        }
    }

    private Map<VirtualNode, Long> lossesSeen() {
        return sim.nodes().stream()
                .filter(node -> !node.isFar())
                .collect(Collectors.toMap(node -> node, node -> node.counters().getOrDefault(Stat.LOST_HISTORIES, 0L)));
    }

    private void openEra() {
        var checker = new HistoryChecker(
                sim.cluster, faults, (shard, stamp) -> sim.databaseOf(shard).lostAtNanos(shard, stamp) != null);
        int ids = 2 + random.nextInt(10);
        // Long lists cost the most, so most histories go without.
        int longLists = random.nextInt(eras.isEmpty() ? 3 : 12) == 0 ? 1 + random.nextInt(2) : 0;
        var shape = new Traffic.Shape(
                (eras.size() + 1) * ERA_IDS, ids, ids, longLists, 40 + random.nextInt(360), 2, random.nextInt(3) == 0);
        eras.add(new Era(
                new Traffic(
                        sim.cluster,
                        new Traffic.Clients(List.copyOf(clients.values()), List.of()),
                        sim.scheduler.newLoop(),
                        random,
                        checker,
                        shape),
                checker));
    }

    private void closeEra() {
        Verdict verdict = currentEra().checker().verdict();
        if (verdict.violations() > 0 && !sim.losesTrackOfHistory) {
            throw new AssertionError(verdict.violations() + " violations, the first of them in "
                    + verdict.examples().get(0));
        }
        if (verdict.get(CoverageCounter.CURSORS_EXPIRED) > 0
                && !nemesis.may(Nemesis.Fault.TRIM)
                && !nemesis.may(Nemesis.Fault.RESTORE)) {
            throw new AssertionError("a cursor of the change feed expired, though no log was trimmed or lost");
        }
        history = history.plus(verdict);
    }

    private Era currentEra() {
        return eras.get(eras.size() - 1);
    }

    /** With no fault, a call from the far region may wait behind several queries that each cross to the other. */
    private Duration deadlineAt(String follower) {
        return Duration.ofMillis(
                anyOf(DEADLINES_MS) + (follower.startsWith(Network.FAR) ? 10 * Network.CROSSING_MS : 0));
    }

    private long anyOf(long[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}
