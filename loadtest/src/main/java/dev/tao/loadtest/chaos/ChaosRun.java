package dev.tao.loadtest.chaos;

import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.FaultLog;
import dev.tao.loadtest.history.Traffic;
import dev.tao.loadtest.history.Verdict;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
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
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run: start the cluster, and then in spells load it under faults, heal it, check what is left, and restore a database. */
final class ChaosRun {
    private static final long TICK_MS = 50;
    private static final long CALM_TICK_MS = 10;
    private static final long PROGRESS_MS = 10_000;
    private static final long SPELL_MS_MAX = 300_000;

    /** Longer than a few faults in a row can stop all writes. */
    private static final long STRETCH_MS = 30_000;

    /** Each spell has ids of its own, beginning on shard 0. */
    private static final long SPELL_IDS = 64L * ChaosCluster.SHARDS;

    /** After the faults, so many writes and the reads that go with them must all succeed. */
    private static final int CALM_WRITES = 50;

    /** A busy machine makes some reads stale and some inverses pending, but not in so many rounds in a row. */
    private static final int CALM_ROUNDS_MAX = 40;

    /** Faults and a busy machine slow the load, but a spell that checks less than one in so many proves nothing. */
    private static final int SHORTFALL_FACTOR = 100;

    /** One clock's jump moves no edge's time, but a leader that starts during a short one may believe it. */
    private static final long CLOCK_ERROR_MS = 30_000;

    private static final Pattern CHECK_TOTAL = Pattern.compile("Found (\\d+) wrong");

    private final ProcessEnvironment environment;
    private final ChaosCluster cluster;
    private final ViolationLog violations;
    private final StrayNodes strays;
    private final RandomMoves moves;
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
        this.recovery = new RecoveryWaiter(cluster);
    }

    /** Every kind of fault, as often as it is dealt. */
    List<Fault.Kind> kinds() {
        return FaultCatalog.of(cluster, moves, strays);
    }

    ChaosReport run(FaultSchedule schedule, long seed, int seconds, CheckedLoad.Pace pace)
            throws IOException, InterruptedException, SQLException {
        say("seed " + seed + "; starting two regions, with four servers, three leaders and three followers");
        cluster.start(
                Traffic.SCHEMA,
                schedule.deals(FaultCatalog.JUMP_DATABASE_CLOCK) || schedule.deals(FaultCatalog.JUMP_NODE_CLOCK));
        awaitStart(recovery::everyProcessIsReady, recovery::statusIsClean);
        cluster.requireClocksToWork();
        strays.makeCopies();
        for (MysqlServer primary : cluster.primaries()) {
            new FullTable(primary).install();
        }
        faults.clockMoves(CLOCK_ERROR_MS);
        var nemesis = new Nemesis(schedule, faults, this::say);
        long lengthMs = TimeUnit.SECONDS.toMillis(seconds);
        boolean whole = true;
        for (long fromMs = 0; whole && fromMs < lengthMs; fromMs += SPELL_MS_MAX) {
            long firstId = (1 + fromMs / SPELL_MS_MAX) * SPELL_IDS;
            try (var load = new CheckedLoad(cluster, faults, pace, seed + fromMs, firstId)) {
                warmUp(load, pace);
                Verdict before = load.verdict();
                long toMs = Math.min(lengthMs, fromMs + SPELL_MS_MAX);
                loadUnderFaults(load, pace, nemesis, fromMs, toMs);
                whole = heal(load, nemesis);
                load.verdict().shortfall(least(before, pace, toMs - fromMs)).ifPresent(violations::add);
                whole = whole && check(load);
                history = history.plus(load.verdict());
                writePause = Collections.max(List.of(writePause, load.longestWritePause()));
            }
            whole = whole && restore(firstId);
        }
        cluster.stop();
        return new ChaosReport(
                seed,
                seconds,
                history,
                nemesis.countByKind(),
                moves.begun(),
                strays.refused(),
                restores,
                writePause,
                recoveredIn,
                violations);
    }

    /** What a spell must have counted by its end, given what its warm-up had. */
    private static Map<CoverageCounter, Long> least(Verdict warmUp, CheckedLoad.Pace pace, long lengthMs) {
        long reads = Math.max(1, pace.reads() * lengthMs / 1000 / SHORTFALL_FACTOR);
        long writes = Math.max(1, pace.writes() * lengthMs / 1000 / SHORTFALL_FACTOR);
        var more = new Verdict(
                Map.of(
                        CoverageCounter.READS_CHECKED,
                        reads,
                        CoverageCounter.READS_EXACT,
                        reads / 2,
                        CoverageCounter.READS_OF_LONG_LISTS,
                        reads / 100,
                        CoverageCounter.GATEWAY_CALLS,
                        reads / 20,
                        CoverageCounter.WRITES_ACKNOWLEDGED,
                        writes,
                        CoverageCounter.WRITES_DERIVED,
                        writes / 20,
                        CoverageCounter.WRITES_LARGE,
                        writes / 100,
                        CoverageCounter.QUERIES_CHECKED,
                        reads / 500,
                        CoverageCounter.CHANGES_CHECKED,
                        writes),
                0,
                List.of());
        return warmUp.plus(more).counts();
    }

    /** Cold JVMs are a fault of their own, so the others wait for a second's worth of writes. */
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
        Optional<String> amiss = new RestoreDrill(cluster, recovery, firstId).run();
        amiss.ifPresent(what -> violations.add("around a restore, " + what));
        if (amiss.isEmpty()) {
            taoCheck();
        }
        return amiss.isEmpty();
    }

    private void awaitStart(RecoveryWaiter.Probe... probes) throws IOException, InterruptedException {
        Optional<String> amiss = recovery.await(probes);
        if (amiss.isPresent()) {
            throw new IOException("the cluster did not start: " + amiss.get());
        }
    }

    private void loadUnderFaults(CheckedLoad load, CheckedLoad.Pace pace, Nemesis nemesis, long fromMs, long toMs)
            throws IOException, InterruptedException {
        say("loading it under faults for " + (toMs - fromMs) / 1000 + " s");
        long start = System.nanoTime();
        long progressAtMs = fromMs + PROGRESS_MS;
        long stretchFromMs = fromMs;
        Verdict beforeStretch = load.verdict();
        for (long nowMs = fromMs; nowMs < toMs; nowMs = fromMs + since(start).toMillis()) {
            boolean beforeFirstFault = nemesis.countByKind().isEmpty();
            if (beforeFirstFault || nowMs - stretchFromMs >= STRETCH_MS) {
                Verdict now = load.verdict();
                if (!beforeFirstFault) {
                    requireProgress(now.since(beforeStretch), pace, stretchFromMs);
                }
                beforeStretch = now;
                stretchFromMs = nowMs;
            }
            advance(nemesis, nowMs);
            if (strays.undecided().isPresent()) {
                // While a database is down, its copy passes for a restore. So the schedule waits, and the load goes on.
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

    /** Only writes are counted, since one that is unanswered holds up the checking of all reads. */
    private void requireProgress(Verdict stretch, CheckedLoad.Pace pace, long fromMs) {
        long writes = Math.max(1, pace.writes() * STRETCH_MS / 1000 / SHORTFALL_FACTOR);
        stretch.shortfall(Map.of(CoverageCounter.WRITES_ACKNOWLEDGED, writes))
                .ifPresent(what -> violations.add(
                        "in the " + STRETCH_MS / 1000 + " s from second " + fromMs / 1000 + ", " + what));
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

    /** Returns whether the cluster became whole again. */
    private boolean heal(CheckedLoad load, Nemesis nemesis) throws IOException, InterruptedException {
        say("healing, and waiting for quiet");
        nemesis.healAll();
        strays.end();
        long start = System.nanoTime();
        Optional<String> amiss = recovery.await(
                recovery::everyProcessIsReady,
                () -> unsettled(load),
                () -> RecoveryWaiter.everyShardTakesWrites(load.clients()),
                recovery::statusIsClean,
                recovery::replicasHaveCaughtUp);
        recoveredIn = Collections.max(List.of(recoveredIn, since(start)));
        amiss.ifPresent(what -> violations.add("the cluster did not recover: " + what));
        return amiss.isEmpty();
    }

    /** Returns whether it could be done. */
    private boolean check(CheckedLoad load) throws IOException, InterruptedException, SQLException {
        say("reading everything back, and running tao check");
        Optional<String> amiss = recovery.await(() -> {
            load.sweep();
            return Optional.empty();
        });
        if (amiss.isEmpty()) {
            taoCheck();
            strays.checkCopies();
            say("loading it lightly with no fault, where no call may fail");
            faults.clear();
            amiss = loadCalmly(load);
        }
        amiss.ifPresent(what -> violations.add("the cluster did not stay whole: " + what));
        return amiss.isEmpty();
    }

    /** A stale read and a pending inverse are held to less, so there must come a round that has neither. */
    private Optional<String> loadCalmly(CheckedLoad load) throws IOException, InterruptedException {
        for (int round = 0; round < CALM_ROUNDS_MAX; round++) {
            Verdict before = load.verdict();
            for (int i = 0; i < CALM_WRITES; i++) {
                load.startAFew();
                Thread.sleep(CALM_TICK_MS);
            }
            Optional<String> amiss = recovery.await(() -> unsettled(load));
            Verdict calm = load.verdict().since(before);
            long stale = calm.get(CoverageCounter.READS_STALE);
            long pending = calm.get(CoverageCounter.WRITES_PENDING);
            if (amiss.isPresent() || stale + pending == 0) {
                return amiss;
            }
            say(stale + " reads were stale and " + pending + " inverses pending");
        }
        return Optional.of("with no fault, reads stay stale or inverses pending");
    }

    private static Optional<String> unsettled(CheckedLoad load) {
        return Optional.of(load.outstanding())
                .filter(left -> left > 0)
                .map(left -> left + " operations have not settled: " + load.describeOutstanding());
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

    /** Also to a log with the time of day, to be read beside the nodes' logs. */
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
