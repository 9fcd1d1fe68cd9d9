package dev.tao.node.leader;

import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.TaoException;
import dev.tao.sql.StatementFailure;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether commits to one database succeed. It logs a run of failures once at its start and once at its end. One
 * success does not end a run, since a database that fails only some commits is still failing.
 */
final class CommitHealth {
    private static final Logger LOG = LoggerFactory.getLogger(CommitHealth.class);

    private final String database;
    private final DatabaseHealth reachability;
    private final Loop loop;
    private final Timings timings;
    private @Nullable TaoException failure;
    private long failedNanos;
    private boolean lastFailed;
    private boolean logged;
    private OptionalLong beganNanos = OptionalLong.empty();

    CommitHealth(String database, DatabaseHealth reachability, Loop loop, Timings timings) {
        this.database = database;
        this.reachability = reachability;
        this.loop = loop;
        this.timings = timings;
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

    /** Returns whether only another commit can show that the failures are over. */
    boolean needsProbe() {
        return lastFailed;
    }

    /** Called a few times a second. */
    void check() {
        long now = loop.nanoTime();
        if (beganNanos.isPresent() && now - beganNanos.getAsLong() > timings.nanos(Timing.COMMIT_STALL)) {
            onFailed(TaoException.unavailable(
                    "a commit has had no answer for over " + timings.ms(Timing.COMMIT_STALL) / 1000 + " s"));
        } else if (failure != null && !lastFailed && now - failedNanos > timings.nanos(Timing.COMMIT_RECOVERY)) {
            if (logged) {
                LOG.info("commits to {} succeed again", database);
            }
            failure = null;
            logged = false;
        }
    }

    /** A failed heartbeat counts too, since no commit is attempted then. */
    Optional<NodeProblem> problem() {
        return Optional.ofNullable(reachability.failure() == null ? failure : reachability.failure())
                .map(cause -> new NodeProblem(
                        NodeProblem.COMMITS,
                        database,
                        StatementFailure.kindOf(cause).name().toLowerCase(Locale.ROOT),
                        "commits to " + database + " are failing: " + cause.getMessage()));
    }
}
