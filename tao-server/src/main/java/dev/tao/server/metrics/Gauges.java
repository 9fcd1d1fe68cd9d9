package dev.tao.server.metrics;

import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.sql.Store;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The metrics that are read at each scrape, from a node's counters, the cluster's status and the pools. */
final class Gauges {
    private Gauges() {}

    static void ofNode(MeterRegistry registry, String role, Sampled<NodeStats> stats) {
        for (Stat stat : Stat.values()) {
            stat.metric().ifPresent(metric -> {
                ToDoubleFunction<Sampled<NodeStats>> value = last -> last.figure(all -> all.get(stat) * metric.scale());
                if (metric.isCounter()) {
                    FunctionCounter.builder(metric.name(), stats, value)
                            .description(metric.description())
                            .tag("role", role)
                            .register(registry);
                } else {
                    Gauge.builder(metric.name(), stats, value)
                            .description(metric.description())
                            .tag("role", role)
                            .register(registry);
                }
            });
        }
    }

    static void ofCluster(MeterRegistry registry, List<Store> stores, Sampled<ClusterStatus> status) {
        Gauge.builder(
                        "tao.unsettled.shards",
                        () -> status.figure(all -> all.problems().size()))
                .description("Shards that need tao recover")
                .register(registry);
        Gauge.builder(
                        "tao.stand.in.shards",
                        () -> status.figure(all -> all.nodes().stream()
                                .filter(ClusterStatus.Member::standsIn)
                                .mapToInt(ClusterStatus.Member::shards)
                                .sum()))
                .description("Shards that a follower leads, as no leader is alive")
                .register(registry);
        Gauge.builder(
                        "tao.followers",
                        () -> status.figure(all -> all.nodes().stream()
                                .filter(node -> node.role().equals("follower"))
                                .count()))
                .description("Followers that are alive, or were when the catalog was last read")
                .register(registry);
        for (int i = 0; i < stores.size(); i++) {
            var database = new OfDatabase(registry, status, i, stores.get(i).name());
            database.gauge(
                    "tao.database.up",
                    "Whether this node can read the database",
                    seen -> seen.failure().isEmpty() ? 1 : 0);
            database.gauge("tao.leaderless.shards", "Shards with no live leader", ClusterStatus.Database::leaderless);
            database.gauge(
                    "tao.outbox.inverses",
                    "Inverses, list entries and outcomes of transactions that are not yet delivered",
                    ClusterStatus.Database::pendingInverses);
            database.gauge(
                    "tao.outbox.age.seconds", "The age of the oldest of them", seen -> seen.oldestPendingMs() / 1e3);
            database.gauge(
                    "tao.intents",
                    "Parts of transactions that hold rows until they are resolved",
                    ClusterStatus.Database::intents);
            database.gauge(
                    "tao.intent.age.seconds", "The age of the oldest intent", seen -> seen.oldestIntentMs() / 1e3);
        }
    }

    static void ofPools(MeterRegistry registry, Store store) {
        IntStream.range(0, store.pools().size()).forEach(i -> {
            Tags tags = Tags.of(
                    "database", store.name(), "pool", store.pools().get(i).pool());
            Gauge.builder("tao.pool.queued", () -> store.pools().get(i).queued())
                    .description("Work that waits for a connection")
                    .tags(tags)
                    .register(registry);
            FunctionTimer.builder(
                            "tao.pool.wait",
                            store,
                            same -> same.pools().get(i).served(),
                            same -> (double) same.pools().get(i).waitedNanos(),
                            TimeUnit.NANOSECONDS)
                    .description("Time that work has waited for a connection")
                    .tags(tags)
                    .register(registry);
        });
    }

    private record OfDatabase(MeterRegistry registry, Sampled<ClusterStatus> status, int index, String database) {
        void gauge(String name, String description, ToDoubleFunction<ClusterStatus.Database> part) {
            Gauge.builder(
                            name,
                            () -> status.figure(
                                    all -> part.applyAsDouble(all.databases().get(index))))
                    .description(description)
                    .tag("database", database)
                    .register(registry);
        }
    }
}
