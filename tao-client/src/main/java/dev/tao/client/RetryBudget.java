package dev.tao.client;

import dev.tao.protocol.Limits;
import java.util.concurrent.TimeUnit;

/**
 * How many calls may wait to be sent again after {@code overloaded}. All of a burst may wait, since the cluster will
 * work it off. Under lasting overload, retries would multiply the load until refusing them was all that a node did.
 */
final class RetryBudget {
    private static final int CALLS_MAX = Limits.BATCH_OPS;
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** After this long with nothing shed, what comes next is a new burst. */
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(5);

    private int calls;
    private boolean everShed;
    private long firstShedNanos;
    private long lastShedNanos;

    synchronized boolean tryEnter(long nowNanos) {
        if (!everShed || nowNanos - lastShedNanos > CALM_NANOS) {
            firstShedNanos = nowNanos;
        }
        everShed = true;
        lastShedNanos = nowNanos;
        if (calls >= CALLS_MAX && nowNanos - firstShedNanos > BURST_NANOS) {
            return false;
        }
        calls++;
        return true;
    }

    synchronized void leave() {
        calls--;
    }
}
