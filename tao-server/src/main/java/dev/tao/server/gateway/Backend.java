package dev.tao.server.gateway;

import dev.tao.client.Tao;
import dev.tao.server.metrics.RequestMeters;
import dev.tao.server.status.ClusterOverview;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway serves. Its functions are called on the event loops.
 *
 * @param tao what serves the graph; null on a leader
 * @param ready what {@code /readyz} reports
 * @param metrics the text of {@code /metrics}
 * @param clock the cluster's time, which does not follow jumps of this machine's clock
 */
public record Backend(
        @Nullable Tao tao,
        BooleanSupplier ready,
        RequestMeters requests,
        Supplier<CompletableFuture<String>> metrics,
        Supplier<CompletableFuture<ClusterOverview>> overview,
        InstantSource clock) {}
