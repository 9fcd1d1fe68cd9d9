package dev.tao.loadtest.history;

import java.util.concurrent.CompletableFuture;

/** Traffic on rows of its own, which checks one guarantee by invariants of its own and not by stamps. */
interface Scenario {
    /** Starts one more operation or round, unless it has enough under way. */
    void start();

    /** Checks all that it has done. The cluster must be idle. */
    CompletableFuture<?> verify();
}
