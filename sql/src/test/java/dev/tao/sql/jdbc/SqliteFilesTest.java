package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.TestCommit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class SqliteFilesTest {
    @TempDir
    Path folder;

    @Test
    void theFileIsItsOwnersBeforeAnythingIsWritten() throws IOException {
        Path file = folder.resolve("tao.db");

        SetupConnection.connect(
                        DatabaseUrl.parseAll(List.of(JdbcDatabases.sqliteUrl(file)), null)
                                .get(0),
                        true)
                .close();

        assertPrivate(List.of(file));
    }

    @Test
    void everyFileOfANewStoreIsPrivateAndAnOldStoreIsMendedOnOpening() throws IOException {
        List<String> urls = List.of(JdbcDatabases.sqliteUrl(folder.resolve("tao.db")));
        List<Path> files = Stream.of("", "-wal", "-shm", "-init")
                .map(suffix -> folder.resolve("tao.db" + suffix))
                .toList();
        JdbcDatabases.init(urls, SCHEMA, OptionalInt.of(1));
        try (OpenedStores running = JdbcDatabases.open(urls)) {
            new TestCommit().commit(running.catalog(), 0);
            assertPrivate(files);
            for (Path file : files) {
                Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
            }

            JdbcDatabases.open(urls).close();

            assertPrivate(files);
        }
    }

    private static void assertPrivate(List<Path> files) throws IOException {
        for (Path file : files) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .as("%s", file)
                    .isEqualTo("rw-------");
        }
    }
}
