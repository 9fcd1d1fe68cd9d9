package dev.tao.node.role;

import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a database answers. It logs when that changes, and nothing in between. */
public final class DatabaseHealth {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseHealth.class);
    private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String subject;
    private final Loop loop;
    private @Nullable TaoException failure;
    private long settledAtNanos;

    public DatabaseHealth(String subject, Loop loop) {
        this.subject = subject;
        this.loop = loop;
        this.settledAtNanos = loop.nanoTime();
    }

    public void succeeded() {
        if (failure != null) {
            LOG.info("{} is back", subject);
            settledAtNanos = loop.nanoTime() + SETTLING_NANOS;
        }
        failure = null;
    }

    public void failed(TaoException cause) {
        if (failure == null) {
            LOG.warn("{}; trying again", cause.getMessage());
        }
        failure = cause;
    }

    /** Why the last attempt failed, or null if it did not. */
    public @Nullable TaoException failure() {
        return failure;
    }

    /** False just after an outage, when every heartbeat has lapsed and a silent node need not be a dead one. */
    public boolean isSettled() {
        return failure == null && loop.nanoTime() - settledAtNanos >= 0;
    }
}
