package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Hands out one run's work to many threads, until the time is up or one of them fails. */
final class WorkSource<T> {
    private final Iterator<T> items;
    private final long endNanos;
    private long taken;
    private @Nullable Throwable failure;

    /** Takes items for one connection until there are no more. What it throws fails the run. */
    interface Worker<C> {
        void run(C connection) throws IOException, SQLException, InterruptedException;
    }

    WorkSource(Iterator<T> items, Duration duration) {
        this.items = items;
        endNanos = System.nanoTime() + duration.toNanos();
    }

    synchronized @Nullable T next() {
        if (failure != null || System.nanoTime() - endNanos > 0 || !items.hasNext()) {
            return null;
        }
        taken++;
        return items.next();
    }

    synchronized void fail(Throwable thrown) {
        if (failure == null) {
            failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        }
    }

    /** Returns how many items were handed out, or throws the first failure. */
    synchronized long result() {
        if (failure != null) {
            throw failure instanceof WrongReply wrong ? wrong : TaoException.from(failure);
        }
        return taken;
    }

    /** Runs a worker for each connection on a thread of its own, and returns the {@link #result} once all have ended. */
    <C> long drain(List<C> connections, Worker<C> worker) throws InterruptedException {
        List<Thread> threads = connections.stream()
                .map(connection -> new Thread(() -> work(worker, connection)))
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        return result();
    }

    private <C> void work(Worker<C> worker, C connection) {
        try {
            worker.run(connection);
        } catch (IOException | SQLException | InterruptedException | RuntimeException e) {
            fail(e);
        }
    }
}
