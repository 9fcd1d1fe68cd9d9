package dev.tao.loadtest.run;

import dev.tao.loadtest.workload.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * Sends a workload through a driver, in a closed or an open loop. Each run continues the request streams of the last.
 */
public final class LoadRunner {
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** How long a sender that is behind may go on after the end, before the rest counts as unsent. */
    private static final long GRACE_NANOS = SECOND_NANOS;

    private final Driver driver;
    private final List<Supplier<Request>> streams;

    /** Takes each connection's stream of requests from {@code streams}. */
    public LoadRunner(Driver driver, IntFunction<Supplier<Request>> streams) {
        this.driver = driver;
        this.streams =
                IntStream.range(0, driver.connections()).mapToObj(streams).toList();
    }

    /** Keeps this many requests in flight on each connection. */
    public LoadResult closedLoop(int inFlight, Duration length, OutcomeRecorder recorder) throws InterruptedException {
        long start = System.nanoTime();
        var finished = new CountDownLatch(streams.size() * inFlight);
        for (int slot = 0; slot < streams.size() * inFlight; slot++) {
            new Slot(slot % streams.size(), start + length.toNanos(), recorder, finished).sendNext();
        }
        finished.await();
        return recorder.finish(0, System.nanoTime() - start, 0, new Histogram(LoadResult.DIGITS));
    }

    /**
     * Sends at a fixed rate, whatever the replies do, and counts each latency from when its request was due. A request
     * that falls due while {@code backlog} others are unanswered waits for room, and its wait counts.
     */
    public LoadResult openLoop(long rate, int backlog, Duration length, OutcomeRecorder recorder)
            throws InterruptedException {
        long planned = Math.round(length.toNanos() / 1e9 * rate);
        var room = new Semaphore(backlog);
        var sendLag = new Histogram(LoadResult.DIGITS);
        long start = System.nanoTime();
        long end = start + length.toNanos();
        for (long index = 0; index < planned && System.nanoTime() - end < GRACE_NANOS; index++) {
            long due = start + (long) (index * 1e9 / rate);
            waitUntil(due);
            if (room.tryAcquire(end + GRACE_NANOS - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                sendLag.recordValue(System.nanoTime() - due);
                send((int) (index % streams.size()), due, recorder, room::release);
            }
        }
        waitUntil(end);
        room.acquire(backlog);
        return recorder.finish(rate, System.nanoTime() - start, planned - sendLag.getTotalCount(), sendLag);
    }

    private void send(int connection, long startNanos, OutcomeRecorder recorder, Runnable then) {
        Supplier<Request> stream = streams.get(connection);
        Request request;
        synchronized (stream) {
            request = stream.get();
        }
        driver.send(connection, request, errorCode -> {
            recorder.record(connection, request.operation(), startNanos, errorCode);
            then.run();
        });
    }

    /** It sleeps, since spinning would take a core from a server on this machine. */
    private static void waitUntil(long nanos) throws InterruptedException {
        long late;
        while ((late = System.nanoTime() - nanos) < 0) {
            LockSupport.parkNanos(-late);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }

    /** One place in a closed loop: each reply sends the next request. */
    private final class Slot {
        private final int connection;
        private final long endNanos;
        private final OutcomeRecorder recorder;
        private final CountDownLatch finished;
        /** If a reply arrives before {@code send} returns, this makes the next send loop and not recurse. */
        private final AtomicInteger pendingSends = new AtomicInteger();

        Slot(int connection, long endNanos, OutcomeRecorder recorder, CountDownLatch finished) {
            this.connection = connection;
            this.endNanos = endNanos;
            this.recorder = recorder;
            this.finished = finished;
        }

        void sendNext() {
            if (pendingSends.getAndIncrement() > 0) {
                return;
            }
            do {
                long now = System.nanoTime();
                if (now - endNanos >= 0) {
                    finished.countDown();
                    return;
                }
                send(connection, now, recorder, this::sendNext);
            } while (pendingSends.decrementAndGet() > 0);
        }
    }
}
