package dev.tao.loadtest.compare;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.servers.ChildProcess;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One side of a comparison.
 *
 * @param processes every server that takes part
 * @param charged those whose CPU time the requests are divided by
 */
record Contender(String name, List<ChildProcess> processes, List<ChildProcess> charged, Work work) {
    /** Linux's unit of CPU time. A shorter run is charged this much. */
    private static final double TICK_SECONDS = 0.01;

    interface Work {
        /** Makes requests for about this long, and returns how many were answered. */
        long run(Duration duration) throws IOException, SQLException, InterruptedException;
    }

    /** One timed run. */
    record Sample(long requests, double seconds, double chargedSeconds, Map<String, Double> cpuSeconds) {
        double perCpuSecond() {
            return requests / Math.max(TICK_SECONDS, chargedSeconds);
        }

        double perSecond() {
            return requests / seconds;
        }
    }

    Contender(String name, List<ChildProcess> processes, Work work) {
        this(name, processes, processes, work);
    }

    Sample sample(Duration duration) throws IOException, SQLException, InterruptedException {
        Map<String, Double> cpuSeconds = new LinkedHashMap<>();
        for (ChildProcess process : processes) {
            cpuSeconds.put(process.name(), -process.cpuSeconds());
        }
        long start = System.nanoTime();
        long requests = work.run(duration);
        double seconds = (System.nanoTime() - start) / 1e9;
        for (ChildProcess process : processes) {
            cpuSeconds.merge(process.name(), process.cpuSeconds(), Double::sum);
        }
        double chargedSeconds = charged.stream()
                .mapToDouble(process -> requireNonNull(cpuSeconds.get(process.name())))
                .sum();
        return new Sample(requests, seconds, chargedSeconds, cpuSeconds);
    }

    double compilerSeconds() {
        return processes.stream().mapToDouble(ChildProcess::compilerSeconds).sum();
    }
}
