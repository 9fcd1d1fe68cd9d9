package dev.tao.loadtest.chaos;

import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.FaultLog;
import dev.tao.loadtest.history.Traffic;
import dev.tao.loadtest.history.Verdict;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.SystemTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One chaos run. It starts the cluster, and then repeats a phase: load under faults, heal, check the data, and restore
 * a database.
 */
final class ChaosRun {
    private static final long TICK_MS = 50;
    private static final long CALM_TICK_MS = 10;
    private static final long PROGRESS_MS = 10_000;
    private static final long PHASE_MS_MAX = 300_000;

    /** Longer than a few faults in a row can stop all writes. */
    private static final long PROGRESS_WINDOW_MS = 30_000;

    /** The nodes look for tombstones to reclaim this often. A shorter phase does not wait for that. */
    private static final long RECLAIM_EVERY_MS = 60_000;

    /** Each phase has ids of its own, beginning on shard 0. */
    private static final long PHASE_IDS = 64L * ChaosCluster.SHARDS;

    /** After the faults, this many writes and their accompanying reads must all succeed. */
    private static final int CALM_WRITES = 50;

    /** A busy machine makes some reads stale and some inverses pending, but not in so many rounds in a row. */
    private static final int CALM_ROUNDS_MAX = 40;

    /**
     * One clock's jump does not affect edges' times, but a leader that starts during a small jump may trust that clock.
     */
    private static final long CLOCK_ERROR_MS = 30_000;

    /** While a leader's clock is ahead, expiry goes by its estimate of the database's. */
    private static final long CLOCK_READING_ERROR_MS = 100;

    private static final Pattern CHECK_TOTAL = Pattern.compile("Found (\\d+) wrong");

    private final ProcessEnvironment environment;
    private final ChaosCluster cluster;
    private final ViolationLog violations;
    private final StrayNodes strays;
    private final RandomMoves moves;
    private final SchemaChanges schemas;
    private final RecoveryWaiter recovery;
    private final FaultLog faults = new FaultLog();
    private Verdict history = Verdict.NONE;
    private Duration writePause = Duration.ZERO;
    private Duration recoveredIn = Duration.ZERO;
    private int restores;

    ChaosRun(ProcessEnvironment environment, ChaosCluster cluster, ViolationLog violations) {
        this.environment = environment;
        this.cluster = cluster;
        this.violations = violations;
        this.strays = new StrayNodes(cluster, violations);
        this.moves = new RandomMoves(cluster);
        this.schemas = new SchemaChanges(cluster);
        this.recovery = new RecoveryWaiter(cluster);
    }

    /** Returns every kind of fault. A kind that is listed twice occurs twice as often. */
    List<Fault.Kind> kinds() {
        return FaultCatalog.of(cluster, moves, schemas, strays);
    }

    ChaosReport run(FaultSchedule schedule, long seed, int seconds, CheckedLoad.Pace pace)
            throws IOException, InterruptedException, SQLException {
        say("seed " + seed + "; starting two regions, with four servers, three leaders and three followers");
        cluster.start(
                Traffic.SCHEMA,
                schedule.includes(FaultCatalog.JUMP_DATABASE_CLOCK) || schedule.includes(FaultCatalog.JUMP_NODE_CLOCK));
        awaitStart(recovery::everyProcessIsReady, recovery::statusIsClean);
        cluster.requireClocksToWork();
        strays.makeCopies();
        for (MysqlServer primary : cluster.primaries()) {
            new FullTable(primary).install();
        }
        faults.clockMoves(CLOCK_ERROR_MS);
        faults.bothClocksAhead(CLOCK_READING_ERROR_MS);
        var nemesis = new Nemesis(schedule, faults, this::say);
        long lengthMs = TimeUnit.SECONDS.toMillis(seconds);
        boolean healthy = true;
        for (long fromMs = 0; healthy && fromMs < lengthMs; fromMs += PHASE_MS_MAX) {
            long firstId = (1 + fromMs / PHASE_MS_MAX) * PHASE_IDS;
            try (var load = new CheckedLoad(cluster, faults, pace, seed + fromMs, firstId)) {
                warmUp(load, pace);
                Verdict before = load.verdict();
                long toMs = Math.min(lengthMs, fromMs + PHASE_MS_MAX);
                loadUnderFaults(load, pace, nemesis, fromMs, toMs);
                healthy = heal(load, nemesis);
                MinimumCoverage.underFaults(load.verdict().since(before), pace, toMs - fromMs)
                        .ifPresent(violations::add);
                healthy = healthy && check(load);
                if (healthy) {
                    MinimumCoverage.ofScenarios(load.verdict()).ifPresent(violations::add);
                    awaitReclaiming(toMs - fromMs);
                }
                history = history.plus(load.verdict());
                writePause = Collections.max(List.of(writePause, load.longestWritePause()));
            }
            healthy = healthy && restore(firstId);
        }
        cluster.stop();
        MinimumCoverage.ofOrders(FaultCatalog.MOVE_SHARD, nemesis.countByKind(), moves.begun())
                .ifPresent(violations::add);
        MinimumCoverage.ofOrders(FaultCatalog.CHANGE_SCHEMA, nemesis.countByKind(), schemas.applied())
                .ifPresent(violations::add);
        return new ChaosReport(
                seed,
                seconds,
                history,
                nemesis.countByKind(),
                moves.begun(),
                schemas.applied(),
                strays.refused(),
                restores,
                writePause,
                recoveredIn,
                violations);
    }

    private void awaitReclaiming(long phaseMs) throws IOException, InterruptedException {
        if (phaseMs >= RECLAIM_EVERY_MS) {
            say("waiting for tombstones to be reclaimed");
            recovery.await(() -> recovery.noneIsLeft(SystemTypes.RECLAIMABLE, "lists of tombstones to reclaim"))
                    .ifPresent(violations::add);
        }
    }

    /** Cold JVMs count as a fault, so the scheduled faults wait until a second's worth of writes has succeeded. */
    private void warmUp(CheckedLoad load, CheckedLoad.Pace pace) throws IOException, InterruptedException {
        awaitStart(() -> RecoveryWaiter.everyShardTakesWrites(load.clients()));
        faults.begin(System.nanoTime());
        load.start();
        awaitStart(() -> load.verdict().get(CoverageCounter.WRITES_ACKNOWLEDGED) < pace.writes()
                ? Optional.of("too few writes succeed")
                : Optional.empty());
        faults.end(System.nanoTime());
    }

    private boolean restore(long firstId) throws IOException, InterruptedException {
        say("restoring a database and its replica from a backup");
        restores++;
        Optional<String> problem = new RestoreDrill(cluster, recovery, firstId).run();
        problem.ifPresent(what -> violations.add("around a restore, " + what));
        if (problem.isEmpty()) {
            taoCheck();
        }
        return problem.isEmpty();
    }

    private void awaitStart(RecoveryWaiter.Probe... probes) throws IOException, InterruptedException {
        Optional<String> problem = recovery.await(probes);
        if (problem.isPresent()) {
            throw new IOException("the cluster did not start: " + problem.get());
        }
    }

    private void loadUnderFaults(CheckedLoad load, CheckedLoad.Pace pace, Nemesis nemesis, long fromMs, long toMs)
            throws IOException, InterruptedException {
        say("loading it under faults for " + (toMs - fromMs) / 1000 + " s");
        long start = System.nanoTime();
        long progressAtMs = fromMs + PROGRESS_MS;
        long windowFromMs = fromMs;
        Verdict beforeWindow = load.verdict();
        for (long nowMs = fromMs; nowMs < toMs; nowMs = fromMs + since(start).toMillis()) {
            boolean beforeFirstFault = nemesis.countByKind().isEmpty();
            if (beforeFirstFault || nowMs - windowFromMs >= PROGRESS_WINDOW_MS) {
                Verdict now = load.verdict();
                if (!beforeFirstFault) {
                    requireProgress(now.since(beforeWindow), pace, windowFromMs);
                }
                beforeWindow = now;
                windowFromMs = nowMs;
            }
            advance(nemesis, nowMs);
            if (strays.undecided().isPresent()) {
                // While a database is down, its copy is indistinguishable from a restore. So the schedule pauses until
                // the stray node has started, while the load goes on.
                long pausedAt = System.nanoTime();
                recovery.await(strays::undecided).ifPresent(violations::add);
                strays.giveUpWaiting();
                start += System.nanoTime() - pausedAt;
            }
            if (nowMs >= progressAtMs) {
                progressAtMs = nowMs + PROGRESS_MS;
                Verdict soFar = history.plus(load.verdict());
                say(String.format(
                        Locale.ROOT,
                        "%,d reads checked, %,d writes acknowledged, %,d violations",
                        soFar.get(CoverageCounter.READS_CHECKED),
                        soFar.get(CoverageCounter.WRITES_ACKNOWLEDGED),
                        soFar.violations() + violations.count()));
            }
            Thread.sleep(TICK_MS);
        }
        advance(nemesis, toMs);
        load.stop();
    }

    private void requireProgress(Verdict window, CheckedLoad.Pace pace, long fromMs) {
        MinimumCoverage.inWindow(window, pace, PROGRESS_WINDOW_MS)
                .ifPresent(what -> violations.add(
                        "in the " + PROGRESS_WINDOW_MS / 1000 + " s from second " + fromMs / 1000 + ", " + what));
    }

    /** A fault lasts until the processes that it ended have started again. */
    private void advance(Nemesis nemesis, long nowMs) throws IOException {
        nemesis.advanceTo(nowMs);
        cluster.supervise();
        strays.endIfOld();
        if (!nemesis.disrupts() && recovery.everyProcessIsReady().isEmpty()) {
            faults.end(System.nanoTime());
        }
    }

    /** Returns whether the cluster recovered. */
    private boolean heal(CheckedLoad load, Nemesis nemesis) throws IOException, InterruptedException {
        say("healing, and waiting for quiet");
        nemesis.healAll();
        strays.end();
        long start = System.nanoTime();
        Optional<String> problem = recovery.await(
                recovery::everyProcessIsReady,
                () -> unsettled(load),
                () -> RecoveryWaiter.everyShardTakesWrites(load.clients()),
                schemas::unfinished,
                recovery::statusIsClean,
                () -> recovery.noneIsLeft(SystemTypes.INTENTS, "intents"),
                recovery::replicasHaveCaughtUp);
        recoveredIn = Collections.max(List.of(recoveredIn, since(start)));
        problem.ifPresent(what -> violations.add("the cluster did not recover: " + what));
        return problem.isEmpty();
    }

    /** Checks the data, and returns whether the cluster stayed healthy meanwhile. */
    private boolean check(CheckedLoad load) throws IOException, InterruptedException, SQLException {
        say("reading everything back, and running tao check");
        Optional<String> problem = recovery.await(() -> {
            load.sweep();
            return Optional.empty();
        });
        if (problem.isEmpty()) {
            taoCheck();
            strays.checkCopies();
            say("loading it lightly with no fault, where no call may fail");
            faults.clear();
            problem = loadCalmly(load);
        }
        problem.ifPresent(what -> violations.add("the cluster did not stay whole: " + what));
        return problem.isEmpty();
    }

    /**
     * Stale reads and pending inverses are checked less strictly, so one round must have neither. It also goes on until every scenario is
     * reached, since under load a busy machine may be too slow for some, such as refreshing a row before it expires.
     */
    private Optional<String> loadCalmly(CheckedLoad load) throws IOException, InterruptedException {
        boolean wasCalm = false;
        for (int round = 0; round < CALM_ROUNDS_MAX; round++) {
            Verdict before = load.verdict();
            for (int i = 0; i < CALM_WRITES; i++) {
                load.startAFew();
                Thread.sleep(CALM_TICK_MS);
            }
            Optional<String> problem = recovery.await(() -> unsettled(load));
            Verdict calm = load.verdict().since(before);
            long stale = calm.get(CoverageCounter.READS_STALE);
            long pending = calm.get(CoverageCounter.WRITES_PENDING);
            wasCalm |= stale + pending == 0;
            if (problem.isPresent()
                    || (wasCalm && MinimumCoverage.ofScenarios(load.verdict()).isEmpty())) {
                return problem;
            }
            if (!wasCalm) {
                say(stale + " reads were stale and " + pending + " inverses pending");
            }
        }
        return wasCalm ? Optional.empty() : Optional.of("with no fault, reads stay stale or inverses pending");
    }

    private static Optional<String> unsettled(CheckedLoad load) {
        long left = load.outstanding();
        return left == 0
                ? Optional.empty()
                : Optional.of(left + " operations have not settled: " + load.describeOutstanding());
    }

    private void taoCheck() throws IOException, InterruptedException {
        ChildProcess check = cluster.run("check", "--server=" + cluster.anyFollower());
        Optional<String> late =
                recovery.await(() -> check.isAlive() ? Optional.of("tao check has not ended") : Optional.empty());
        if (late.isPresent()) {
            violations.add(late.get());
        } else if (check.exitCode() != 0) {
            String output = check.output().strip();
            Matcher total = CHECK_TOTAL.matcher(output);
            violations.add(total.find() ? Long.parseLong(total.group(1)) : 1, "tao check said:\n" + output);
        }
    }

    /** Prints progress, and also logs it with the time of day, to be read beside the nodes' logs. */
    private void say(String message) {
        environment.say("%s", message);
        try {
            Files.writeString(
                    environment.folder().resolve("chaos.log"),
                    OffsetDateTime.now(ZoneId.systemDefault()) + " " + message + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Duration since(long startNanos) {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
