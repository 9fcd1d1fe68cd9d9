package dev.tao.server.metrics;

import dev.tao.node.placement.Databases;
import dev.tao.node.service.CallMeters;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeHealth;
import dev.tao.protocol.wire.NodeStats;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One process's metrics. */
public final class Metrics implements AutoCloseable {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<NodeMeters> nodes = new CopyOnWriteArrayList<>();
    private final List<Sampled<?>> sources = new CopyOnWriteArrayList<>();

    private final List<Sampled<NodeHealth>> healths = new CopyOnWriteArrayList<>();
    private final MultiGauge problems = MultiGauge.builder("tao.problem")
            .description("1 for each thing that this process finds wrong; tao status says more")
            .register(registry);

    /** Left to the first scrape, so that a process which is never scraped starts sooner. */
    private @Nullable JvmGcMetrics collector;

    public CallMeters forNode(ClusterHolder cluster, String role) {
        var meters = new NodeMeters(registry, cluster, role);
        nodes.add(meters);
        return meters;
    }

    public RequestMeters forGateway(String role) {
        return new RequestMeters(registry, role, "http");
    }

    public void watchNode(String role, InspectCall.Handler node, Executor loop) {
        var stats = new Sampled<NodeStats>(loop, node::getStats);
        sources.add(stats);
        Gauges.ofNode(registry, role, stats);
        var health = new Sampled<NodeHealth>(loop, node::getHealth);
        sources.add(health);
        healths.add(health);
    }

    public void watchCluster(Databases databases, InspectCall.Handler node, Executor loop) {
        var status = new Sampled<ClusterStatus>(loop, node::getStatus);
        sources.add(status);
        Gauges.ofCluster(registry, databases.stores(), status);
        Stream.concat(databases.stores().stream(), databases.local().stores().stream())
                .distinct()
                .forEach(store -> Gauges.ofPools(registry, store));
    }

    /** Returns the metrics in Prometheus's text format. It is written off the event loops. */
    public CompletableFuture<String> scrape() {
        return Joins.all(sources.stream().map(Sampled::refresh).toList()).thenApplyAsync(refreshed -> write());
    }

    @Override
    public synchronized void close() {
        if (collector != null) {
            collector.close();
        }
        registry.close();
    }

    private synchronized String write() {
        if (collector == null) {
            collector = new JvmGcMetrics();
            List.of(collector, new JvmMemoryMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                    .forEach(binder -> binder.bindTo(registry));
        }
        List<Tags> found = healths.stream()
                .flatMap(health -> health.value().stream())
                .flatMap(health -> health.problems().stream())
                .map(problem ->
                        Tags.of("kind", problem.kind(), "database", problem.database(), "cause", problem.cause()))
                .distinct()
                .toList();
        // A series of 0 tells a healthy node from one that lacks the metric.
        problems.register(
                found.isEmpty()
                        ? List.of(MultiGauge.Row.of(Tags.of("kind", "", "database", "", "cause", ""), 0))
                        : found.stream().map(tags -> MultiGauge.Row.of(tags, 1)).toList());
        nodes.forEach(NodeMeters::dropRemovedTypes);
        return registry.scrape();
    }
}
