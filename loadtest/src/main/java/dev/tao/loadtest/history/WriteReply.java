package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Result;
import dev.tao.loadtest.history.CheckedClient.StepReply;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link Scenario}'s write ended: with a result, or else with a failure.
 *
 * @param endMs the time of day at its end
 */
record WriteReply(
        List<WriteStep> steps,
        long startNanos,
        long endNanos,
        long endMs,
        @Nullable Result<List<StepReply>> result,
        @Nullable TaoException failure) {
    boolean isApplied() {
        return result != null;
    }

    boolean failedWith(ErrorCode code) {
        return failure != null && failure.code() == code;
    }

    /** Returns the result of a write that applied. */
    Result<List<StepReply>> applied() {
        return requireNonNull(result);
    }

    /** Returns the step at which a write failed, which a transaction must name. */
    OptionalInt failedStep() {
        return steps.size() == 1 ? OptionalInt.of(0) : requireNonNull(failure).step();
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s from %.3f to %.3f ms -> %s",
                steps,
                startNanos / 1e6,
                endNanos / 1e6,
                failure == null
                        ? "applied at stamp " + applied().stamp()
                        : failure.code().code() + " (" + failure.getMessage() + ")");
    }
}
