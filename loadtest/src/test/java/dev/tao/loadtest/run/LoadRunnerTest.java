package dev.tao.loadtest.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.loadtest.workload.Request;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LoadRunnerTest {
    private static LoadRunner load(Consumer<Driver.Done> server) {
        return new LoadRunner(
                new Driver() {
                    @Override
                    public int connections() {
                        return 1;
                    }

                    @Override
                    public void send(int connection, Request request, Done done) {
                        server.accept(done);
                    }

                    @Override
                    public void close() {}
                },
                connection -> () -> Request.range("friend", 1, 10));
    }

    @Test
    void aStalledServerFillsTheBacklogAndTheRestCountAsUnsent() throws Exception {
        Queue<Driver.Done> held = new ConcurrentLinkedQueue<>();
        var run = new FutureTask<>(
                () -> load(held::add).openLoop(1000, 50, Duration.ofMillis(200), new OutcomeRecorder(1)));
        var sender = new Thread(run);
        sender.start();
        // Only the wait for the last replies has no timeout.
        await().atMost(Duration.ofSeconds(60))
                .until(() -> !held.isEmpty() && sender.getState() == Thread.State.WAITING);
        held.remove().accept("overloaded");
        held.forEach(done -> done.accept(null));

        LoadResult measured = run.get();
        assertThat(List.of(measured.answered(), measured.failed(), measured.unsent()))
                .containsExactly(49L, 1L, 150L);
        assertThat(measured.all().getMinValue())
                .isGreaterThan(Duration.ofMillis(149).toNanos());
        assertThat(new LoadReport("range", "g", "binary", 1, 1, List.of(new LoadReport.Run(measured, null))).toText())
                .contains("Not sent: 150", "1 overloaded");
    }

    @Test
    void requestsThatWereDueDuringAStallOfTheSenderAreChargedForIt() throws InterruptedException {
        var first = new AtomicBoolean(true);
        LoadResult measured = load(done -> {
                    if (first.getAndSet(false)) {
                        new CompletableFuture<Boolean>()
                                .completeOnTimeout(true, 200, TimeUnit.MILLISECONDS)
                                .join();
                    }
                    done.accept(null);
                })
                .openLoop(1000, 1000, Duration.ofMillis(100), new OutcomeRecorder(1));
        assertThat(measured.answered() + measured.unsent()).isEqualTo(100);
        assertThat(measured.all().getMinValue())
                .isGreaterThan(Duration.ofMillis(99).toNanos());
    }

    @Test
    void aClosedLoopCountsRequestsThatFailAtOnce() throws InterruptedException {
        var sent = new AtomicLong();
        LoadResult measured = load(done -> {
                    sent.incrementAndGet();
                    done.accept("unavailable");
                })
                .closedLoop(2, Duration.ofMillis(300), new OutcomeRecorder(1));
        assertThat(measured.failed()).isEqualTo(sent.get());
        assertThat(HtmlReport.render(
                        new LoadReport("range", "g", "binary", 1, 2, List.of(new LoadReport.Run(measured, null)))))
                .doesNotContain("NaN", "Infinity");
    }
}
