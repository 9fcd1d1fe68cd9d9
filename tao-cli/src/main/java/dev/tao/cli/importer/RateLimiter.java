package dev.tao.cli.importer;

import dev.tao.client.Endpoint;
import java.util.function.Consumer;

/** How fast an import may go: no faster than {@code --rate}, nor than live reads can bear. */
final class RateLimiter implements AutoCloseable {
    /** What it costs the cluster to look a row up, as a part of writing it. */
    private static final double LOOK_UP_COST = 0.1;

    /** A row with this many bytes of fields costs the cluster as much again. */
    private static final double ROW_BYTES = 2_000;

    private final double rate;
    private final LatencyProbe canary;
    private final Throttle asked = new Throttle();
    private final Throttle borne = new Throttle();

    RateLimiter(WriteOptions options, Endpoint server, Consumer<String> report) {
        this.rate = options.rate;
        this.canary = new LatencyProbe(server, report);
        if (!options.fullSpeed) {
            canary.start();
        }
    }

    void awaitWrite(ImportRecord entry) throws InterruptedException {
        asked.take(1, rate);
        borne.take(1 + entry.bytes() / ROW_BYTES, canary.awaitRowsPerSecond());
    }

    void awaitLookUp(int rows) throws InterruptedException {
        borne.take(rows * LOOK_UP_COST, canary.awaitRowsPerSecond());
    }

    @Override
    public void close() {
        canary.close();
    }
}
