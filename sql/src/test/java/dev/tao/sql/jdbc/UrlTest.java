package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.SCHEMA;
import static dev.tao.sql.jdbc.SetupTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.schema.TaoException;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlTest {
    private static final String SECRET = "hunter2";

    @Test
    void anEmbeddedDatabaseMayHaveAnyPath(@TempDir Path folder) {
        Path file = folder.resolve("my data?x=1 #100%25").resolve("a&b.db");
        List<String> urls = List.of(JdbcDatabases.sqliteUrl(file));
        assertRefused(() -> JdbcDatabases.open(urls), "tao init");
        assertThat(file).doesNotExist();

        JdbcDatabases.init(urls, SCHEMA, OptionalInt.of(3));

        assertThat(file).isNotEmptyFile();
        try (OpenedStores open = JdbcDatabases.open(urls)) {
            assertThat(open.catalog().readState().join().shards()).hasSize(3);
        }
    }

    @Test
    void aFileThatIsNotADatabaseIsNamedAndLeftAlone(@TempDir Path folder) throws IOException {
        String text = "some notes\n".repeat(100);
        Path file = Files.writeString(folder.resolve("notes.txt"), text);

        assertRefused(
                () -> JdbcDatabases.init(List.of(JdbcDatabases.sqliteUrl(file)), SCHEMA, OptionalInt.empty()),
                "notes.txt");
        assertThat(file).hasContent(text);
    }

    @Test
    void initCreatesAMissingMySqlDatabaseAndOpenDoesNot() {
        try (var databases = TestDatabases.create(Engine.MYSQL, 1)) {
            databases.execute(0, "DROP DATABASE " + databases.urls().get(0).replaceFirst(".*/(tao_test_\\w+).*", "$1"));
            assertRefused(() -> JdbcDatabases.open(databases.urls()), "tao init");

            assertThat(JdbcDatabases.init(databases.urls(), SCHEMA, OptionalInt.empty())
                            .created())
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:mysql://HOST/?user=nobody&password=hunter2           | names no database
            jdbc:mysql://nobody:hunter2@HOST                          | names no database
            jdbc:mysql://HOST/db?user=nobody&password=hunter2         | Access denied
            jdbc:mysql://nobody:hunter2@HOST/db                       | Access denied
            jdbc:mysql://HOST/db?user=nobody;password=hunter2         | cannot open
            jdbc:mysql://HOST/db?sslMode=x&password=hunter2           | SslMode
            jdbc:mysql://HOST/db&password=hunter2                     | is malformed
            jdbc:mysql://HOST/db?user=nobody&password=hunter2%zz      | is malformed
            jdbc:mysql://nobody:a@hunter2/b@HOST/db                   | is malformed
            jdbc:mysql://HOST,HOST/db?user=nobody&password=hunter2    | more than one host
            mysql://nobody:hunter2@HOST/db                            | is malformed
            jdbc:sqlite::memory:                                      | names no file
            """)
    void aBadUrlGetsItsCauseAndNeverItsPassword(String url, String cause) {
        try (var databases = TestDatabases.create(Engine.MYSQL, 1);
                var logs = new Logs()) {
            List<String> urls = List.of(
                    url.replace("HOST", "127.0.0.1:" + databases.proxy(0).port()));

            assertThatThrownBy(() -> JdbcDatabases.init(urls, SCHEMA, OptionalInt.empty()))
                    .isInstanceOf(TaoException.class)
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining(SECRET)
                    .hasNoCause();
            assertThat(logs.text()).doesNotContain(SECRET);
        }
    }

    @Test
    void aServerThatIsSlowToLogInIsNamedWithTheLikelyCauses() {
        try (var databases = TestDatabases.create(Engine.MYSQL, 1)) {
            TcpProxy proxy = databases.proxy(0);
            proxy.stall();

            List<String> urls = List.of(databases.urlThrough(0, proxy));
            var pool = new ConnectionPool(
                    "db1", DatabaseUrl.parseAll(urls, null).get(0), ConnectionPurpose.READER, 1, sql -> {});
            var borrowing = CompletableFuture.runAsync(
                    () -> assertThatThrownBy(pool::borrow).hasMessageContaining("skip_name_resolve"),
                    task -> new Thread(task).start());

            assertThatThrownBy(() -> JdbcDatabases.open(urls))
                    .hasMessageContainingAll("cannot reach 127.0.0.1:" + proxy.port(), "skip_name_resolve");
            borrowing.join();
            pool.close();
        }
    }
}
