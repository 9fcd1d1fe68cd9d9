package dev.tao.loadtest.compare;

import dev.tao.loadtest.servers.ProcessEnvironment;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Warms each contender up, then times them in turns, so that a change in the machine's load affects all equally. */
record InterleavedRounds(ProcessEnvironment environment, Scale scale) {
    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(16);
    private static final Duration SECOND_WARM_UP_MAX = Duration.ofSeconds(4);

    private static final Duration QUIET_WAIT_MAX = Duration.ofSeconds(1);
    private static final double QUIET_SHARE_MAX = 0.15;
    private static final long POLL_MS = 50;

    /** Warms up on every core, so that compilers can use what the driver leaves. The runs are in the contenders' order. */
    List<TimedRuns> measure(List<Contender> contenders, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        environment.unpin();
        warm(contenders, WARM_UP_MAX);
        environment.pin();
        // One kind of request can deoptimise what a JVM compiled for another, so each is warmed again after all have
        // run.
        warm(contenders.stream().filter(Contender::hasCompiler).toList(), SECOND_WARM_UP_MAX);
        return time(contenders, fullRun);
    }

    /**
     * As {@link #measure}, for contenders that share their servers, and so can warm up in one go. The {@code light} ones
     * make too few requests to get code compiled soon, so they join the warm-up late. Their runs come last.
     */
    List<TimedRuns> measureTogether(List<Contender> heavy, List<Contender> light, Duration warmUpMax, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        List<Contender> all = Stream.concat(heavy.stream(), light.stream()).toList();
        environment.unpin();
        warm(Contender.inTurn(heavy.get(0).name() + " and its like", heavy), warmUpMax);
        if (!light.isEmpty()) {
            warm(Contender.inTurn("all", all), warmUpMax.dividedBy(3));
        }
        environment.pin();
        return time(all, fullRun);
    }

    /** Returns whether all became steady in the time allowed. */
    boolean warm(List<Contender> contenders, Duration longest) throws IOException, SQLException, InterruptedException {
        boolean steady = true;
        for (Contender contender : contenders) {
            steady &= warm(contender, longest);
        }
        return steady;
    }

    /** Times contenders that have been warmed up. */
    List<TimedRuns> time(List<Contender> contenders, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        List<TimedRuns> series = contenders.stream()
                .map(contender -> new TimedRuns(contender.name(), new ArrayList<>()))
                .toList();
        for (int run = 1; run <= scale.runs(); run++) {
            for (int i = 0; i < contenders.size(); i++) {
                Sample whole = contenders.get(i).sample(scale.time(fullRun));
                Sample sample = scale.quick() ? whole.withoutCompiling() : whole;
                series.get(i).samples().add(sample);
                awaitQuiet(contenders.get(i));
                environment.say(
                        "%-30s run %d of %d: %,10.0f per CPU-second, %,10.0f per second",
                        contenders.get(i).name(), run, scale.runs(), sample.perCpuSecond(), sample.perSecond());
            }
        }
        return series;
    }

    /** A compiler or InnoDB's purge that ran on into the next turn would slow that contender, or even be charged to it. */
    private void awaitQuiet(Contender contender) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + scale.time(QUIET_WAIT_MAX).toNanos();
        double before = Double.NEGATIVE_INFINITY;
        while (!scale.quick()
                && contender.cpuSeconds() - before > QUIET_SHARE_MAX * POLL_MS / 1e3
                && System.nanoTime() - endNanos < 0) {
            before = contender.cpuSeconds();
            Thread.sleep(POLL_MS);
        }
    }

    private boolean warm(Contender contender, Duration longest) throws IOException, SQLException, InterruptedException {
        environment.say("warming %s", contender.name());
        if (!contender.hasCompiler()) {
            // This is for the driver.
            contender.work().run(scale.time(WINDOW));
            return true;
        }
        var warmUp = new WarmUp();
        long endNanos = System.nanoTime() + scale.time(longest).toNanos();
        while (!warmUp.isSteady() && System.nanoTime() - endNanos < 0) {
            Sample window = contender.sample(scale.time(WINDOW));
            warmUp.add(window.perCpuSecond(), window.compilingSeconds() / window.seconds());
        }
        if (!warmUp.isSteady()) {
            environment.say("%s was not yet steady when its warm-up ended", contender.name());
        }
        return warmUp.isSteady();
    }
}
