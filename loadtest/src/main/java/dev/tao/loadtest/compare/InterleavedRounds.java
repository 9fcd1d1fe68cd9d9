package dev.tao.loadtest.compare;

import dev.tao.loadtest.servers.ProcessEnvironment;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Warms each side, then times them in turns, so that a change in the machine's load falls on all alike. */
record InterleavedRounds(ProcessEnvironment environment, Scale scale) {
    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(30);
    private static final Duration SECOND_WARM_UP_MAX = Duration.ofSeconds(10);

    Map<Contender, TimedRuns> measure(List<Contender> sides, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        return time(warm(sides), fullRun);
    }

    /** Returns whether each side became steady in the time allowed. */
    Map<Contender, Boolean> warm(List<Contender> sides) throws IOException, SQLException, InterruptedException {
        return warm(sides, WARM_UP_MAX);
    }

    Map<Contender, Boolean> warm(List<Contender> sides, Duration longest)
            throws IOException, SQLException, InterruptedException {
        environment.pin();
        Map<Contender, Boolean> steady = new LinkedHashMap<>();
        for (Contender side : sides) {
            steady.put(side, warm(side, longest));
        }
        // One kind of request can undo what a JVM compiled for another, so each goes again once all have been seen.
        List<Contender> compiled =
                sides.stream().filter(side -> side.compilerSeconds() > 0).toList();
        if (compiled.size() > 1) {
            for (Contender side : compiled) {
                steady.put(side, warm(side, SECOND_WARM_UP_MAX));
            }
        }
        return steady;
    }

    /** Times sides that {@link #warm} has been through. */
    Map<Contender, TimedRuns> time(Map<Contender, Boolean> warmed, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        Map<Contender, TimedRuns> series = new LinkedHashMap<>();
        warmed.forEach((side, steady) -> series.put(side, new TimedRuns(side.name(), new ArrayList<>(), steady)));
        for (int run = 1; run <= scale.runs(); run++) {
            for (var side : series.entrySet()) {
                Contender.Sample sample = side.getKey().sample(scale.time(fullRun));
                side.getValue().samples().add(sample);
                environment.say(
                        "%-24s run %d of %d: %,10.0f per CPU-second, %,10.0f per second",
                        side.getKey().name(), run, scale.runs(), sample.perCpuSecond(), sample.perSecond());
            }
        }
        return series;
    }

    private boolean warm(Contender side, Duration longest) throws IOException, SQLException, InterruptedException {
        environment.say("warming %s", side.name());
        var warmUp = new WarmUp();
        long endNanos = System.nanoTime() + scale.time(longest).toNanos();
        while (!warmUp.isSteady() && System.nanoTime() - endNanos < 0) {
            double compiling = side.compilerSeconds();
            Contender.Sample window = side.sample(scale.time(WINDOW));
            warmUp.add(window.perCpuSecond(), (side.compilerSeconds() - compiling) / window.seconds());
        }
        if (!warmUp.isSteady()) {
            environment.say("%s was not yet steady when its warm-up ended", side.name());
        }
        return warmUp.isSteady();
    }
}
