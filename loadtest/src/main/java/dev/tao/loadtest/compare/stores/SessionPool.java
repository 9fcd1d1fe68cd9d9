package dev.tao.loadtest.compare.stores;

import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A fixed number of connections to {@link PlainTables}, each with a thread, that take work from one queue. */
final class SessionPool implements AutoCloseable {
    private final ExecutorService threads;
    private final Deque<PlainSession> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    interface Work {
        void run(PlainSession session) throws SQLException;
    }

    SessionPool(PlainTables tables, int connections) throws SQLException {
        for (int i = 0; i < connections; i++) {
            idle.add(new PlainSession(tables));
        }
        threads = Executors.newFixedThreadPool(connections);
    }

    void execute(Work work, Consumer<Exception> onFailure) {
        threads.execute(() -> {
            PlainSession session = idle.pop();
            try {
                if (closed) {
                    throw new SQLException("the pool was closed");
                }
                work.run(session);
            } catch (SQLException | RuntimeException e) {
                onFailure.accept(e);
            } finally {
                idle.push(session);
            }
        });
    }

    /** Work that has not begun fails. A statement that was sent runs to its end, as it does when its client dies. */
    void stop() {
        closed = true;
    }

    @Override
    public void close() throws SQLException {
        stop();
        threads.shutdown();
        try {
            if (!threads.awaitTermination(1, TimeUnit.MINUTES)) {
                throw new SQLException("MySQL stopped answering");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        for (PlainSession session : idle) {
            session.close();
        }
    }
}
