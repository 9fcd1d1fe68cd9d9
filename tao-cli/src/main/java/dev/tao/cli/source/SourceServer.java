package dev.tao.cli.source;

import static java.util.Objects.requireNonNullElse;

import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The state of the server whose binary log is followed. It takes no lock. */
public final class SourceServer {
    private static final Duration SILENCE_MAX = Duration.ofSeconds(60);

    private final SourceSession session;
    private final Map<String, String> variables = new HashMap<>();

    /** Reads the server's settings, and readies the session for a mirror's queries. */
    public SourceServer(SourceSession session) {
        if (!session.isMysql()) {
            throw TaoException.invalid(
                    session.url() + " is a SQLite file, which has no binary log; tao import --jdbc copies it once");
        }
        this.session = session;
        session.limitSilence(SILENCE_MAX);
        // MySQL sorts whole rows, and fails if a few long ones do not fit.
        session.execute("SET SESSION sort_buffer_size = 8388608");
        // A query whose rows are not being read holds up ALTER TABLE, and the application's writes queue behind that.
        session.execute("SET SESSION net_write_timeout = 10");
        session.list(
                "SHOW GLOBAL VARIABLES",
                row -> variables.put(row.getString(1), requireNonNullElse(row.getString(2), "")));
    }

    public SourceSession session() {
        return session;
    }

    public boolean isMariaDb() {
        return variable("version").contains("MariaDB");
    }

    public long serverId() {
        return Long.parseLong(variable("server_id"));
    }

    /** Returns a setting as it was when the session began, or empty if the server has no such setting. */
    String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    /** Returns text that changes when the server restarts, or another takes its place. */
    public String incarnation() {
        while (true) {
            long before = nowSeconds();
            long uptime = Long.parseLong(status("Uptime"));
            if (nowSeconds() == before) {
                return String.join(
                        "/",
                        variable("server_id"),
                        variable("server_uuid"),
                        variable("hostname"),
                        Long.toString(before - uptime));
            }
        }
    }

    public LogHead head() {
        if (!isMariaDb()) {
            return new LogHead("", 0, value("SELECT @@GLOBAL.gtid_executed").replace("\n", ""));
        }
        session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        List<String> values = session.list("SHOW STATUS LIKE 'Binlog\\_snapshot\\_%'", row -> row.getString(2));
        session.execute("COMMIT");
        return new LogHead(values.get(0), Long.parseLong(values.get(1)), "");
    }

    /** Returns the GTIDs at a point in the log. MariaDB reads a file of the log for that. */
    public String gtidsAt(LogHead head) {
        return isMariaDb() ? value("SELECT BINLOG_GTID_POS(?, " + head.offset() + ")", head.file()) : head.gtids();
    }

    /** Whether an XA transaction is still prepared on MariaDB, whose head passes its commit early. {@code xid} is its two names in hexadecimal. */
    public boolean isStillPrepared(String xid) {
        return isMariaDb()
                && session.list("XA RECOVER", row -> HexFormat.of().formatHex(row.getBytes(4)))
                        .contains(xid);
    }

    boolean isReplicating() {
        return isMariaDb() ? !status("Slaves_running").matches("0?") : session.finds("SHOW REPLICA STATUS");
    }

    public boolean isReadOnly() {
        return !value("SELECT @@GLOBAL.read_only").matches("0|OFF");
    }

    /** Whether the server's filters let the changes to the session's database into its log. */
    boolean logsDatabase() {
        boolean hasNewName = !isMariaDb() && !variable("version").matches("8\\.[01]\\..*");
        String database = session.database();
        return !session.list(hasNewName ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS", row -> {
                    String only = requireNonNullElse(row.getString("Binlog_Do_DB"), "");
                    return only.isEmpty()
                            ? !lists(requireNonNullElse(row.getString("Binlog_Ignore_DB"), ""), database)
                            : lists(only, database);
                })
                .contains(false);
    }

    /** Returns the session's account as a GRANT names it. */
    String account() {
        return "'" + value("SELECT CURRENT_USER()").replaceFirst("@([^@]*)$", "'@'$1") + "'";
    }

    private static boolean lists(String names, String name) {
        return Pattern.compile(",").splitAsStream(names).anyMatch(name::equalsIgnoreCase);
    }

    private long nowSeconds() {
        return Long.parseLong(value("SELECT UNIX_TIMESTAMP()"));
    }

    private String status(String name) {
        return String.join("", session.list("SHOW GLOBAL STATUS LIKE ?", row -> row.getString(2), name));
    }

    private String value(String query, String... parameters) {
        return session.list(query, row -> requireNonNullElse(row.getString(1), ""), parameters)
                .get(0);
    }
}
