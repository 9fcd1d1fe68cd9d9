package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.MysqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;

/** Makes a primary refuse inserts into the log as a full table would, while reads and heartbeats go on. */
record FullTable(MysqlServer server) {
    /** The trigger looks for a file, so that the fault needs no connection to begin or end. It is not replicated. */
    void install() throws IOException, SQLException {
        String file = flag().toString().replace("\\", "\\\\").replace("'", "''");
        // A server that may not read the file gives NULL, and the fault would do nothing.
        begin();
        String seen = server.lastColumnOf("SELECT LOAD_FILE('" + file + "') IS NOT NULL");
        end();
        if (!seen.equals("1")) {
            throw new IOException(server.process().name() + " cannot read " + flag() + ", which fail_commits needs");
        }
        server.execute("SET sql_log_bin = 0", """
                CREATE TRIGGER chaos_full BEFORE INSERT ON tao_log FOR EACH ROW
                IF LOAD_FILE('%s') IS NOT NULL THEN
                  SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table ''tao_log'' is full';
                END IF""".formatted(file));
    }

    void begin() throws IOException {
        // The server reads only files that anyone may.
        Files.setPosixFilePermissions(Files.writeString(flag(), "full"), PosixFilePermissions.fromString("rw-r--r--"));
    }

    void end() throws IOException {
        Files.delete(flag());
    }

    private Path flag() {
        return server.readableFolder().resolve("full");
    }
}
