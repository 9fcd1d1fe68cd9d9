package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Request;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/** One connection to {@link PlainTables}, whose statements the server prepares once. */
final class PlainSession implements AutoCloseable {
    private static final String LIST = " FROM assocs WHERE id1 = ? AND type = ?";
    private static final String EDGE = LIST + " AND id2 = ?";
    private static final String SELECT = "SELECT id2, time, data";
    private static final String NEWEST = " ORDER BY time DESC, id2 DESC LIMIT ?";

    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    PlainSession(MysqlServer server) throws SQLException {
        connection = server.connect("useServerPrepStmts=true&emulateUnsupportedPstmts=false&useLocalSessionState=true");
        // This level avoids most gap locks.
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }

    static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    void send(Request request, Oracle oracle) throws SQLException {
        while (true) {
            try {
                attempt(request, oracle);
                return;
            } catch (SQLTransactionRollbackException deadlock) {
                // The other transaction has gone ahead, so a retry makes progress.
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private void attempt(Request request, Oracle oracle) throws SQLException {
        long id1 = request.id1();
        int type = PlainTables.typeNumber(request.type());
        byte[] data = request.payload().array();
        switch (request.operation()) {
            case ASSOC_RANGE -> oracle.checkEdges(request, page(SELECT + LIST + NEWEST, id1, type, request.limit()));
            case ASSOC_TIME_RANGE ->
                oracle.checkEdges(
                        request,
                        page(
                                SELECT + LIST + " AND time BETWEEN ? AND ?" + NEWEST,
                                id1,
                                type,
                                request.low(),
                                request.time(),
                                request.limit()));
            case ASSOC_GET -> oracle.checkEdges(request, page(SELECT + EDGE, id1, type, request.id2()));
            case ASSOC_COUNT -> {
                try (ResultSet row = statement("SELECT total FROM counts WHERE id1 = ? AND type = ?", id1, type)
                        .executeQuery()) {
                    oracle.checkCount(request, row.next() ? row.getLong(1) : 0);
                }
            }
            case OBJ_GET -> {
                try (ResultSet row =
                        statement("SELECT data FROM objects WHERE id = ?", id1).executeQuery()) {
                    oracle.checkObject(request, row.next() ? row.getBytes(1) : null);
                }
            }
            case ASSOC_ADD ->
                write(
                        "INSERT INTO assocs VALUES (?, ?, ?, ?, ?) ON DUPLICATE KEY UPDATE time = VALUES(time), data = VALUES(data)",
                        id1,
                        type,
                        request.time(),
                        request.id2(),
                        data);
            case ASSOC_DELETE -> write("DELETE" + EDGE, id1, type, request.id2());
            case ASSOC_CHANGE_TYPE -> changeType(id1, type, request.id2());
            case OBJ_ADD -> write("INSERT INTO objects VALUES (?, ?)", id1, data);
            case OBJ_UPDATE -> write("UPDATE objects SET data = ? WHERE id = ?", data, id1);
            case OBJ_DELETE -> write("DELETE FROM objects WHERE id = ?", id1);
        }
    }

    private void changeType(long id1, int type, long id2) throws SQLException {
        connection.setAutoCommit(false);
        write(
                "REPLACE INTO assocs SELECT id1, ?, time, id2, data" + EDGE + " FOR UPDATE",
                PlainTables.typeNumber(Request.CHANGED_TYPE),
                id1,
                type,
                id2);
        write("DELETE" + EDGE, id1, type, id2);
        // This commits.
        connection.setAutoCommit(true);
    }

    private long[] page(String sql, Object... values) throws SQLException {
        LongStream.Builder page = LongStream.builder();
        try (ResultSet rows = statement(sql, values).executeQuery()) {
            while (rows.next()) {
                page.add(rows.getLong(1)).add(rows.getLong(2));
            }
        }
        return page.build().toArray();
    }

    private void write(String sql, Object... values) throws SQLException {
        statement(sql, values).executeUpdate();
    }

    private PreparedStatement statement(String sql, Object... values) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return bind(statement, values);
    }
}
