package dev.tao.loadtest.compare;

import dev.tao.loadtest.servers.ProcessEnvironment;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Warms each contender up, then times them in turns, so that a change in the machine's load affects all equally. */
record InterleavedRounds(ProcessEnvironment environment, Scale scale) {
    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(30);
    private static final Duration SECOND_WARM_UP_MAX = Duration.ofSeconds(10);

    Map<Contender, TimedRuns> measure(List<Contender> contenders, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        return time(warm(contenders), fullRun);
    }

    /** Returns whether each contender became steady in the time allowed. */
    Map<Contender, Boolean> warm(List<Contender> contenders) throws IOException, SQLException, InterruptedException {
        return warm(contenders, WARM_UP_MAX);
    }

    Map<Contender, Boolean> warm(List<Contender> contenders, Duration longest)
            throws IOException, SQLException, InterruptedException {
        environment.pin();
        Map<Contender, Boolean> steady = new LinkedHashMap<>();
        for (Contender contender : contenders) {
            steady.put(contender, warm(contender, longest));
        }
        // One kind of request can deoptimise what a JVM compiled for another, so each is warmed again after all have
        // run.
        List<Contender> compiled = contenders.stream()
                .filter(contender -> contender.compilerSeconds() > 0)
                .toList();
        if (compiled.size() > 1) {
            for (Contender contender : compiled) {
                steady.put(contender, warm(contender, SECOND_WARM_UP_MAX));
            }
        }
        return steady;
    }

    /** Times contenders that have been warmed up. */
    Map<Contender, TimedRuns> time(Map<Contender, Boolean> warmed, Duration fullRun)
            throws IOException, SQLException, InterruptedException {
        Map<Contender, TimedRuns> series = new LinkedHashMap<>();
        warmed.forEach((contender, steady) ->
                series.put(contender, new TimedRuns(contender.name(), new ArrayList<>(), steady)));
        for (int run = 1; run <= scale.runs(); run++) {
            for (var contender : series.entrySet()) {
                Contender.Sample sample = contender.getKey().sample(scale.time(fullRun));
                contender.getValue().samples().add(sample);
                environment.say(
                        "%-24s run %d of %d: %,10.0f per CPU-second, %,10.0f per second",
                        contender.getKey().name(), run, scale.runs(), sample.perCpuSecond(), sample.perSecond());
            }
        }
        return series;
    }

    private boolean warm(Contender contender, Duration longest) throws IOException, SQLException, InterruptedException {
        environment.say("warming %s", contender.name());
        var warmUp = new WarmUp();
        long endNanos = System.nanoTime() + scale.time(longest).toNanos();
        while (!warmUp.isSteady() && System.nanoTime() - endNanos < 0) {
            double compiling = contender.compilerSeconds();
            Contender.Sample window = contender.sample(scale.time(WINDOW));
            warmUp.add(window.perCpuSecond(), (contender.compilerSeconds() - compiling) / window.seconds());
        }
        if (!warmUp.isSteady()) {
            environment.say("%s was not yet steady when its warm-up ended", contender.name());
        }
        return warmUp.isSteady();
    }
}
