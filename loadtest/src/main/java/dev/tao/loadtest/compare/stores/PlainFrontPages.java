package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Aggregator;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.HdrHistogram.Recorder;

/** Reads random users' front pages from {@link AggregatorTables}, each with one prepared statement, and checks every reply. */
public final class PlainFrontPages implements AutoCloseable {
    private static final long SEED = 1;

    private final List<Aggregator.User> users;
    private final List<List<Aggregator.Row>> rightPages;
    private final List<PreparedStatement> statements = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(SEED);
    private final Recorder latencies = new Recorder(StoreDriver.LATENCY_DIGITS);

    public PlainFrontPages(MysqlServer server, Aggregator site, int connections) throws SQLException {
        users = site.users();
        rightPages = IntStream.range(0, users.size()).mapToObj(site::frontPage).toList();
        for (int i = 0; i < connections; i++) {
            statements.add(server.connect(MysqlServer.DATABASE, PlainSession.SERVER_PREPARED)
                    .prepareStatement(AggregatorTables.FRONT_PAGE));
        }
    }

    /** Keeps one request in flight on each connection for this long, and returns how many were answered. */
    public long run(Duration duration) throws InterruptedException {
        var source = new WorkSource<>(random.ints(0, users.size()).iterator(), duration);
        return source.drain(statements, statement -> serve(statement, source));
    }

    /** In nanoseconds. */
    public Recorder latencies() {
        return latencies;
    }

    @Override
    public void close() throws SQLException {
        for (PreparedStatement statement : statements) {
            statement.getConnection().close();
        }
    }

    private void serve(PreparedStatement statement, WorkSource<Integer> source) throws SQLException {
        for (Integer user = source.next(); user != null; user = source.next()) {
            long startNanos = System.nanoTime();
            List<Aggregator.Row> page = read(statement, users.get(user).id());
            latencies.recordValue(System.nanoTime() - startNanos);
            WrongReply.check("the front page of " + users.get(user), rightPages.get(user), page);
        }
    }

    private List<Aggregator.Row> read(PreparedStatement statement, long user) throws SQLException {
        statement.setInt(1, Math.toIntExact(user));
        List<Aggregator.Row> page = new ArrayList<>(Aggregator.PAGE_STORIES);
        try (ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                page.add(new Aggregator.Row(
                        rows.getLong(1), rows.getString(2), rows.getString(3), rows.getLong(4), rows.getBoolean(5)));
            }
        }
        return page;
    }
}
