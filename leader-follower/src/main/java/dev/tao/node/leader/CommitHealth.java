package dev.tao.node.leader;

import dev.tao.node.role.DatabaseHealth;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.TaoException;
import dev.tao.sql.StatementFailure;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether commits to one database go through. It logs a run of failures once, and again when that has ended. */
final class CommitHealth {
    private static final Logger LOG = LoggerFactory.getLogger(CommitHealth.class);

    /** A database that fails only some commits is failing, so one success does not end the run. */
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** Longer than a wait for a lock, whose error says more. */
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final String database;
    private final DatabaseHealth reachability;
    private final Loop loop;
    private @Nullable TaoException failure;
    private long failedNanos;
    private boolean lastFailed;
    private boolean logged;
    private OptionalLong beganNanos = OptionalLong.empty();

    CommitHealth(String database, DatabaseHealth reachability, Loop loop) {
        this.database = database;
        this.reachability = reachability;
        this.loop = loop;
    }

    void onBegun() {
        beganNanos = OptionalLong.of(loop.nanoTime());
    }

    void onEnded() {
        beganNanos = OptionalLong.empty();
    }

    void onWritten() {
        lastFailed = false;
    }

    void onFailed(TaoException cause) {
        failure = cause;
        failedNanos = loop.nanoTime();
        // A lost connection is tried again by the heartbeat, so only a refusal needs a commit to clear it.
        lastFailed = StatementFailure.kindOf(cause) != StatementFailure.Kind.CONNECTION;
        if (!logged && reachability.failure() == null) {
            logged = true;
            LOG.warn("commits to {} are failing: {}", database, cause.getMessage());
        }
    }

    /** Whether only another commit can show that the trouble is over. */
    boolean needsProbe() {
        return lastFailed;
    }

    /** Called a few times a second. */
    void check() {
        long now = loop.nanoTime();
        if (beganNanos.isPresent() && now - beganNanos.getAsLong() > STALL_NANOS) {
            onFailed(TaoException.unavailable("a commit has had no answer for over 3 s"));
        } else if (failure != null && !lastFailed && now - failedNanos > CALM_NANOS) {
            if (logged) {
                LOG.info("commits to {} succeed again", database);
            }
            failure = null;
            logged = false;
        }
    }

    /** A heartbeat that fails counts too: no commit is even tried then. */
    Optional<NodeProblem> problem() {
        return Optional.ofNullable(reachability.failure() == null ? failure : reachability.failure())
                .map(cause -> new NodeProblem(
                        NodeProblem.COMMITS,
                        database,
                        StatementFailure.kindOf(cause).name().toLowerCase(Locale.ROOT),
                        "commits to " + database + " are failing: " + cause.getMessage()));
    }
}
