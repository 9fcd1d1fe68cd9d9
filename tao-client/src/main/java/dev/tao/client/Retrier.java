package dev.tao.client;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Sends a call again, with jittered back-off, until it gets a final answer or its deadline passes. */
final class Retrier {
    private static final long FIRST_PAUSE_MS = 10;
    private static final long PAUSE_MS_MAX = 200;

    private final Transport transport;
    private final Loop loop;
    private final RandomGenerator random;
    private final long deadlineNanos;
    /** Calls between two attempts, which the transport cannot fail when it closes. */
    private final Set<Attempts<?, ?>> backingOff = ConcurrentHashMap.newKeySet();

    private final RetryBudget budget = new RetryBudget();

    /** The pending {@link #pause}s, which must be failed on close because their timers are dropped. */
    private final Set<Runnable> pauses = ConcurrentHashMap.newKeySet();

    private final Consumer<Schema> onSchema;
    private volatile boolean closed;

    Retrier(Transport transport, Loop loop, RandomGenerator random, Duration deadline, Consumer<Schema> onSchema) {
        this.transport = transport;
        this.loop = loop;
        this.random = random;
        this.onSchema = onSchema;
        this.deadlineNanos = CallScope.checkDeadline(deadline).toNanos();
    }

    <R, T> CompletableFuture<T> call(Call<R> call, CallScope scope, Function<R, T> decode) {
        return call(call, scope, RetryPolicy.byDefault(), decode);
    }

    /** Cancelling the future ends the retries. A reply to an attempt in flight is still decoded. */
    <R, T> CompletableFuture<T> call(Call<R> call, CallScope scope, RetryPolicy<R> retries, Function<R, T> decode) {
        var attempts = new Attempts<>(call, scope, retries, decode);
        attempts.send();
        return attempts.outcome;
    }

    long deadlineNanos() {
        return deadlineNanos;
    }

    /** Decodes what was read. If that needs a newer schema, the schema is fetched first. */
    <T> CompletableFuture<T> decode(Supplier<T> decoding, CallScope scope) {
        var outcome = new CompletableFuture<T>();
        decode(decoding, scope, outcome, false);
        return outcome;
    }

    CompletableFuture<Boolean> pause(long ms) {
        var over = new CompletableFuture<Boolean>();
        Runnable end = () -> {
            if (closed) {
                over.completeExceptionally(closedClient());
            } else {
                over.complete(true);
            }
        };
        pauses.add(end);
        if (closed) {
            end.run();
        } else {
            loop.schedule(ms, () -> {
                pauses.remove(end);
                end.run();
            });
        }
        return over;
    }

    void close() {
        closed = true;
        pauses.forEach(Runnable::run);
        backingOff.forEach(attempts -> attempts.giveUp(closedClient()));
    }

    static TaoException closedClient() {
        return TaoException.unavailable("the client is closed");
    }

    private <T> void decode(Supplier<T> decoding, CallScope scope, CompletableFuture<T> outcome, boolean wrote) {
        Consumer<Throwable> unreadable = failure -> outcome.completeExceptionally(new TaoException(
                wrote ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                "the reply is of a newer schema, which could not be read: "
                        + TaoException.from(failure).getMessage()));
        decodeOrElse(decoding, outcome, unknownType -> {
            var unused = call(new ClientCall.GetSchema(true), scope, schema -> schema)
                    .thenAccept(onSchema)
                    .whenComplete((adopted, failure) -> {
                        if (failure == null) {
                            decodeOrElse(decoding, outcome, unreadable);
                        } else {
                            unreadable.accept(failure);
                        }
                    });
        });
    }

    /** Any other failure is the reply's own, such as a clash on a unique key. */
    private static <T> void decodeOrElse(
            Supplier<T> decoding, CompletableFuture<T> outcome, Consumer<Throwable> onUnknownType) {
        try {
            outcome.complete(decoding.get());
        } catch (RuntimeException e) {
            TaoException refusal = TaoException.from(e);
            if (refusal.code() == ErrorCode.UNKNOWN_TYPE) {
                onUnknownType.accept(refusal);
            } else {
                outcome.completeExceptionally(refusal);
            }
        }
    }

    private final class Attempts<R, T> implements Callback<R> {
        final CompletableFuture<T> outcome = new CompletableFuture<>();
        private Call<R> call;
        private final CallScope scope;
        private final RetryPolicy<R> retries;
        private final Function<R, T> decode;
        private final long deadline;
        private long pauseMs = FIRST_PAUSE_MS;
        private int routeFailures;
        private boolean holdsBudget;
        private volatile boolean mayHaveApplied;
        private @Nullable TaoException previous;

        Attempts(Call<R> call, CallScope scope, RetryPolicy<R> retries, Function<R, T> decode) {
            this.call = call;
            this.scope = scope;
            this.retries = retries;
            this.decode = decode;
            // A write sent again after its request id was forgotten would apply twice.
            RequestId request =
                    call instanceof ClientCall.Apply write ? write.request().requestId() : null;
            long now = loop.nanoTime();
            long allowedNanos = scope.deadline().orElse(now + deadlineNanos) - now;
            this.deadline = now
                    + (request == null
                            ? allowedNanos
                            : Math.min(allowedNanos, request.keptFor().toNanos() / 2));
        }

        void send() {
            if (scope.abandoned().getAsBoolean()) {
                giveUp(TaoException.unavailable("the caller no longer waits for this operation"));
            } else if (routeFailures == 0) {
                transport.send(call, deadline, this);
            } else {
                transport.detour(routeFailures, call, deadline, this);
            }
        }

        @Override
        public void succeed(R reply) {
            TaoException failure = retries.failureIn(call, reply);
            if (failure == null) {
                decode(() -> decode.apply(reply), scope, outcome, call.writes());
            } else {
                fail(failure);
            }
        }

        @Override
        public void fail(TaoException cause) {
            TaoException failure = withPreviousIfCutOff(cause);
            previous = cause;
            mayHaveApplied |= failure.code() == ErrorCode.OUTCOME_UNKNOWN;
            // Failing over after overloaded would only spread the overload.
            routeFailures += failure.code() == ErrorCode.OVERLOADED ? 0 : 1;
            long waitMs = pauseMs / 2 + random.nextLong(pauseMs);
            pauseMs = Math.min(2 * pauseMs, PAUSE_MS_MAX);
            if (!failure.code().retryable()
                    || deadline - loop.nanoTime() <= TimeUnit.MILLISECONDS.toNanos(waitMs)
                    || (failure.code() == ErrorCode.OVERLOADED && !mayWaitOutOverload())) {
                giveUp(failure);
                return;
            }
            backingOff.add(this);
            if (closed) {
                giveUp(failure);
                return;
            }
            loop.schedule(waitMs, () -> {
                if (deadline - loop.nanoTime() <= 0) {
                    giveUp(failure);
                } else if (backingOff.remove(this) && !outcome.isDone()) {
                    sendAgain(failure);
                }
            });
        }

        /** An attempt that the deadline cut off says only that, and the one before it says what was wrong. */
        private TaoException withPreviousIfCutOff(TaoException last) {
            boolean cutOff = last.code().retryable() && deadline - loop.nanoTime() <= 0;
            return cutOff && previous != null && !previous.getMessage().equals(last.getMessage())
                    ? new TaoException(
                            last.code(),
                            last.getMessage() + "; the attempt before failed: " + previous.getMessage(),
                            previous)
                    : last;
        }

        private void sendAgain(TaoException failure) {
            try {
                call = retries.next(call, failure, mayHaveApplied);
            } catch (TaoException noLongerValid) {
                giveUp(noLongerValid);
                return;
            }
            send();
        }

        /** An importer bounds its own writes in flight, and a write of unknown outcome must retry to learn it. */
        private boolean mayWaitOutOverload() {
            if (holdsBudget
                    || mayHaveApplied
                    || (call instanceof ClientCall.Apply write
                            && write.request().change() instanceof Write.Import)) {
                return true;
            }
            holdsBudget = budget.tryEnter(loop.nanoTime());
            if (holdsBudget) {
                var unused = outcome.whenComplete((value, failure) -> budget.leave());
            }
            return holdsBudget;
        }

        /** A later attempt's "surely not applied" says nothing of an earlier one that went unanswered. */
        void giveUp(TaoException last) {
            backingOff.remove(this);
            boolean hidesUnknownOutcome = mayHaveApplied && last.code() != ErrorCode.OUTCOME_UNKNOWN;
            outcome.completeExceptionally(
                    hidesUnknownOutcome
                            ? new TaoException(
                                    ErrorCode.OUTCOME_UNKNOWN,
                                    "the write may have applied, and its retry failed: " + last.getMessage(),
                                    last)
                            : last);
        }
    }
}
