package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.node.harness.Scheduler;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** {@link Periodic} and {@link Callbacks}, on a loop whose time the test moves. */
class AsyncTest {
    private final Scheduler scheduler = new Scheduler();
    private final Loop loop = scheduler.newLoop();
    private final List<Periodic.Round> rounds = new ArrayList<>();
    private final Periodic periodic = new Periodic(loop, rounds::add);

    @Test
    void thePauseStartsWhenARoundEndsAndRoundsNeverOverlap() {
        periodic.start();
        periodic.start();
        scheduler.runFor(1000);
        rounds.get(0).repeatAfter(10);
        periodic.start();
        scheduler.runFor(9);
        assertThat(rounds).hasSize(1);

        scheduler.runFor(1);
        assertThat(rounds).hasSize(2);
        assertThatThrownBy(() -> rounds.get(0).repeatAfter(10)).hasMessage("a round was ended twice");
    }

    @Test
    void stoppedWorkCanStartAgainAndCancelledWorkCannot() {
        periodic.start();
        rounds.get(0).stop();
        assertThat(periodic.isRunning()).isFalse();
        periodic.start();
        rounds.get(1).repeatAfter(10);

        periodic.cancel();
        periodic.start();
        scheduler.runFor(100);
        assertThat(rounds).hasSize(2);
    }

    @Test
    void allKeepsTheItemsOrderAndWaitsForEveryStepEvenAfterAFailure() {
        var values = new CompletableFuture<List<Integer>>();
        Callbacks.all(
                List.of(30, 10, 20),
                (ms, done) -> loop.schedule(ms, () -> done.succeed(ms)),
                Callback.completing(values));
        assertThat(scheduler.await(values)).containsExactly(30, 10, 20);

        var failed = new CompletableFuture<List<Integer>>();
        Callbacks.all(
                List.of(20, 10),
                (ms, done) -> loop.schedule(ms, () -> done.fail(TaoException.unavailable("after " + ms))),
                Callback.completing(failed));
        scheduler.runFor(19);
        assertThat(failed).isNotDone();
        assertThatThrownBy(() -> scheduler.await(failed)).hasMessage("after 10");

        var none = new CompletableFuture<List<Integer>>();
        Callbacks.all(List.<Integer>of(), (ms, done) -> done.succeed(ms), Callback.completing(none));
        assertThat(none).isCompletedWithValue(List.of());
    }

    @Test
    void forEachBoundsItsStepsAndStartsNoneAfterAFailure() {
        List<Callback<Boolean>> started = new ArrayList<>();
        var outcome = new CompletableFuture<Boolean>();
        Callbacks.forEach(
                loop,
                List.of(1, 2, 3, 4).iterator(),
                2,
                (item, done) -> started.add(done),
                Callback.completing(outcome));
        assertThat(started).hasSize(2);

        started.get(0).succeed(true);
        scheduler.settle();
        started.get(1).fail(TaoException.unavailable("down"));
        assertThat(outcome).isNotDone();
        started.get(2).succeed(true);

        assertThatThrownBy(() -> scheduler.await(outcome)).hasMessage("down");
        assertThat(started).hasSize(3);
    }

    @Test
    void mappingTurnsARefusalIntoAFailureAndLetsABugThrough() {
        var refused = new CompletableFuture<String>();
        Callback.completing(refused)
                .<String>mapping(text -> {
                    throw TaoException.invalid(text);
                })
                .succeed("no");
        assertThatThrownBy(() -> scheduler.await(refused)).hasMessage("no");

        assertThatThrownBy(() -> Callback.<Integer>ignoring()
                        .<String>mapping(Integer::valueOf)
                        .succeed("bug"))
                .isInstanceOf(NumberFormatException.class);
    }
}
