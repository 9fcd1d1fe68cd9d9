package dev.tao.loadtest.run;

import dev.tao.loadtest.workload.Operation;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Collects the outcomes of one run. Each connection has its own histograms, so that their threads do not contend. */
public final class OutcomeRecorder {
    private final List<Map<Operation, Histogram>> byConnection;
    private final Map<String, Long> errors = new ConcurrentHashMap<>();
    private final LongAdder answered = new LongAdder();

    public OutcomeRecorder(int connections) {
        this.byConnection = Stream.<Map<Operation, Histogram>>generate(() -> new EnumMap<>(Operation.class))
                .limit(connections)
                .toList();
    }

    void record(int connection, Operation operation, long startNanos, @Nullable String errorCode) {
        if (errorCode != null) {
            errors.merge(errorCode, 1L, Long::sum);
            return;
        }
        long nanos = System.nanoTime() - startNanos;
        Map<Operation, Histogram> latencies = byConnection.get(connection);
        synchronized (latencies) {
            latencies
                    .computeIfAbsent(operation, unused -> new Histogram(LoadResult.DIGITS))
                    .recordValue(nanos);
        }
        answered.increment();
    }

    /** The figures so far, for the progress line. */
    public String describe(long nanos) {
        return String.format(
                Locale.ROOT,
                "%,d answered, %,.0f/s, %,d errors",
                answered.sum(),
                answered.sum() * 1e9 / Math.max(1, nanos),
                errors.values().stream().mapToLong(Long::longValue).sum());
    }

    /** Call only after every request has ended. */
    LoadResult finish(long rate, long nanos, long unsent, Histogram sendLag) {
        Map<Operation, Histogram> merged = new EnumMap<>(Operation.class);
        byConnection.forEach(latencies -> latencies.forEach(
                (operation, histogram) -> merged.computeIfAbsent(operation, unused -> new Histogram(LoadResult.DIGITS))
                        .add(histogram)));
        return new LoadResult(rate, nanos, merged, new TreeMap<>(errors), unsent, sendLag);
    }
}
