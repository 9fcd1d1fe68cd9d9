package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.servers.MysqlServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Multi-row INSERTs on a connection of their own, each its own transaction. Closing it sends the last. */
public final class BulkInsert implements AutoCloseable {
    private static final int ROWS = 5_000;

    private final Connection connection;
    private final PreparedStatement insert;
    private int rows;

    /** Takes an INSERT of one row. */
    public BulkInsert(MysqlServer server, String sql) throws SQLException {
        connection = server.connect(MysqlServer.DATABASE, "rewriteBatchedStatements=true");
        insert = connection.prepareStatement(sql);
    }

    public void add(Object... values) throws SQLException {
        PlainSession.bind(insert, values).addBatch();
        if (++rows % ROWS == 0) {
            insert.executeBatch();
        }
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            insert.executeBatch();
        }
    }
}
