package dev.tao.sql.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The MySQL settings that bear on tao's guarantees and that a session cannot override. */
final class MysqlSettings {
    private static final Logger LOG = LoggerFactory.getLogger(MysqlSettings.class);
    private static final long PACKET_BYTES_MIN = 16 << 20;
    private static final int READ_ONLY_ERROR = 1290;
    private static final String NAMES = "'innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog', 'binlog_format',"
            + " 'max_allowed_packet', 'group_replication_group_name', 'group_replication_consistency',"
            + " 'wsrep_provider', 'wsrep_on', 'wsrep_sync_wait'";

    private MysqlSettings() {}

    static boolean isWritable(SqlRunner sql) {
        return meansWritable(
                sql.list(new SqlStatement("SELECT " + sql.dialect.readOnly()), row -> SqlRunner.text(row, 1))
                        .get(0));
    }

    static boolean meansWritable(String readOnly) {
        return readOnly.equals("0") || readOnly.equals("OFF");
    }

    /**
     * Fails as a read-only server does for an ordinary account. An administrator's account could commit to a demoted
     * primary.
     */
    static void requireWritable(String readOnly) throws SQLException {
        if (!meansWritable(readOnly)) {
            throw new SQLException("the server is read-only", "HY000", READ_ONLY_ERROR);
        }
    }

    static void warn(SetupConnection database) {
        problems(database.sql())
                .forEach(problem -> LOG.warn("{} ({}) {}", database.identity().name(), database, problem));
    }

    /** What is wrong with the server's present settings. Each sentence lacks its subject, the database's name. */
    static List<String> problems(SqlRunner sql) {
        return problems(read(sql));
    }

    /** Returns only the problems by which a crash loses commits. */
    static List<String> losses(SqlRunner sql) {
        return losses(read(sql));
    }

    static List<String> problems(Map<String, String> settings) {
        List<String> problems = new ArrayList<>(losses(settings));
        if (hasBinlog(settings) && "STATEMENT".equals(settings.get("binlog_format"))) {
            problems.add("will refuse every write; set binlog_format=ROW, not STATEMENT");
        }
        String packet = settings.get("max_allowed_packet");
        if (packet != null && Long.parseLong(packet) < PACKET_BYTES_MIN) {
            problems.add("may refuse large batches; set max_allowed_packet=16M or more, not " + packet);
        }
        // The default before MySQL 8.4.
        if (!settings.getOrDefault("group_replication_group_name", "").isEmpty()
                && settings.getOrDefault("group_replication_consistency", "EVENTUAL")
                        .equals("EVENTUAL")) {
            problems.add("can serve old rows after a failover;"
                    + " set group_replication_consistency=BEFORE_ON_PRIMARY_FAILOVER, not EVENTUAL");
        }
        // Percona has no global wsrep_on. The lowest bit of wsrep_sync_wait is for reads and the start of a
        // transaction.
        String wait = settings.getOrDefault("wsrep_sync_wait", "0");
        if (!settings.getOrDefault("wsrep_provider", "none").equalsIgnoreCase("none")
                && !"OFF".equals(settings.get("wsrep_on"))
                && (Long.parseLong(wait) & 1) == 0) {
            problems.add("can serve old rows after a failover; set wsrep_sync_wait=1, not " + wait);
        }
        return problems;
    }

    private static List<String> losses(Map<String, String> settings) {
        List<String> losses = new ArrayList<>();
        // MariaDB's 3 flushes even more often than 1.
        String flush = settings.getOrDefault("innodb_flush_log_at_trx_commit", "1");
        if (flush.equals("0") || flush.equals("2")) {
            losses.add("can lose acknowledged writes in a crash; set innodb_flush_log_at_trx_commit=1, not " + flush);
        }
        String sync = settings.getOrDefault("sync_binlog", "1");
        if (hasBinlog(settings) && !sync.equals("1")) {
            losses.add("can lose acknowledged writes in a crash; set sync_binlog=1, not " + sync);
        }
        return losses;
    }

    private static boolean hasBinlog(Map<String, String> settings) {
        return "ON".equals(settings.get("log_bin"));
    }

    private static Map<String, String> read(SqlRunner sql) {
        if (sql.dialect != Dialect.MYSQL) {
            return Map.of();
        }
        return sql.map(
                new SqlStatement("SHOW GLOBAL VARIABLES WHERE Variable_name IN (" + NAMES + ")"),
                row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")));
    }
}
