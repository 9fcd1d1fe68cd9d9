package dev.tao.loadtest.compare;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One timed run.
 *
 * @param cpuSeconds of each server, by name
 * @param compilerSeconds the part of each that a JVM spent compiling
 * @param clientSeconds the CPU time of this process, which is not charged
 */
record Sample(
        long requests,
        double seconds,
        Map<String, Double> cpuSeconds,
        Map<String, Double> compilerSeconds,
        double clientSeconds,
        Map<Count, Long> counts,
        long p99Nanos) {
    private static final double LEAST_SECONDS = 1e-6;

    double perCpuSecond() {
        return requests / Math.max(LEAST_SECONDS, sum(cpuSeconds));
    }

    double totalCpuSeconds() {
        return sum(cpuSeconds);
    }

    double perSecond() {
        return requests / seconds;
    }

    long count(Count count) {
        return counts.getOrDefault(count, 0L);
    }

    double hitRate() {
        return (double) count(Count.HITS) / Math.max(1, count(Count.HITS) + count(Count.MISSES));
    }

    double compilingSeconds() {
        return sum(compilerSeconds);
    }

    Sample withoutCompiling() {
        Map<String, Double> rest = new LinkedHashMap<>(cpuSeconds);
        compilerSeconds.forEach((process, compiling) -> rest.merge(process, -compiling, Double::sum));
        return withCpu(rest);
    }

    /** Charges it for the trimming that its writes put off. */
    Sample withTrimming(double secondsPerWrite) {
        if (count(Count.WRITES) == 0) {
            return this;
        }
        Map<String, Double> all = new LinkedHashMap<>(cpuSeconds);
        all.put("trimming", secondsPerWrite * count(Count.WRITES));
        return withCpu(all);
    }

    private Sample withCpu(Map<String, Double> cpu) {
        return new Sample(requests, seconds, cpu, compilerSeconds, clientSeconds, counts, p99Nanos);
    }

    private static double sum(Map<String, Double> byProcess) {
        return byProcess.values().stream().mapToDouble(Double::doubleValue).sum();
    }
}
