package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.workload.Request;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.HdrHistogram.Recorder;

/** Plain MySQL, with a connection and a thread for each request in flight. */
public final class PlainStore implements StoreDriver {
    private final List<PlainSession> sessions = new ArrayList<>();
    private final Recorder latencies = new Recorder(LATENCY_DIGITS);

    public PlainStore(PlainTables tables, int connections) throws SQLException {
        for (int i = 0; i < connections; i++) {
            sessions.add(new PlainSession(tables));
        }
    }

    @Override
    public long run(Iterator<Request> requests, Oracle oracle, Duration duration) throws InterruptedException {
        var source = new WorkSource<>(requests, duration);
        return source.drain(sessions, session -> serve(session, source, oracle));
    }

    @Override
    public Recorder latencies() {
        return latencies;
    }

    @Override
    public void close() throws SQLException {
        for (PlainSession session : sessions) {
            session.close();
        }
    }

    private void serve(PlainSession session, WorkSource<Request> source, Oracle oracle) throws SQLException {
        for (Request request = source.next(); request != null; request = source.next()) {
            Oracle.Call call = oracle.sending(request);
            send(session, call);
            latencies.recordValue(call.elapsedNanos());
        }
    }

    private static void send(PlainSession session, Oracle.Call call) throws SQLException {
        Request request = call.request();
        long id1 = request.id1();
        int type = PlainTables.typeNumber(request.type());
        switch (request.operation()) {
            case ASSOC_RANGE -> call.checkEdges(session.range(id1, type, request.limit()));
            case ASSOC_TIME_RANGE ->
                call.checkEdges(session.timeRange(id1, type, request.low(), request.time(), request.limit()));
            case ASSOC_GET -> call.checkEdges(session.edge(id1, type, request.id2()));
            case ASSOC_COUNT -> call.checkCount(session.count(id1, type));
            case OBJ_GET -> call.checkObject(session.object(id1));
            default -> {
                session.write(request);
                call.acknowledged();
            }
        }
    }
}
