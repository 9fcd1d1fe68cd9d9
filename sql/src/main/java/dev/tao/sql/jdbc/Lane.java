package dev.tao.sql.jdbc;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.PoolLoad;
import java.sql.SQLException;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A bounded queue of work, with threads and connections that no other kind of work can hold up. */
final class Lane {
    private static final int QUEUED_MAX = 4_096;
    private static final long CLOSE_WAIT_SECONDS = 2;
    /** Past this the server is about to close an idle writer's connection, if it has not already. */
    private static final long WRITER_IDLE_NANOS = TimeUnit.SECONDS.toNanos(Session.WRITER_SILENCE_SECONDS) * 9 / 10;

    private record Outage(long atNanos, String message) {}

    private final String name;
    private final String purpose;
    private final DatabaseUrl url;
    private final boolean closesWhenIdle;
    private final Runnable onReadOnly;
    private final Pool pool;
    private final ThreadPoolExecutor threads;
    private final LongAdder served = new LongAdder();
    private final LongAdder waitedNanos = new LongAdder();
    private volatile @Nullable Outage outage;
    private volatile long lastUsedNanos = System.nanoTime();

    /**
     * @param check throws to refuse a new connection
     * @param onReadOnly called when the server turns out to be read-only, as an old primary is after a failover
     */
    Lane(String database, DatabaseUrl url, Session session, int width, Consumer<Sql> check, Runnable onReadOnly) {
        this.purpose = session.name().toLowerCase(Locale.ROOT);
        String threadName = "tao-" + database + "-" + purpose;
        this.name = database + " (" + url + ")";
        this.url = url;
        this.closesWhenIdle = session == Session.WRITER && url.dialect().hasRowLocks();
        this.onReadOnly = onReadOnly;
        this.pool = new Pool(threadName, url, session, width, check);
        this.threads = new ThreadPoolExecutor(
                width, width, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(QUEUED_MAX), task -> {
                    var thread = new Thread(task, threadName);
                    thread.setDaemon(true);
                    return thread;
                });
    }

    /** Work whose connection had been closed, or had turned read-only, runs once more unless it forbids that. */
    <T> CompletableFuture<T> run(Function<Sql, T> work) {
        var result = new CompletableFuture<T>();
        long queuedNanos = System.nanoTime();
        try {
            threads.execute(() -> {
                served.increment();
                waitedNanos.add(System.nanoTime() - queuedNanos);
                try {
                    refuseIfHopeless(queuedNanos);
                    result.complete(attempt(work, true));
                } catch (RuntimeException | Error e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(
                    threads.isShutdown()
                            ? closed()
                            : new TaoException(
                                    ErrorCode.OVERLOADED,
                                    name + " has " + QUEUED_MAX + " requests waiting; try again later"));
        }
        return result;
    }

    CompletableFuture<Void> perform(Consumer<Sql> work) {
        return run(sql -> {
                    work.accept(sql);
                    return true;
                })
                .thenAccept(done -> {});
    }

    PoolLoad load() {
        return new PoolLoad(purpose, threads.getQueue().size(), served.sum(), waitedNanos.sum());
    }

    void renewConnections() {
        pool.renew();
    }

    /** Refuses new work and fails what is queued. */
    void stop() {
        threads.shutdown();
    }

    /** Gives running work a moment to finish, then closes the connections under it. */
    void close() {
        try {
            threads.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        pool.close();
    }

    /** Work that waited through a failure to connect shares it, so a full queue drains in one timeout, not thousands. */
    private void refuseIfHopeless(long queuedNanos) {
        if (threads.isShutdown()) {
            throw closed();
        }
        Outage last = outage;
        if (last != null && last.atNanos() - queuedNanos > 0) {
            throw TaoException.unavailable(last.message());
        }
    }

    private <T> T attempt(Function<Sql, T> work, boolean mayRepeat) {
        Pool.Loan loan = borrow();
        var sql = new Sql(loan.connection(), url, name);
        try {
            return work.apply(sql);
        } catch (TaoException e) {
            if (!mayRepeat || !sql.isRepeatable() || !calledForNewConnection(sql.failure())) {
                throw e;
            }
        } finally {
            release(loan, sql.failure());
        }
        return attempt(work, false);
    }

    private boolean calledForNewConnection(@Nullable SQLException failure) {
        return failure != null
                && (url.dialect().isClosed(failure) || url.dialect().isReadOnly(failure));
    }

    private Pool.Loan borrow() {
        if (closesWhenIdle && System.nanoTime() - lastUsedNanos > WRITER_IDLE_NANOS) {
            pool.renew();
        }
        try {
            return pool.borrow();
        } catch (SQLException e) {
            String message = "cannot reach " + name + ": " + url.explain(e);
            outage = new Outage(System.nanoTime(), message);
            throw TaoException.unavailable(message);
        }
    }

    private void release(Pool.Loan loan, @Nullable SQLException failure) {
        lastUsedNanos = System.nanoTime();
        if (failure == null) {
            loan.giveBack();
            return;
        }
        loan.discard();
        if (url.dialect().isReadOnly(failure)) {
            onReadOnly.run();
        } else {
            // What befell this connection has most likely befallen the idle ones too.
            pool.renew();
        }
    }

    private TaoException closed() {
        return TaoException.unavailable(name + " is closed");
    }
}
