package dev.tao.server.testing;

import dev.tao.client.Tao;
import dev.tao.node.access.Keyring;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.server.access.AccessSettings;
import dev.tao.server.access.ListenerConfig;
import dev.tao.server.gateway.Backend;
import dev.tao.server.gateway.Gateway;
import dev.tao.server.gateway.GraphClient;
import dev.tao.server.metrics.Metrics;
import io.vertx.core.Vertx;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** An open gateway with no node behind it. */
public final class BareGateway {
    private BareGateway() {}

    public static Gateway start(
            Vertx vertx, int eventLoops, int port, Tao tao, BooleanSupplier ready, MemoryBudgets memory) {
        return Gateway.start(
                vertx, eventLoops, new ListenerConfig("127.0.0.1", keyring(), null), port, backend(tao, ready), memory);
    }

    public static Keyring keyring() {
        return new Keyring("secret", true, AccessSettings.NONE.given());
    }

    public static Backend backend(Tao tao, BooleanSupplier ready) {
        var metrics = new Metrics();
        return new Backend(
                loop -> tao == null ? null : new GraphClient(tao, null),
                ready,
                metrics.forGateway("follower"),
                metrics::scrape,
                CompletableFuture::new,
                InstantSource.system());
    }
}
