package dev.tao.server.gateway;

import dev.tao.server.metrics.RequestMeters;
import dev.tao.server.status.ClusterOverview;
import io.netty.channel.EventLoop;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway serves. Its functions are called on the event loops.
 *
 * @param clients opens the client of an event loop; it returns null on a leader
 * @param ready what {@code /readyz} reports
 * @param metrics the text of {@code /metrics}
 * @param clock the cluster's time, which does not follow jumps of this machine's clock
 */
public record Backend(
        Function<EventLoop, @Nullable GraphClient> clients,
        BooleanSupplier ready,
        RequestMeters requests,
        Supplier<CompletableFuture<String>> metrics,
        Supplier<CompletableFuture<ClusterOverview>> overview,
        InstantSource clock) {}
