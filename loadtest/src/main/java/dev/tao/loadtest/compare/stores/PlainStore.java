package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Request;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Plain MySQL, with a connection and a thread for each request in flight. */
public final class PlainStore implements StoreDriver, AutoCloseable {
    private final List<PlainSession> sessions = new ArrayList<>();

    public PlainStore(MysqlServer server, int connections) throws SQLException {
        for (int i = 0; i < connections; i++) {
            sessions.add(new PlainSession(server));
        }
    }

    @Override
    public long run(Iterator<Request> requests, Oracle oracle, Duration duration) throws InterruptedException {
        var source = new WorkSource<>(requests, duration);
        List<Thread> threads = sessions.stream()
                .map(session -> new Thread(() -> serve(session, source, oracle)))
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        return source.result();
    }

    @Override
    public void close() throws SQLException {
        for (PlainSession session : sessions) {
            session.close();
        }
    }

    private static void serve(PlainSession session, WorkSource<Request> source, Oracle oracle) {
        try {
            for (Request request = source.next(); request != null; request = source.next()) {
                oracle.sending(request);
                session.send(request, oracle);
                oracle.answered(request);
            }
        } catch (SQLException | RuntimeException e) {
            source.fail(e);
        }
    }
}
