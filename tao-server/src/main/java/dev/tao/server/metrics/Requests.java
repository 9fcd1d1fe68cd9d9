package dev.tao.server.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The counts and latencies of one port's requests, by operation. Safe on any thread. */
public final class Requests {
    private static final Duration[] BUCKETS = LongStream.of(
                    25, 100, 250, 1_000, 2_500, 10_000, 25_000, 100_000, 250_000, 1_000_000, 2_500_000, 10_000_000)
            .mapToObj(micros -> Duration.ofNanos(micros * 1000))
            .toArray(Duration[]::new);

    /** Looking a meter up in the registry costs more than a hit does. */
    private record Series(Timer latency, Map<String, Counter> byOutcome) {}

    private final MeterRegistry registry;
    private final Tags tags;
    private final Counter shed;
    private final Map<String, Series> byOperation = new ConcurrentHashMap<>();

    Requests(MeterRegistry registry, String role, String port) {
        this.registry = registry;
        this.tags = Tags.of("role", role, "port", port);
        this.shed = Counter.builder("tao.shed")
                .description("Requests refused as overloaded")
                .tags(tags)
                .register(registry);
    }

    /** {@code failure} is the error's code, or null. */
    public void record(String operation, @Nullable String failure, long tookNanos) {
        Series series = byOperation.computeIfAbsent(
                operation,
                first -> new Series(
                        timer("tao.request", "Time to answer, without the binary port's hits")
                                .tags(tags)
                                .tag("op", operation)
                                .register(registry),
                        new ConcurrentHashMap<>()));
        series.latency().record(tookNanos, TimeUnit.NANOSECONDS);
        Counter counter = series.byOutcome()
                .computeIfAbsent(
                        failure == null ? "ok" : failure,
                        outcome -> Counter.builder("tao.requests")
                                .description("Requests answered, without the binary port's hits")
                                .tags(tags)
                                .tags("op", operation, "outcome", outcome)
                                .register(registry));
        counter.increment();
        if ("overloaded".equals(failure)) {
            shed.increment();
        }
    }

    static Timer.Builder timer(String name, String description) {
        return Timer.builder(name).description(description).serviceLevelObjectives(BUCKETS);
    }
}
