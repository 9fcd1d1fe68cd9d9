package dev.tao.system.released;

import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/** One of the stores that 6bc0cc1 wrote, loaded into fresh databases. The README in {@code stores} describes them. */
record ReleasedStore(String name, TestDatabases databases, Properties facts) implements AutoCloseable {
    static ReleasedStore load(String name, Engine engine, int count) throws IOException, SQLException {
        var store = new ReleasedStore(name, TestDatabases.create(engine, count), new Properties());
        store.facts.load(new StringReader(store.file("facts.properties")));
        long ageMicros = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis() - store.number("madeAtMs"));
        for (int i = 0; i < count; i++) {
            try (Connection connection = store.databases.connect(i);
                    Statement statement = connection.createStatement()) {
                for (String sql : store.file("db" + (i + 1) + ".sql").split(";\n", 0)) {
                    statement.execute(sql);
                }
                // The one edit. A retry needs a leader, and a leader deletes expired receipts.
                statement.execute("UPDATE tao_requests SET expires = expires + " + ageMicros);
            }
        }
        return store;
    }

    Transcript transcript(String file) {
        return new Transcript(file(file));
    }

    Path sqliteFolder() throws SQLException {
        try (Connection connection = databases.connect(0);
                ResultSet row = connection.createStatement().executeQuery("SELECT file FROM pragma_database_list")) {
            row.next();
            return Path.of(row.getString(1)).getParent();
        }
    }

    long number(String fact) {
        return Long.parseLong(facts.getProperty(fact));
    }

    @Override
    public void close() {
        databases.close();
    }

    private String file(String file) {
        return Transcript.resource("stores/" + name + "/" + file);
    }
}
