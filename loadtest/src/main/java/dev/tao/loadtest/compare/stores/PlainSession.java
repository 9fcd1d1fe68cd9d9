package dev.tao.loadtest.compare.stores;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.read.Edge;
import dev.tao.schema.bytes.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection to {@link PlainTables}, whose statements the server prepares once. */
final class PlainSession implements AutoCloseable {
    static final String SERVER_PREPARED =
            "useServerPrepStmts=true&emulateUnsupportedPstmts=false&useLocalSessionState=true";

    private static final String LIST = " FROM assocs WHERE id1 = ? AND type = ?";
    private static final String EDGE = LIST + " AND id2 = ?";
    private static final String SELECT = "SELECT id2, time, data";
    private static final String NEWEST = " ORDER BY time DESC, id2 DESC LIMIT ?";

    private static final Comparator<Edge> NEWEST_FIRST =
            Comparator.comparingLong(Edge::time).thenComparingLong(Edge::id2).reversed();

    /** Reading a list this long costs about as much as a statement of its own. */
    private static final int SHORT_LIST_EDGES = 64;

    private static final String SHORT_LISTS =
            "SELECT a.id2, a.time, a.data, c.id1, c.total FROM counts c LEFT JOIN assocs a" + " ON c.total <= "
                    + SHORT_LIST_EDGES + " AND a.id1 = c.id1 AND a.type = c.type WHERE c.type = ? AND c.id1";

    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    PlainSession(PlainTables tables) throws SQLException {
        connection = tables.server().connect(tables.database(), SERVER_PREPARED);
        // This level avoids most gap locks.
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }

    static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    List<Edge> range(long id1, int type, int limit) throws SQLException {
        return page(SELECT + LIST + NEWEST, id1, type, limit);
    }

    List<Edge> timeRange(long id1, int type, long low, long high, int limit) throws SQLException {
        return page(SELECT + LIST + " AND time BETWEEN ? AND ?" + NEWEST, id1, type, low, high, limit);
    }

    /** The edge, or none. */
    List<Edge> edge(long id1, int type, long id2) throws SQLException {
        return page(SELECT + EDGE, id1, type, id2);
    }

    long count(long id1, int type) throws SQLException {
        try (ResultSet row = statement("SELECT total FROM counts WHERE id1 = ? AND type = ?", id1, type)
                .executeQuery()) {
            return row.next() ? row.getLong(1) : 0;
        }
    }

    byte @Nullable [] object(long id) throws SQLException {
        try (ResultSet row =
                statement("SELECT data FROM objects WHERE id = ?", id).executeQuery()) {
            return row.next() ? row.getBytes(1) : null;
        }
    }

    /** The objects that exist, by id. */
    Map<Long, byte[]> objects(Collection<Long> ids) throws SQLException {
        Map<Long, byte[]> objects = new HashMap<>();
        try (ResultSet rows = statement("SELECT id, data FROM objects WHERE id" + in(ids), ids.toArray())
                .executeQuery()) {
            while (rows.next()) {
                objects.put(rows.getLong(1), rows.getBytes(2));
            }
        }
        return objects;
    }

    /** Whole lists by id1, in one statement. Those with more than {@link #SHORT_LIST_EDGES} are left out. */
    Map<Long, List<Edge>> shortLists(int type, Collection<Long> id1s) throws SQLException {
        Map<Long, List<Edge>> lists = new HashMap<>();
        id1s.forEach(id1 -> lists.put(id1, new ArrayList<>()));
        Object[] values = Stream.concat(Stream.of(type), id1s.stream()).toArray();
        try (ResultSet rows = statement(SHORT_LISTS + in(id1s), values).executeQuery()) {
            while (rows.next()) {
                long id1 = rows.getLong("id1");
                long total = rows.getLong("total");
                if (total > SHORT_LIST_EDGES) {
                    lists.remove(id1);
                } else if (total > 0) {
                    requireNonNull(lists.get(id1)).add(edgeAt(rows));
                }
            }
        }
        lists.values().forEach(edges -> edges.sort(NEWEST_FIRST));
        return lists;
    }

    /** Returns once it has committed. */
    void write(Request request) throws SQLException {
        while (true) {
            try {
                attempt(request);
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

    private void attempt(Request request) throws SQLException {
        long id1 = request.id1();
        int type = PlainTables.typeNumber(request.type());
        byte[] data = request.payload().array();
        switch (request.operation()) {
            case ASSOC_ADD ->
                update(
                        "INSERT INTO assocs VALUES (?, ?, ?, ?, ?) ON DUPLICATE KEY UPDATE time = VALUES(time), data = VALUES(data)",
                        id1,
                        type,
                        request.time(),
                        request.id2(),
                        data);
            case ASSOC_DELETE -> update("DELETE" + EDGE, id1, type, request.id2());
            case ASSOC_CHANGE_TYPE -> changeType(id1, type, request.id2());
            case OBJ_ADD -> update("INSERT INTO objects VALUES (?, ?)", id1, data);
            case OBJ_UPDATE -> update("UPDATE objects SET data = ? WHERE id = ?", data, id1);
            case OBJ_DELETE -> update("DELETE FROM objects WHERE id = ?", id1);
            default -> throw new IllegalArgumentException(request.operation() + " is not a write");
        }
    }

    private void changeType(long id1, int type, long id2) throws SQLException {
        connection.setAutoCommit(false);
        update(
                "REPLACE INTO assocs SELECT id1, ?, time, id2, data" + EDGE + " FOR UPDATE",
                PlainTables.typeNumber(Request.CHANGED_TYPE),
                id1,
                type,
                id2);
        update("DELETE" + EDGE, id1, type, id2);
        // This commits.
        connection.setAutoCommit(true);
    }

    private List<Edge> page(String sql, Object... values) throws SQLException {
        List<Edge> page = new ArrayList<>();
        try (ResultSet rows = statement(sql, values).executeQuery()) {
            while (rows.next()) {
                page.add(edgeAt(rows));
            }
        }
        return page;
    }

    private static Edge edgeAt(ResultSet rows) throws SQLException {
        return new Edge(rows.getLong(1), rows.getLong(2), 0, Blob.wrap(rows.getBytes(3)));
    }

    private static String in(Collection<Long> ids) {
        return " IN (?" + ", ?".repeat(ids.size() - 1) + ")";
    }

    private void update(String sql, Object... values) throws SQLException {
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
