package dev.tao.client;

import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/**
 * What ends all the requests of one operation.
 *
 * @param deadline the operation's own, as a {@code nanoTime}; without one, each request gets the client's
 * @param abandoned whether nobody waits for the operation any more
 */
record CallScope(OptionalLong deadline, BooleanSupplier abandoned) {
    static final CallScope DEFAULT = new CallScope(OptionalLong.empty(), () -> false);

    /** A deadline much further off would overflow a {@code nanoTime}. */
    private static final Duration DEADLINE_MAX = Duration.ofDays(365);

    static Duration checkDeadline(Duration deadline) {
        if (deadline.isNegative() || deadline.isZero()) {
            throw TaoException.invalid("the deadline must be positive, not " + deadline);
        }
        return deadline.compareTo(DEADLINE_MAX) < 0 ? deadline : DEADLINE_MAX;
    }

    static CallScope endingAt(long deadline) {
        return new CallScope(OptionalLong.of(deadline), DEFAULT.abandoned);
    }

    /** Returns this scope, also abandoned once the caller's future is complete or cancelled. */
    CallScope until(Future<?> result) {
        return new CallScope(deadline, () -> result.isDone() || abandoned.getAsBoolean());
    }
}
