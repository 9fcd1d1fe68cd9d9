package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.protocol.shard.Position;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.PrivateServer;
import dev.tao.sql.testing.TestCommit;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a server of its own, since it changes what every session sees. */
class MysqlSettingsTest {
    private static PrivateServer server;

    @BeforeAll
    static void start() {
        assumeTrue(PrivateServer.isInstalled(), "needs a MySQL server that it can restart");
        server = PrivateServer.start("--log-bin=binlog", "--sync-binlog=1");
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.crash();
        }
    }

    @ParameterizedTest
    @CsvSource({"sync_binlog, 0", "innodb_flush_log_at_trx_commit, 2"})
    void aNewClusterOnALossyServerNeedsConsentAndAnOldOneHasAProblem(String setting, int value) {
        List<String> urls = urls(setting);
        String advice = "set " + setting + "=1, not " + value;
        try (SetupConnection admin =
                SetupConnection.serverOf(DatabaseUrl.parseAll(urls, null).get(0))) {
            admin.sql().execute("SET GLOBAL " + setting + " = " + value);
            try {
                assertThatThrownBy(() -> JdbcDatabases.init(urls, SCHEMA, OptionalInt.empty()))
                        .hasMessageContainingAll(admin.toString(), advice, "--accept-lossy-mysql");
                assertThat(SetupConnection.find(admin.url())).isEmpty();

                assertThat(JdbcDatabases.init(urls, null, SCHEMA, OptionalInt.empty(), true)
                                .created())
                        .isTrue();
                assertThat(JdbcDatabases.init(urls, SCHEMA, OptionalInt.empty()).created())
                        .isFalse();
                assertThat(MysqlSettings.problems(admin.sql()))
                        .singleElement()
                        .asString()
                        .contains(advice);
            } finally {
                admin.sql().execute("SET GLOBAL " + setting + " = 1");
            }
            assertThat(MysqlSettings.problems(admin.sql())).isEmpty();
        }
    }

    @Test
    void aServerWithOnlyInnodbReadOnlyIsNoPrimary() throws IOException {
        List<String> urls = urls("reader");
        JdbcDatabases.init(urls, SCHEMA, OptionalInt.of(1));
        server.restartWith("--innodb-read-only=ON");
        try (SetupConnection reader =
                SetupConnection.connect(DatabaseUrl.parseAll(urls, null).get(0), false)) {
            SqlRunner sql = reader.sql();
            assertThat(MysqlSettings.isWritable(sql)).isFalse();
            assertThat(new DatabaseStateQuery(sql).isWritable()).isFalse();
            assertThatThrownBy(() -> sql.execute("UPDATE tao_shards SET owner = 1"));
            assertThat(Dialect.MYSQL.isReadOnly(sql.failure()))
                    .as(sql.failure().toString())
                    .isTrue();
        } finally {
            server.restartWith("--innodb-read-only=OFF");
        }
    }

    @Test
    void anAdministratorsAccountCommitsNothingToAReadOnlyServer() {
        List<String> urls = urls("demoted");
        JdbcDatabases.init(urls, SCHEMA, OptionalInt.of(1));
        try (SetupConnection admin = SetupConnection.serverOf(
                        DatabaseUrl.parseAll(urls, null).get(0));
                OpenedStores node = JdbcDatabases.open(urls)) {
            Position before = new TestCommit().commit(node.catalog(), 0);
            admin.sql().execute("SET GLOBAL read_only = ON");
            try {
                assertThatThrownBy(() -> new TestCommit().commit(node.catalog(), 0))
                        .hasMessageContaining("read-only");
            } finally {
                admin.sql().execute("SET GLOBAL read_only = OFF");
            }

            assertThat(node.catalog().readLog(0, 0).join().head()).isEqualTo(before);
            assertThat(new TestCommit().commit(node.catalog(), 0)).isNotEqualTo(before);
        }
    }

    @Test
    void initTakesNoNamedLockOfItsOwn() {
        List<String> urls = urls("locks");
        try (SetupConnection admin =
                SetupConnection.serverOf(DatabaseUrl.parseAll(urls, null).get(0))) {
            admin.sql().execute("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON");
            JdbcDatabases.init(urls, SCHEMA, OptionalInt.of(1));
            admin.sql().execute("SET GLOBAL general_log = OFF");

            // Flyway goes without its own on Percona XtraDB Cluster and Galera.
            assertThat(admin.sql()
                            .list(new SqlStatement("SELECT argument FROM mysql.general_log"), row -> row.getString(1)))
                    .anyMatch(statement -> statement.contains("tao_identity"))
                    .filteredOn(statement -> statement.contains("GET_LOCK"))
                    .allMatch(statement -> statement.contains("Flyway") || statement.contains("GET_LOCK(?,10)"));
        }
    }

    private static List<String> urls(String database) {
        return List.of(server.url().replace("/?", "/" + database + "?"));
    }
}
