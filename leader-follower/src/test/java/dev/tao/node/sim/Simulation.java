package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.FaultLog;
import dev.tao.loadtest.history.HistoryChecker;
import dev.tao.loadtest.history.Traffic;
import dev.tao.loadtest.history.Verdict;
import dev.tao.node.harness.Network;
import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One run: a cluster of a random shape under random traffic and faults, which must stay right and then converge. */
public final class Simulation {
    private static final Schema SCHEMA = SchemaFile.parse(Traffic.SCHEMA);
    private static final long[] CACHE_BYTES = {400, 4000, 1 << 20, 1 << 20};
    private static final long[] DEADLINES_MS = {300, 2000, 10_000};
    private static final Duration WRITES_RESUME_WITHIN = Duration.ofSeconds(5);
    private static final long IDS_PER_HISTORY = 1000;
    private static final long FAULTS_MS = 5000;
    private static final long UNTIL_CLEARED = Long.MAX_VALUE / 2;
    private static final int CALM_WRITES = 20;
    private static final long CALM_END_MS = 300;
    private static final long POLL_MS = 50;
    private static final long WAIT_MS_MAX = 60_000;

    /** Each restore adds a history's rows to those that the repair job walks, a few at a step. */
    private static final long WAIT_MS_PER_RESTORE = 20_000;

    private static final long EXPIRES_WITHIN_MS = 2000;

    /** The coverage that every seed must reach, since it begins with no fault. */
    private static final Map<CoverageCounter, Long> LEAST = Map.of(
            CoverageCounter.READS_CHECKED, 3L * CALM_WRITES,
            CoverageCounter.READS_EXACT, 1L * CALM_WRITES,
            CoverageCounter.WRITES_ACKNOWLEDGED, CALM_WRITES / 4L);

    /** The coverage required during the faults. It is low, since they may keep a whole cluster down. */
    private static final Map<CoverageCounter, Long> LEAST_AMONG_FAULTS =
            Map.of(CoverageCounter.READS_CHECKED, 1L, CoverageCounter.WRITES_ACKNOWLEDGED, 1L);

    /**
     * The outcome of a clean run.
     *
     * @param digest equal for two runs only if they went the same way
     */
    public record Result(long digest, Map<String, Long> counts) {}

    /** Lost history voids what clients were told, so each restore ends one history and begins another on new rows. */
    private record History(Traffic traffic, HistoryChecker checker) {}

    private final SimCluster sim;
    private final RandomGenerator random;
    private final List<String> followers = new ArrayList<>();
    private final Map<String, Tao> clients = new TreeMap<>();
    private final List<History> histories = new ArrayList<>();
    private final Map<String, Long> counts = new TreeMap<>();
    private Verdict closedVerdicts = Verdict.NONE;
    private boolean recoveredShards;
    private final FaultLog faults = new FaultLog();
    private final FaultInjector nemesis;
    private final Operator operator;

    /** For each process, how often it had found history lost when the latest restore was made. */
    private Map<VirtualNode, Long> lossesSeenBefore = Map.of();

    private Simulation(long seed) {
        var shape = new SplittableRandom(~seed);
        int databases = 1 + shape.nextInt(3);
        sim = new SimCluster(seed, SCHEMA, databases + shape.nextInt(4), databases);
        random = sim.random;
        operator = new Operator(sim);
        sim.useLoops(() -> Math.max(1, shape.nextInt(4)));
        // By default no tombstone would be reclaimed until long after the faults.
        sim.useTimings(Timings.of(Map.of(Timing.RECLAIM_POLL, Duration.ofMillis(500L << shape.nextInt(3)))));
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
        nemesis = new FaultInjector(sim, faults, List.copyOf(clients.keySet()), () -> {
            closeHistory();
            openHistory();
            lossesSeenBefore = lossesSeen();
            sim.databases.forEach(database -> database.sinceAnyRestore.clear());
            if (sim.mixesMovesAndRestores) {
                // A shard may now be in no database, and is then down until the operator recovers it.
                faults.add(sim.scheduler.now(), UNTIL_CLEARED);
            }
        });
        sim.mixesMovesAndRestores = nemesis.may(FaultInjector.Fault.RESTORE) && nemesis.may(FaultInjector.Fault.MOVE);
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
                                    String.join("\n", simulation.nemesis.timeline()),
                                    simulation.sim.describe(),
                                    seed),
                    e);
        }
    }

    private Result run() {
        sim.awaitReady();
        // The leaders still even out their shares, and a transaction finds a shard's new one only a heartbeat later.
        sim.scheduler.runFor(2 * Timings.DEFAULT.ms(Timing.HEARTBEAT));
        Tao probe = sim.client("probe", followers, WRITES_RESUME_WITHIN);
        var retention = new Retention(sim, probe);
        openHistory();
        Optional<Stray> stray =
                sim.databases.size() > 1 && random.nextInt(6) == 0 ? Optional.of(new Stray(sim)) : Optional.empty();
        runWithoutFaults();
        stray.ifPresent(Stray::awaitItsReport);
        boolean evolves = !nemesis.may(FaultInjector.Fault.RESTORE) && random.nextInt(4) == 0;
        if (evolves) {
            currentHistory().traffic().expectLists();
            operator.evolveSchema(random.nextLong(FAULTS_MS));
        }
        runUntilCheckedAmongFaults(probe);
        sim.await(currentHistory().traffic().sweep());
        if (random.nextInt(3) == 0) {
            faults.clear();
            runWithoutFaults();
            recover(probe);
        }
        closeHistory();
        closedVerdicts.shortfall(LEAST).ifPresent(what -> {
            throw new AssertionError(what);
        });
        checkInside(probe);
        if (histories.size() == 1) {
            retention.checkRequestIds();
            if (!nemesis.may(FaultInjector.Fault.TRIM)) {
                retention.checkLogs();
            }
        }
        counts.put("indexes_filled", evolves ? 1L : 0L);
        counts.put("indexes_removed", operator.hasRemovedIndexes() ? 1L : 0L);
        counts.put("keys_called_off", operator.hasCalledOffAKey() ? 1L : 0L);
        if (random.nextInt(6) == 0) {
            Outage.survive(sim, probe);
            counts.put("outages", 1L);
        } else if (!nemesis.may(FaultInjector.Fault.RESTORE) && random.nextInt(6) == 0) {
            purge(probe);
        }
        histories.forEach(history -> history.checker().firstError().ifPresent(error -> {
            throw new AssertionError(error.toString());
        }));
        sim.counters().forEach((stat, count) -> counts.put(stat.key(), count));
        if (!sim.mixesMovesAndRestores) {
            closedVerdicts.counts().forEach((measure, count) -> counts.put(measure.label(), count));
        }
        counts.put("shards_recovered", recoveredShards ? 1L : 0L);
        counts.put("restores_beside_moves", sim.mixesMovesAndRestores ? histories.size() - 1L : 0L);
        // A copy can differ from its source only if something changed that behind the log.
        if (!sim.mixesMovesAndRestores) {
            assertThat(sim.databases)
                    .allSatisfy(database -> assertThat(database.pagesRepairedInVerifying)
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
        counts.put("faults", (long) nemesis.timeline().size());
        counts.put("restores", histories.size() - 1L);
        counts.put(
                "late_commits",
                sim.databases.stream()
                        .mapToLong(database -> database.lateCommits)
                        .sum());
        return new Result(sim.scheduler.digest(), counts);
    }

    /** Imports may bring back what a purge forgets, so the history is no longer judged; but edges and inverses must still agree. */
    private void purge(Tao probe) {
        // It refuses imports for as long as it runs.
        faults.add(sim.scheduler.now(), UNTIL_CLEARED);
        Job job = operator.beginPurge(probe);
        runWithFaults(FAULTS_MS / 5);
        recover(probe);
        checkInside(probe);
        counts.put(
                "tombstones_purged",
                sim.await(probe.jobAsync(job.id()))
                        .filter(Job::done)
                        .orElseThrow()
                        .rows());
    }

    /** No call may fail here, since no fault excuses it. */
    private void runWithoutFaults() {
        for (int i = 0; i < CALM_WRITES; i++) {
            currentHistory().traffic().write();
            IntStream.range(0, 3).forEach(read -> currentHistory().traffic().read());
            sim.scheduler.runFor(random.nextInt(30));
        }
        sim.scheduler.runFor(CALM_END_MS);
    }

    /** Very rarely the faults keep the whole cluster down from first to last, and the seed then has a second round. */
    private void runUntilCheckedAmongFaults(Tao probe) {
        Optional<String> shortfall = runRoundOfFaults(probe);
        if (shortfall.isPresent()) {
            counts.put("second_rounds", 1L);
            shortfall = runRoundOfFaults(probe);
        }
        shortfall.ifPresent(what -> {
            throw new AssertionError("in two rounds of faults, " + what);
        });
    }

    /** Returns what the round checked too little of. */
    private Optional<String> runRoundOfFaults(Tao probe) {
        Verdict before = verdictSoFar();
        runWithFaults(FAULTS_MS);
        recover(probe);
        return verdictSoFar().since(before).shortfall(LEAST_AMONG_FAULTS);
    }

    private Verdict verdictSoFar() {
        return histories.stream().map(history -> history.checker().verdict()).reduce(Verdict.NONE, Verdict::plus);
    }

    private void runWithFaults(long ms) {
        if (random.nextBoolean()) {
            sim.network.straggle(20 << random.nextInt(5));
            faults.begin(sim.scheduler.now());
        }
        int faultOneIn = 5 << random.nextInt(4);
        int burst = 1 + random.nextInt(12);
        for (long end = sim.scheduler.now() + ms * Scheduler.MS; sim.scheduler.now() < end || !nemesis.isOver(); ) {
            History history =
                    random.nextInt(4) > 0 ? currentHistory() : histories.get(random.nextInt(histories.size()));
            for (int i = random.nextInt(burst + 1); i > 0; i--) {
                sim.scheduler.at(
                        sim.scheduler.now() + random.nextLong(4 * Scheduler.MS),
                        random.nextInt(4) == 0 ? history.traffic()::write : history.traffic()::read);
            }
            sim.scheduler.runFor(random.nextInt(4));
            if (sim.scheduler.now() < end && random.nextInt(faultOneIn) == 0) {
                nemesis.injectOne();
            }
            sim.scheduler.runFor(random.nextInt(4) == 0 ? random.nextInt(120) : 5);
        }
        sim.network.straggle(0);
        faults.end(sim.scheduler.now());
    }

    private void recover(Tao probe) {
        operator.advanceSlowClocks();
        if (nemesis.may(FaultInjector.Fault.MOVE)) {
            // An order may still be on its way.
            sim.scheduler.runFor(1000);
            recoveredShards |= operator.settleShards();
        }
        Outage.writeToEveryShard(sim, probe).forEach(sim::await);
        await(() -> histories.stream()
                .map(History::traffic)
                .filter(traffic -> traffic.outstanding() > 0)
                .findFirst()
                .map(Traffic::describeOutstanding));
        awaitQuiet();
    }

    private void awaitQuiet() {
        // A write whose client gave up may still be waiting somewhere.
        do {
            long sinceMs = nowMs();
            await(() -> {
                assertThat(nowMs() - Math.max(sinceMs, Convergence.firstDueMs(sim)))
                        .as("ms for which a row has been due in a healthy cluster")
                        .isLessThan(EXPIRES_WITHIN_MS);
                return unrest();
            });
            sim.scheduler.runFor(1500);
        } while (unrest().isPresent());
    }

    /** Names something that the cluster has yet to finish. */
    private Optional<String> unrest() {
        return Stream.of(
                        Map.entry("a schema change", operator.isSchemaSettled()),
                        Map.entry("a move", sim.shardsAreSettled()),
                        Map.entry("an outbox", Convergence.outboxesAreEmpty(sim)),
                        Map.entry("an intent", Convergence.hasNone(sim, SystemTypes.INTENTS)),
                        Map.entry("a job", Convergence.hasNone(sim, SystemTypes.JOBS)),
                        Map.entry("an expiry", Convergence.firstDueMs(sim) > nowMs() + WAIT_MS_MAX),
                        Map.entry("reclaiming", Convergence.hasNone(sim, SystemTypes.RECLAIMABLE)))
                .filter(done -> !done.getValue())
                .map(Map.Entry::getKey)
                .findFirst();
    }

    private void await(Supplier<Optional<String>> awaited) {
        long waitMs = WAIT_MS_MAX + (histories.size() - 1) * WAIT_MS_PER_RESTORE;
        long endMs = nowMs() + waitMs;
        for (Optional<String> what = awaited.get(); what.isPresent(); what = awaited.get()) {
            if (nowMs() > endMs) {
                throw new AssertionError("after " + waitMs / 1000 + " s, it is still waiting for " + what.get());
            }
            sim.scheduler.runFor(POLL_MS);
        }
    }

    private long nowMs() {
        return sim.scheduler.wallMicros() / 1000;
    }

    private void checkInside(Tao probe) {
        if (histories.size() > 1) {
            repairUnlessANodeSawTheLoss(probe);
        }
        Convergence.checkTables(sim);
        var indexes = new IndexConvergence(sim, histories.size() > 1);
        assertThat(indexes.differences()).as("differences of the indexes").isEmpty();
        assertThat(indexes.leftovers()).as("rows that are left behind").isEmpty();
        Convergence.checkCaches(sim);
    }

    /** If a node that saw the latest loss is still running, inverses and indexes must have been repaired with no operator. */
    private void repairUnlessANodeSawTheLoss(Tao probe) {
        boolean seen = lossesSeen().entrySet().stream()
                .anyMatch(node -> node.getValue() > lossesSeenBefore.getOrDefault(node.getKey(), 0L));
        counts.put("losses_repaired_automatically", seen ? 1L : 0L);
        if (needsRepairOnRequest(seen && !recoveredShards)) {
            sim.await(probe.callAsync(Admin.resendInverses()));
            awaitQuiet();
            counts.put("losses_repaired_on_request", 1L);
        }
    }

    private boolean needsRepairOnRequest(boolean wasRepairedAutomatically) {
        if (!Convergence.inversesAgree(sim)) {
            return !wasRepairedAutomatically;
        }
        var indexes = new IndexConvergence(sim, true);
        // Each missing claim is one difference.
        int differences = indexes.differences().size();
        return differences > 0 && (!wasRepairedAutomatically || differences == countGivenUp(indexes.missingClaims()));
    }

    /** When one of two objects with the same unique value gives it up, only another repair claims it for the other. */
    private long countGivenUp(Set<Key> missingClaims) {
        return sim.databases.stream()
                .flatMap(database -> database.sinceAnyRestore.stream())
                .flatMap(entry -> entry.rowChanges().stream())
                .filter(change -> change.row().deleted() && missingClaims.contains(change.key()))
                .map(Change.OfRow::key)
                .distinct()
                .count();
    }

    private Map<VirtualNode, Long> lossesSeen() {
        return sim.nodes().stream()
                .filter(node -> !node.isFar())
                .collect(Collectors.toMap(node -> node, node -> node.counters().getOrDefault(Stat.LOST_HISTORIES, 0L)));
    }

    private void openHistory() {
        var checker = new HistoryChecker(
                sim.cluster, faults, (shard, stamp) -> sim.databaseOf(shard).lostAtNanos(shard, stamp) != null);
        int ids = 2 + random.nextInt(10);
        // Long lists cost the most, so most histories go without.
        int longLists = random.nextInt(histories.isEmpty() ? 3 : 12) == 0 ? 1 + random.nextInt(2) : 0;
        var shape = new Traffic.Shape(
                (histories.size() + 1) * IDS_PER_HISTORY,
                ids,
                ids,
                longLists,
                40 + random.nextInt(360),
                2,
                random.nextInt(3) == 0,
                // As with the faults, leaving out half finds more. It also leaves less to excuse a failed call.
                Stream.of(Traffic.Feature.values())
                        .filter(feature -> random.nextBoolean())
                        .collect(Collectors.toSet()));
        histories.add(new History(
                new Traffic(
                        sim.cluster,
                        new Traffic.Clients(List.copyOf(clients.values()), List.of()),
                        sim.scheduler.newLoop(),
                        random,
                        checker,
                        shape),
                checker));
    }

    private void closeHistory() {
        Verdict verdict = currentHistory().checker().verdict();
        if (verdict.violations() > 0 && !sim.mixesMovesAndRestores) {
            throw new AssertionError(verdict.violations() + " violations, the first of them in "
                    + verdict.examples().get(0));
        }
        if (verdict.get(CoverageCounter.CURSORS_EXPIRED) > 0
                && !nemesis.may(FaultInjector.Fault.TRIM)
                && !nemesis.may(FaultInjector.Fault.RESTORE)) {
            throw new AssertionError("a cursor of the change feed expired, though no log was trimmed or lost");
        }
        closedVerdicts = closedVerdicts.plus(verdict);
    }

    private History currentHistory() {
        return histories.get(histories.size() - 1);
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
