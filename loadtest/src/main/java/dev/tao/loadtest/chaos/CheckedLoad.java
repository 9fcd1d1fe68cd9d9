package dev.tao.loadtest.chaos;

import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.history.CheckedClient;
import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.FaultLog;
import dev.tao.loadtest.history.HistoryChecker;
import dev.tao.loadtest.history.SimpleReads;
import dev.tao.loadtest.history.Traffic;
import dev.tao.loadtest.history.Verdict;
import dev.tao.loadtest.run.HttpLoop;
import dev.tao.protocol.async.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Sends the checker's traffic at a steady rate. It runs on its own event loop, and one other thread controls it. */
final class CheckedLoad implements AutoCloseable {
    /** Shorter than many faults, so that writes end with unknown outcomes. */
    private static final Duration DEADLINE = Duration.ofSeconds(3);

    /** Few enough that reads and writes meet, and too many for the tiny caches. */
    private static final int IDS = 64;

    private static final int FAN_OUT = 6;
    private static final int LONG_LISTS = 3;
    private static final int LONG_LENGTH = 400;
    private static final int LONG_SHARE = 16;

    /** A loop that is held up for this long shows that the machine is starved, which is a fault too. */
    private static final long STARVED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long READ_TICK_MS = 10;

    /** Writes start in bursts, so that they race each other and share commits. */
    private static final long WRITE_TICK_MS = 100;

    /** Few, or on a busy machine calls would queue past their deadline and their retries would be all the load. */
    private static final int OPEN_READS_MAX = 1_024;

    private static final int OPEN_WRITES_MAX = 256;

    private static final double CATCH_UP_SPEED = 2;

    /**
     * While writes are stalled, reads slow to this share of their rate, since on a busy machine they may be the cause.
     */
    private static final double TRICKLE_SPEED = 0.1;

    private static final int CALM_OPEN_MAX = 32;
    private static final int CALM_READS = 8;

    private static final long STANDSTILL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** Operations to start in a second. */
    record Pace(int reads, int simpleReads, int writes) {}

    private final HttpLoop loop = new HttpLoop();
    private final List<Tao> clients = new ArrayList<>();
    /** The clients of the simple reads, by their follower's address. */
    private final Map<String, Tao> readers = new HashMap<>();

    private final CompletableFuture<Throwable> crash = new CompletableFuture<>();
    private final FaultLog faults;
    private final HistoryChecker checker;
    private final Traffic traffic;
    private final Pacer reads;
    private final Pacer simpleReads;
    private final Pacer writes;
    private volatile boolean running;
    private volatile long writePauseNanosMax;
    private long writesStarted;
    private long writesSettled;
    private long acknowledged;
    private long acknowledgedAtNanos;

    /** Connects a client for each follower, with that one's tier as its home, and one for each gateway. */
    CheckedLoad(ChaosCluster cluster, FaultLog faults, Pace pace, long seed, long firstId) {
        this.faults = faults;
        List<String> followers =
                cluster.followers().stream().map(cluster::addressOf).toList();
        var random = new SplittableRandom(seed);
        loop.vertx().exceptionHandler(crash::complete);
        List<Tao> readerOfShard;
        try (Admin admin = Admin.connect(followers.get(0))) {
            clients.add(cluster.clientClock().connect(followers.get(0), DEADLINE));
            followers.stream().skip(1).forEach(follower -> clients.add(Tao.connect(List.of(follower), DEADLINE)));
            List<CheckedClient> gateways = cluster.followers().stream()
                    .<CheckedClient>map(node -> new GatewayClient(
                            loop.vertx(),
                            cluster.httpPort(node),
                            admin.cluster().schema(),
                            random,
                            DEADLINE))
                    .toList();
            checker = new HistoryChecker(admin.cluster(), faults);
            traffic = new Traffic(
                    admin.cluster(),
                    new Traffic.Clients(clients, gateways),
                    loop,
                    random,
                    checker,
                    new Traffic.Shape(
                            firstId,
                            IDS,
                            FAN_OUT,
                            LONG_LISTS,
                            LONG_LENGTH,
                            LONG_SHARE,
                            true,
                            EnumSet.allOf(Traffic.Feature.class)));
            readerOfShard = IntStream.range(0, ChaosCluster.SHARDS)
                    .mapToObj(cluster::largeCacheOf)
                    .map(follower ->
                            readers.computeIfAbsent(follower, address -> Tao.connect(List.of(address), DEADLINE)))
                    .toList();
        } catch (RuntimeException e) {
            close();
            throw e;
        }

        SimpleReads simple = traffic.simpleReads(readerOfShard::get);
        simpleReads = new Pacer(pace.simpleReads(), () -> true, simple::start);
        reads = new Pacer(
                pace.reads(),
                () -> traffic.outstanding() - simple.outstanding() - openWrites() < OPEN_READS_MAX,
                traffic::read);
        writes = new Pacer(pace.writes(), () -> openWrites() < OPEN_WRITES_MAX, () -> {
            writesStarted++;
            traffic.write();
        });
    }

    List<Tao> clients() {
        return clients;
    }

    void start() {
        running = true;
        loop.execute(() -> {
            acknowledgedAtNanos = loop.nanoTime();
            repeat(
                    READ_TICK_MS,
                    elapsedNanos -> {
                        reads.startThoseDue(elapsedNanos, writesFlow() ? CATCH_UP_SPEED : TRICKLE_SPEED);
                        simpleReads.startThoseDue(elapsedNanos, writesFlow() ? CATCH_UP_SPEED : 1);
                    },
                    loop.nanoTime());
            repeat(
                    WRITE_TICK_MS,
                    elapsedNanos -> {
                        updateWriteProgress();
                        writes.startThoseDue(elapsedNanos, CATCH_UP_SPEED);
                    },
                    loop.nanoTime());
        });
    }

    /** Starts no more operations. */
    void stop() {
        running = false;
    }

    long outstanding() {
        return onLoop(traffic::outstanding);
    }

    String describeOutstanding() {
        return onLoop(traffic::describeOutstanding);
    }

    /** Reads everything through every client. */
    void sweep() {
        Futures.await(onLoop(traffic::sweep));
    }

    /** Starts a few operations at a time, so that the load itself cannot be why one fails. */
    void startAFew() {
        loop.execute(() -> {
            if (traffic.outstanding() < CALM_OPEN_MAX) {
                traffic.write();
                IntStream.range(0, CALM_READS).forEach(read -> traffic.read());
            }
        });
    }

    Verdict verdict() {
        return onLoop(checker::verdict);
    }

    /** The longest time in which no write at all was acknowledged, to a tenth of a second. */
    Duration longestWritePause() {
        return Duration.ofNanos(writePauseNanosMax);
    }

    @Override
    public void close() {
        running = false;
        loop.vertx().close();
        clients.forEach(Tao::close);
        readers.values().forEach(Tao::close);
    }

    /** Runs the task periodically, passing it the nanoseconds since its last run. */
    private void repeat(long pauseMs, LongConsumer task, long lastNanos) {
        if (running) {
            long now = loop.nanoTime();
            if (now - lastNanos > STARVED_NANOS) {
                faults.add(lastNanos, now);
            }
            task.accept(now - lastNanos);
            loop.schedule(pauseMs, () -> repeat(pauseMs, task, now));
        }
    }

    private boolean writesFlow() {
        return acknowledged > 0 && loop.nanoTime() - acknowledgedAtNanos < STANDSTILL_NANOS;
    }

    private long openWrites() {
        return writesStarted - writesSettled;
    }

    private void updateWriteProgress() {
        long now = loop.nanoTime();
        Verdict verdict = checker.verdict();
        long total = verdict.get(CoverageCounter.WRITES_ACKNOWLEDGED);
        writesSettled =
                total + verdict.get(CoverageCounter.WRITES_REFUSED) + verdict.get(CoverageCounter.WRITES_UNKNOWN);
        writePauseNanosMax = Math.max(writePauseNanosMax, now - acknowledgedAtNanos);
        if (total > acknowledged) {
            acknowledged = total;
            acknowledgedAtNanos = now;
        }
    }

    /** Runs a task on the loop. If the checker has thrown, its verdict cannot be trusted, so the run ends. */
    private <T> T onLoop(Supplier<T> task) {
        T value = CompletableFuture.supplyAsync(task, loop).join();
        if (crash.isDone()) {
            throw new IllegalStateException("the load or its checker failed", crash.join());
        }
        return value;
    }
}
