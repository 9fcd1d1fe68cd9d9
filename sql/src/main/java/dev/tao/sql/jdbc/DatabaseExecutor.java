package dev.tao.sql.jdbc;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.PoolLoad;
import dev.tao.sql.Store;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bounded queue of work, with threads and connections that no other kind of work can hold up. */
final class DatabaseExecutor {
    private static final int QUEUED_MAX = 4_096;
    private static final long CLOSE_WAIT_SECONDS = 2;
    /** Past this the server is about to close an idle writer's connection, if it has not already. */
    private static final long WRITER_IDLE_NANOS = TimeUnit.SECONDS.toNanos(Store.WRITER_SILENCE_SECONDS) * 9 / 10;

    private record Outage(long atNanos, String message) {}

    /** The database's URL, its name in errors, and its pool, once the URL is known. */
    private record Target(DatabaseUrl url, String name, ConnectionPool pool) {}

    private final String database;
    private final String poolName;
    private final ConnectionPurpose purpose;
    private final int threadCount;
    private final Supplier<MemberUrls.Member> member;
    private final Runnable onReadOnly;
    private volatile @Nullable Target target;
    private final ThreadPoolExecutor threads;
    private final LongAdder served = new LongAdder();
    private final LongAdder waitedNanos = new LongAdder();
    private volatile @Nullable Outage outage;
    private volatile @Nullable String suspension;
    private volatile long lastUsedNanos = System.nanoTime();

    /**
     * @param member may block, and throws while the database has never answered
     * @param onReadOnly called when the server turns out to be read-only, as an old primary is after a failover
     */
    DatabaseExecutor(
            String database,
            Supplier<MemberUrls.Member> member,
            ConnectionPurpose purpose,
            int threadCount,
            Runnable onReadOnly) {
        this.database = database;
        this.poolName = purpose.name().toLowerCase(Locale.ROOT);
        this.purpose = purpose;
        this.threadCount = threadCount;
        this.member = member;
        this.onReadOnly = onReadOnly;
        this.threads = new ThreadPoolExecutor(
                threadCount, threadCount, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(QUEUED_MAX), task -> {
                    var thread = new Thread(task, threadName());
                    thread.setDaemon(true);
                    return thread;
                });
    }

    /**
     * Runs work on a connection. If that had been closed or had turned read-only, the work runs once more, unless it
     * has called {@link SqlRunner#forbidRepeat}.
     */
    <T> CompletableFuture<T> run(Function<SqlRunner, T> work) {
        String reason = suspension;
        return reason == null
                ? runEvenIfSuspended(work)
                : CompletableFuture.failedFuture(TaoException.unavailable(reason));
    }

    <T> CompletableFuture<T> runEvenIfSuspended(Function<SqlRunner, T> work) {
        var result = new CompletableFuture<T>();
        long queuedNanos = System.nanoTime();
        try {
            threads.execute(() -> {
                served.increment();
                waitedNanos.add(System.nanoTime() - queuedNanos);
                try {
                    failIfClosedOrDown(queuedNanos);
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
                                    database + " has " + QUEUED_MAX + " requests waiting; try again later"));
        }
        return result;
    }

    CompletableFuture<Void> perform(Consumer<SqlRunner> work) {
        return run(sql -> {
                    work.accept(sql);
                    return true;
                })
                .thenAccept(done -> {});
    }

    PoolLoad load() {
        return new PoolLoad(poolName, threads.getQueue().size(), served.sum(), waitedNanos.sum());
    }

    /** Refuses new work with this reason. Null ends the suspension. */
    void suspend(@Nullable String reason) {
        suspension = reason;
    }

    void renewConnections() {
        pool().ifPresent(ConnectionPool::renew);
    }

    /** Refuses new work and fails what is queued. */
    void stop() {
        threads.shutdown();
    }

    /** Waits briefly for running work, and then closes the connections. */
    void close() {
        try {
            threads.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        pool().ifPresent(ConnectionPool::close);
    }

    /**
     * Work that was queued during a failure to connect fails with it, so a full queue drains in one timeout rather than
     * thousands.
     */
    private void failIfClosedOrDown(long queuedNanos) {
        if (threads.isShutdown()) {
            throw closed();
        }
        Outage last = outage;
        if (last != null && last.atNanos() - queuedNanos > 0) {
            throw TaoException.unavailable(last.message());
        }
    }

    private <T> T attempt(Function<SqlRunner, T> work, boolean mayRepeat) {
        Target to = target();
        ConnectionPool.Loan loan = borrow(to);
        var sql = new SqlRunner(loan.connection(), to.url(), to.name());
        try {
            return work.apply(sql);
        } catch (TaoException e) {
            if (!mayRepeat
                    || e.code() == ErrorCode.OUTCOME_UNKNOWN
                    || !sql.isRepeatable()
                    || !callsForNewConnection(sql)) {
                throw e;
            }
        } finally {
            release(loan, sql);
        }
        return attempt(work, false);
    }

    private static boolean callsForNewConnection(SqlRunner sql) {
        SQLException failure = sql.failure();
        return failure != null && (sql.dialect.isClosed(failure) || sql.dialect.isReadOnly(failure));
    }

    private Target target() {
        Target known = target;
        if (known != null) {
            return known;
        }
        try {
            return targetFor(member.get());
        } catch (TaoException e) {
            throw outage(e.getMessage());
        }
    }

    private synchronized Target targetFor(MemberUrls.Member found) {
        Target known = target;
        if (known == null) {
            known = new Target(
                    found.url(),
                    database + " (" + found.url() + ")",
                    new ConnectionPool(threadName(), found.url(), purpose, threadCount, found.identity()::confirm));
            target = known;
        }
        return known;
    }

    private ConnectionPool.Loan borrow(Target from) {
        boolean closesWhenIdle =
                purpose == ConnectionPurpose.WRITER && from.url().dialect().hasRowLocks();
        if (closesWhenIdle && System.nanoTime() - lastUsedNanos > WRITER_IDLE_NANOS) {
            from.pool().renew();
        }
        try {
            return from.pool().borrow();
        } catch (SQLException e) {
            throw outage("cannot reach " + from.name() + ": " + from.url().explain(e));
        }
    }

    private TaoException outage(String message) {
        outage = new Outage(System.nanoTime(), message);
        return TaoException.unavailable(message);
    }

    private void release(ConnectionPool.Loan loan, SqlRunner sql) {
        lastUsedNanos = System.nanoTime();
        SQLException failure = sql.failure();
        if (failure == null) {
            loan.giveBack();
            return;
        }
        loan.discard();
        if (sql.dialect.isReadOnly(failure)) {
            onReadOnly.run();
        } else {
            // The idle connections have most likely failed in the same way.
            renewConnections();
        }
    }

    private Optional<ConnectionPool> pool() {
        return Optional.ofNullable(target).map(Target::pool);
    }

    private String threadName() {
        return "tao-" + database.replace(' ', '-') + "-" + poolName;
    }

    private TaoException closed() {
        return TaoException.unavailable(database + " is closed");
    }
}
