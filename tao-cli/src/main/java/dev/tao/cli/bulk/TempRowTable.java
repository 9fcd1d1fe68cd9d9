package dev.tao.cli.bulk;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.ToIntFunction;
import org.apache.commons.io.FileUtils;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Rows in a temporary SQLite database, to sort more of them than fit in memory. SQLite gives such a database's files
 * mode 600 and, on Unix, no name, so even kill -9 leaves nothing behind.
 */
public final class TempRowTable implements AutoCloseable {
    /** SQLite holds this much of the table in memory, and as much again while it sorts. */
    private static final int CACHE_KIB = 16 << 10;

    private static final String DRIVER_FOLDER_PROPERTY = "org.sqlite.tmpdir";

    private static boolean driverLoaded;

    private final ToIntFunction<Key> shardOf;
    private final Connection connection;
    private final PreparedStatement insert;
    private long size;

    /** All rows must be of one type. */
    public TempRowTable(ToIntFunction<Key> shardOf) {
        this.shardOf = shardOf;
        var config = new SQLiteConfig();
        config.setCacheSize(-CACHE_KIB);
        config.setJournalMode(SQLiteConfig.JournalMode.OFF);
        config.setGetGeneratedKeys(false);
        // The driver puts this between quotes without escaping it.
        config.setTempStoreDirectory(tempFolder().replace("'", "''"));
        try {
            loadDriver();
            // An empty file name asks for a temporary database.
            connection = config.createConnection("jdbc:sqlite:");
            connection.setAutoCommit(false);
            try (Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE rows (shard INTEGER, id INTEGER, id2 INTEGER, encoded BLOB)");
            }
            insert = connection.prepareStatement("INSERT INTO rows VALUES (?, ?, ?, ?)");
        } catch (IOException | SQLException e) {
            throw failure(e);
        }
    }

    public void add(KeyedRow row) {
        try {
            insert.setInt(1, shardOf.applyAsInt(row.key()));
            insert.setLong(2, row.key().id());
            insert.setLong(3, ScanCursor.after(row.key()).id2());
            insert.setBytes(4, ByteWriter.encode(row::write).array());
            insert.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
        size++;
    }

    public long size() {
        return size;
    }

    /** Returns the rows by shard, then by key, then in the order that they were added. */
    public RowStream sorted() {
        ResultSet rows;
        try {
            rows = connection.createStatement().executeQuery("SELECT encoded FROM rows ORDER BY shard, id, id2, rowid");
        } catch (SQLException e) {
            throw failure(e);
        }
        return new RowStream(() -> {
            try {
                return rows.next() ? KeyedRow.read(new ByteReader(rows.getBytes(1))) : null;
            } catch (SQLException e) {
                throw failure(e);
            }
        });
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /**
     * The driver unpacks its native library into the temporary folder, and deletes it only on a clean exit. So it gets
     * a folder of its own, which is deleted as soon as the library is loaded.
     */
    private static synchronized void loadDriver() throws IOException {
        if (driverLoaded) {
            return;
        }
        Path folder = Files.createTempDirectory("tao-");
        System.getProperties().putIfAbsent(DRIVER_FOLDER_PROPERTY, folder.toString());
        try {
            driverLoaded = SQLiteJDBCLoader.initialize();
        } catch (Exception e) {
            throw new IOException("SQLite's library cannot be loaded from there", e);
        } finally {
            System.getProperties().remove(DRIVER_FOLDER_PROPERTY, folder.toString());
            FileUtils.deleteQuietly(folder.toFile());
        }
    }

    private static String tempFolder() {
        return System.getProperty("java.io.tmpdir");
    }

    private static TaoException failure(Exception cause) {
        return TaoException.invalid(
                "cannot keep a temporary file in %s (%s); make room there, or put -Djava.io.tmpdir=DIR in TAO_JAVA_OPTS"
                        .formatted(tempFolder(), cause.getMessage()));
    }
}
