package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.SCHEMA;
import static dev.tao.sql.jdbc.SetupTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.protocol.shard.Position;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.TimeRange;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestCommit;
import dev.tao.sql.testing.TestDatabases;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A new account with no more than the privileges that the manual asks for. */
class AccountTest {
    private final TestDatabases databases = TestDatabases.create(Engine.MYSQL, 1);
    private final String user = "tao_test_" + UUID.randomUUID().toString().substring(0, 8);
    private final String password = UUID.randomUUID().toString();
    private final String url = databases.urlThrough(0, databases.proxy(0)).replaceAll("(?<=//)[^/]*@|\\?.*", "")
            + "?user=" + user + "&password=" + password;

    @BeforeEach
    void create() {
        databases.execute(0, "CREATE USER " + user + " IDENTIFIED BY '" + password + "'");
        databases.execute(0, "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, INDEX ON * TO " + user);
    }

    @AfterEach
    void drop() {
        databases.execute(0, "DROP USER " + user);
        databases.close();
    }

    @Test
    void theDocumentedPrivilegesAreEnough() {
        JdbcDatabases.init(List.of(url), SCHEMA, OptionalInt.of(1));
        Format1Rows.restore(databases, 0);
        JdbcDatabases.init(List.of(url), SCHEMA, OptionalInt.of(1));
        databases.execute(0, "REVOKE CREATE, INDEX ON * FROM " + user);

        try (OpenedStores node = JdbcDatabases.open(List.of(url))) {
            Position written = new TestCommit().commit(node.catalog(), 0);

            assertThat(node.catalog().readLog(0, 0).join().head()).isEqualTo(written);
            assertThat(node.catalog()
                            .trim(Duration.ZERO, TimeRange.at(System.currentTimeMillis() * 1000))
                            .join())
                    .isFalse();
        }
    }

    @Test
    void mySqlsDefaultLoginWithoutTlsIsRefusedWithItsCure() {
        assumeTrue(!databases.isMariaDb(), "MariaDB's default login needs no TLS");

        assertRefused(
                () -> JdbcDatabases.init(List.of(url + "&sslMode=DISABLED"), SCHEMA, OptionalInt.of(1)),
                "allowPublicKeyRetrieval=true");
        assertThat(JdbcDatabases.init(
                                List.of(url + "&sslMode=DISABLED&allowPublicKeyRetrieval=true"),
                                SCHEMA,
                                OptionalInt.of(1))
                        .created())
                .isTrue();
    }
}
