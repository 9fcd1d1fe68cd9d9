package dev.tao.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetrierTest {
    private static final Duration DEADLINE = Duration.ofSeconds(2);

    /** What each attempt fails with; the last goes on for ever, and null is success. */
    private final List<ErrorCode> script = new ArrayList<>();

    private final Deque<Runnable> timers = new ArrayDeque<>();
    private long nowNanos;
    private int attempts;
    private int attemptThatTimesOut;

    private Retrier retrier = retrierWith(DEADLINE);

    private Retrier retrierWith(Duration patience) {
        return new Retrier(
                new Transport() {
                    @Override
                    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
                        ErrorCode code = script.get(Math.min(attempts++, script.size() - 1));
                        if (attempts == attemptThatTimesOut) {
                            nowNanos = deadline;
                        }
                        if (code == null) {
                            callback.succeed(null);
                        } else {
                            callback.fail(new TaoException(code, "attempt " + attempts));
                        }
                    }

                    @Override
                    public void close() {}
                },
                new Loop() {
                    @Override
                    public void schedule(long delayMs, Runnable task) {
                        timers.add(() -> {
                            nowNanos += TimeUnit.MILLISECONDS.toNanos(delayMs);
                            task.run();
                        });
                    }

                    @Override
                    public long nanoTime() {
                        return nowNanos;
                    }

                    @Override
                    public void execute(Runnable task) {
                        schedule(0, task);
                    }
                },
                new Random(1),
                patience,
                schema -> {});
    }

    @Test
    void aWriteIsNotSentAgainOnceItsRequestIdMayBeForgotten() {
        retrier = retrierWith(Duration.ofHours(1));
        script.add(ErrorCode.OUTCOME_UNKNOWN);
        var request = new RequestId(1, 2, false);
        var outcome = retrier.call(
                new ClientCall.Apply(new WriteRequest(request, new Write.Delete(new ObjectKey(7, 1), Condition.NONE))),
                CallScope.DEFAULT,
                result -> "done");
        runTimers();

        assertThat(codeOf(outcome)).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(Duration.ofNanos(nowNanos))
                .isBetween(Duration.ofMinutes(1), request.keptFor().dividedBy(2));
    }

    @Test
    void goesOnThroughEveryRetryableFailure() {
        var outcome = start(ErrorCode.OVERLOADED, ErrorCode.UNAVAILABLE, ErrorCode.OUTCOME_UNKNOWN, null);
        runTimers();

        assertThat(outcome).isCompletedWithValue("done");
        assertThat(attempts).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNAVAILABLE", "OUTCOME_UNKNOWN"})
    void anAttemptThatTheDeadlineCutsOffKeepsTheCauseOfTheOneBefore(ErrorCode timeout) {
        attemptThatTimesOut = 2;
        var outcome = start(ErrorCode.UNAVAILABLE, timeout);
        runTimers();

        assertThat(codeOf(outcome)).isEqualTo(timeout);
        assertThatThrownBy(outcome::join).cause().hasMessage("attempt 2; the attempt before failed: attempt 1");
    }

    @Test
    void doesNotRepeatWhatWasRefused() {
        var outcome = start(ErrorCode.INVALID_REQUEST);
        runTimers();

        assertThat(codeOf(outcome)).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(attempts).isEqualTo(1);
    }

    @Test
    void backsOffAndStopsByTheDeadline() {
        var outcome = start(ErrorCode.UNAVAILABLE);
        runTimers();

        assertThat(codeOf(outcome)).isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(Duration.ofNanos(nowNanos)).isBetween(DEADLINE.dividedBy(2), DEADLINE);
        assertThat(attempts).isBetween(5, 20);
    }

    @ParameterizedTest
    @EnumSource(ErrorCode.class)
    void unknownOutcomeIsNeverUnderstatedByALaterFailure(ErrorCode later) {
        var outcome = start(ErrorCode.UNAVAILABLE, ErrorCode.OUTCOME_UNKNOWN, later);
        runTimers();

        assertThat(codeOf(outcome)).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNAVAILABLE", "OUTCOME_UNKNOWN"})
    void closingEndsACallBetweenAttemptsWithWhatIsKnownOfIt(ErrorCode first) {
        var outcome = start(first);

        retrier.close();

        assertThat(codeOf(outcome)).isEqualTo(first);
        runTimers();
        assertThat(attempts).isEqualTo(1);
    }

    @Test
    void aCancelledCallIsNotSentAgain() {
        start(ErrorCode.UNAVAILABLE).cancel(false);
        var query = new CompletableFuture<String>();
        var part = retrier.call(new ClientCall.Ping(), CallScope.DEFAULT.until(query), reply -> "done");
        query.cancel(false);
        runTimers();

        assertThat(attempts).isEqualTo(2);
        assertThat(part).isCompletedExceptionally();
    }

    @ParameterizedTest
    @ValueSource(longs = {500, 20_000})
    void anOperationsOwnDeadlineReplacesTheClients(long ms) {
        Duration own = Duration.ofMillis(ms);
        script.add(ErrorCode.UNAVAILABLE);
        var outcome = retrier.call(new ClientCall.Ping(), CallScope.endingAt(own.toNanos()), reply -> "done");
        runTimers();

        assertThat(codeOf(outcome)).isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(Duration.ofNanos(nowNanos)).isBetween(own.minusMillis(300), own);
    }

    @Test
    void burstThatIsShedIsRetriedButLastingOverloadIsPassedOnAtOnce() {
        script.add(ErrorCode.OVERLOADED);
        var burst = Stream.generate(this::start).limit(5000).toList();
        assertThat(burst).noneMatch(CompletableFuture::isDone);

        nowNanos += TimeUnit.MILLISECONDS.toNanos(1100);
        assertThat(codeOf(start())).isEqualTo(ErrorCode.OVERLOADED);
        assertThat(retrier.call(
                        new ClientCall.Apply(
                                new WriteRequest(null, new Write.Import(new ObjectKey(7, 1), 0, Blob.EMPTY))),
                        CallScope.DEFAULT,
                        result -> "done"))
                .isNotDone();

        runTimers();
        assertThat(start()).isNotDone();
    }

    private CompletableFuture<String> start(ErrorCode... failures) {
        Collections.addAll(script, failures);
        return retrier.call(new ClientCall.Ping(), CallScope.DEFAULT, reply -> "done");
    }

    private void runTimers() {
        while (!timers.isEmpty()) {
            timers.remove().run();
        }
    }

    private static ErrorCode codeOf(CompletableFuture<String> outcome) {
        assertThat(outcome).isCompletedExceptionally();
        return outcome.handle((value, failure) -> TaoException.from(failure).code())
                .join();
    }
}
