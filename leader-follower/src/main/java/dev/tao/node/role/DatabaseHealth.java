package dev.tao.node.role;

import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a database answers. It logs only when that changes. */
public final class DatabaseHealth {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseHealth.class);

    private final String subject;
    private final Loop loop;
    private final Timings timings;
    private @Nullable TaoException failure;
    private long settledAtNanos;

    public DatabaseHealth(String subject, Loop loop, Timings timings) {
        this.subject = subject;
        this.loop = loop;
        this.timings = timings;
        this.settledAtNanos = loop.nanoTime();
    }

    public void succeeded() {
        if (failure != null) {
            LOG.info("{} is back", subject);
            settledAtNanos = loop.nanoTime() + timings.nanos(Timing.OUTAGE_SETTLING);
        }
        failure = null;
    }

    public void failed(TaoException cause) {
        if (failure == null) {
            LOG.warn("{}; trying again", cause.getMessage());
        }
        failure = cause;
    }

    /** Returns why the last attempt failed, or null if it did not. */
    public @Nullable TaoException failure() {
        return failure;
    }

    /** Returns false just after an outage, when every heartbeat has lapsed and a silent node need not be a dead one. */
    public boolean isSettled() {
        return failure == null && loop.nanoTime() - settledAtNanos >= 0;
    }
}
