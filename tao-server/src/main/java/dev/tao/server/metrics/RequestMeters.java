package dev.tao.server.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The counts and latencies of one port's requests, by operation. Safe on any thread. */
public final class RequestMeters {
    private static final int SAMPLE_BITS = 6;
    static final int HITS_PER_SAMPLE = 1 << SAMPLE_BITS;

    private static final Duration[] BUCKETS = LongStream.of(
                    25, 100, 250, 1_000, 2_500, 10_000, 25_000, 100_000, 250_000, 1_000_000, 2_500_000, 10_000_000)
            .mapToObj(micros -> Duration.ofNanos(micros * 1000))
            .toArray(Duration[]::new);

    /** Looking a meter up in the registry costs more than a hit does. */
    private record Series(Timer latency, Map<String, Counter> byOutcome) {}

    private final MeterRegistry registry;
    private final Tags tags;
    private final Counter shed;
    private final Timer hitLatency;
    private final Map<String, Series> byOperation = new ConcurrentHashMap<>();

    RequestMeters(MeterRegistry registry, String role, String port) {
        this.registry = registry;
        this.tags = Tags.of("role", role, "port", port);
        this.hitLatency = timer("tao.hit", "Time to answer what needed no waiting, for one in " + HITS_PER_SAMPLE)
                .tags(tags)
                .register(registry);
        this.shed = Counter.builder("tao.shed")
                .description("Requests refused as overloaded")
                .tags(tags)
                .register(registry);
    }

    /** {@code failure} is the error's code, or null. */
    public void record(String operation, @Nullable String failure, long tookNanos) {
        count(operation, failure).latency().record(tookNanos, TimeUnit.NANOSECONDS);
    }

    /** Like {@link #record}, for a request that was answered without waiting. */
    public void recordAtOnce(String operation, @Nullable String failure, long arrivedNanos) {
        count(operation, failure);
        if (ThreadLocalRandom.current().nextInt(HITS_PER_SAMPLE) == 0) {
            timeHit(System.nanoTime() - arrivedNanos);
        }
    }

    void timeHit(long tookNanos) {
        hitLatency.record(tookNanos, TimeUnit.NANOSECONDS);
    }

    /** Picks one count in {@link #HITS_PER_SAMPLE}, with no fixed period that a client's pattern could match. */
    static boolean isSample(long count) {
        return (count * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SAMPLE_BITS) == 0;
    }

    private Series count(String operation, @Nullable String failure) {
        Series series = byOperation.get(operation);
        if (series == null) {
            series = byOperation.computeIfAbsent(
                    operation,
                    first -> new Series(
                            timer("tao.request", "Time to answer what had to wait")
                                    .tags(tags)
                                    .tag("op", operation)
                                    .register(registry),
                            new ConcurrentHashMap<>()));
        }
        String outcome = failure == null ? "ok" : failure;
        Counter counter = series.byOutcome().get(outcome);
        if (counter == null) {
            counter = Counter.builder("tao.requests")
                    .description("Requests answered, without the binary port's hits")
                    .tags(tags)
                    .tags("op", operation, "outcome", outcome)
                    .register(registry);
            series.byOutcome().put(outcome, counter);
        }
        counter.increment();
        if (outcome.equals("overloaded")) {
            shed.increment();
        }
        return series;
    }

    private static Timer.Builder timer(String name, String description) {
        return Timer.builder(name).description(description).serviceLevelObjectives(BUCKETS);
    }
}
