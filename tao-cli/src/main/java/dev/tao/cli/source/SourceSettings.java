package dev.tao.cli.source;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that a server's settings let its binary log be followed. Each problem names the setting and its remedy. */
public record SourceSettings(SourceServer server, boolean allowsReplica) {
    public List<String> problems() {
        if (!server.isMariaDb() && server.variable("version").matches("5\\..*|8\\.0\\.(1?\\d|2[01])\\b.*")) {
            return List.of(
                    "the server is MySQL " + server.variable("version") + ", and a mirror needs 8.0.22 or later");
        }
        List<String> problems = new ArrayList<>();
        require(problems, "log_bin", "ON", "start the server with --log-bin and a --server-id");
        require(
                problems,
                "binlog_format",
                "ROW",
                "SET GLOBAL binlog_format = 'ROW', put that in its option file, and let the application reconnect");
        require(problems, "log_bin_compress", "OFF", "SET GLOBAL log_bin_compress = OFF");
        require(problems, "binlog_transaction_compression", "OFF", "SET PERSIST binlog_transaction_compression = OFF");
        require(problems, "binlog_row_value_options", "", "SET PERSIST binlog_row_value_options = ''");
        require(
                problems,
                "gtid_mode",
                "ON",
                "SET PERSIST enforce_gtid_consistency = ON, and then gtid_mode to OFF_PERMISSIVE, ON_PERMISSIVE and ON in turn");
        try {
            if (!server.logsDatabase()) {
                problems.add(
                        "binlog_do_db or binlog_ignore_db keeps this database out of the binary log; change that in the server's option file");
            }
            if (server.isReplicating()) {
                require(
                        problems,
                        "log_slave_updates",
                        "ON",
                        "the server applies another's changes, so start it with --log-slave-updates");
            }
            replicaProblem().ifPresent(problems::add);
        } catch (TaoException e) {
            if (e.code() != ErrorCode.FORBIDDEN) {
                throw e;
            }
            problems.add(missingGrant("REPLICATION CLIENT"));
        }
        return problems;
    }

    /** A replica's own lag would go uncounted. A primary becomes one when it is demoted, so this is worth asking again. */
    public Optional<String> replicaProblem() {
        return allowsReplica || !server.isReadOnly() || !server.isReplicating()
                ? Optional.empty()
                : Optional.of(
                        "the server is a replica, whose own lag tao cannot see; give the primary's address, or accept that with --allow-replica");
    }

    public String missingGrant(String privilege) {
        return "the account lacks a privilege; GRANT " + privilege + " ON *.* TO " + server.account();
    }

    /** A setting that this kind of server does not have is no problem. */
    private void require(List<String> problems, String setting, String wanted, String remedy) {
        String value = server.variable(setting);
        if (!value.isEmpty() && !value.equalsIgnoreCase(wanted)) {
            problems.add("%s is %s, and must be %s; %s"
                    .formatted(setting, value, wanted.isEmpty() ? "empty" : wanted, remedy));
        }
    }
}
