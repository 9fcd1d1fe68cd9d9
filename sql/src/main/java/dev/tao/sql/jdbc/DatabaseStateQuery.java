package dev.tao.sql.jdbc;

import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.ShardRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Reads a {@link DatabaseState} in one statement, because each round trip from another region adds to that region's
 * staleness.
 */
final class DatabaseStateQuery {
    private static final int KIND_COLUMN = 11;
    private static final int CLOCK = 0;
    private static final int SHARD = 1;
    private static final int NODE = 2;

    private final List<ShardRow> rows = new ArrayList<>();
    private final List<Heartbeat> heartbeats = new ArrayList<>();
    private long clockMicros;
    private boolean writable;

    DatabaseStateQuery(SqlRunner sql) {
        sql.forEach(
                new SqlStatement("SELECT " + sql.dialect.clock() + ", 0, 0, 0, 0, 0, " + sql.dialect.readOnly()
                        + ", x'', x'', x'', " + CLOCK
                        + " UNION ALL SELECT " + ShardRows.COLUMNS + ", x'', x'', " + SHARD + " FROM tao_shards"
                        + " UNION ALL SELECT " + NodeRows.COLUMNS + ", " + NODE + " FROM tao_nodes"),
                this::take);

        rows.sort(Comparator.comparingInt(ShardRow::shard));
    }

    DatabaseState readState() {
        return DatabaseState.of(clockMicros, rows, heartbeats);
    }

    long clockMicros() {
        return clockMicros;
    }

    boolean isWritable() {
        return writable;
    }

    private void take(ResultSet row) throws SQLException {
        switch (row.getInt(KIND_COLUMN)) {
            case SHARD -> rows.add(ShardRows.read(row));
            case NODE -> NodeRows.read(row).ifPresent(heartbeats::add);
            default -> {
                clockMicros = row.getLong(1);
                writable = MysqlSettings.meansWritable(SqlRunner.text(row, 7));
            }
        }
    }
}
