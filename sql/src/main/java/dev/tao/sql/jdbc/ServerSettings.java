package dev.tao.sql.jdbc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The MySQL settings that bear on tao's guarantees and that a session cannot override. */
final class ServerSettings {
    private static final Logger LOG = LoggerFactory.getLogger(ServerSettings.class);
    private static final long PACKET_BYTES_MIN = 16 << 20;

    private ServerSettings() {}

    static boolean isWritable(Sql sql) {
        return meansWritable(sql.list(new Query("SELECT " + sql.dialect.readOnly()), row -> NodeRows.text(row, 1))
                .get(0));
    }

    static boolean meansWritable(String readOnly) {
        return readOnly.equals("0") || readOnly.equals("OFF");
    }

    static void warn(Database database) {
        if (database.url().dialect() != Dialect.MYSQL) {
            return;
        }
        var query = new Query(
                "SHOW GLOBAL VARIABLES WHERE Variable_name IN"
                        + " ('innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog', 'binlog_format', 'max_allowed_packet')");
        Map<String, String> settings = new HashMap<>();
        database.sql()
                .list(query, row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(entry -> settings.put(entry.getKey(), entry.getValue()));
        problems(settings)
                .forEach(problem -> LOG.warn("{} ({}) {}", database.identity().name(), database, problem));
    }

    static List<String> problems(Map<String, String> settings) {
        List<String> problems = new ArrayList<>();
        boolean binlog = "ON".equals(settings.get("log_bin"));
        // MariaDB's 3 flushes even more often than 1.
        String flush = settings.getOrDefault("innodb_flush_log_at_trx_commit", "1");
        if (flush.equals("0") || flush.equals("2")) {
            problems.add("can lose acknowledged writes in a crash; set innodb_flush_log_at_trx_commit=1, not " + flush);
        }
        String sync = settings.getOrDefault("sync_binlog", "1");
        if (binlog && !sync.equals("1")) {
            problems.add("can lose acknowledged writes in a crash; set sync_binlog=1, not " + sync);
        }
        if (binlog && "STATEMENT".equals(settings.get("binlog_format"))) {
            problems.add("will refuse every write; set binlog_format=ROW, not STATEMENT");
        }
        String packet = settings.get("max_allowed_packet");
        if (packet != null && Long.parseLong(packet) < PACKET_BYTES_MIN) {
            problems.add("may refuse large batches; set max_allowed_packet=16M or more, not " + packet);
        }
        return problems;
    }
}
