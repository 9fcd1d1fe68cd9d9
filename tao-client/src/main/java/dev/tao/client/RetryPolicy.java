package dev.tao.client;

import dev.tao.protocol.wire.Call;
import dev.tao.schema.TaoException;
import org.jspecify.annotations.Nullable;

/** What a call's later attempts send. By default it is the same again, and every reply is final. */
interface RetryPolicy<R> {
    RetryPolicy<?> DEFAULT = new RetryPolicy<>() {};

    @SuppressWarnings("unchecked") // It never looks at a reply.
    static <R> RetryPolicy<R> byDefault() {
        return (RetryPolicy<R>) DEFAULT;
    }

    /** {@code mayHaveApplied} says whether any attempt so far has gone unanswered. */
    default Call<R> next(Call<R> failed, TaoException failure, boolean mayHaveApplied) {
        return failed;
    }

    /** Returns the failure that a reply reports, or null if it is the answer. */
    default @Nullable TaoException failureIn(Call<R> call, R reply) {
        return null;
    }
}
