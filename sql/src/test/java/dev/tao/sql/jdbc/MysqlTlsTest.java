package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.PrivateCa;
import dev.tao.sql.testing.PrivateServer;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a server whose certificate is for "localhost" and from a private authority. */
class MysqlTlsTest {
    /** It leads to 127.0.0.1, but is not one of the spellings that count as loopback. */
    static final String REMOTE = "127.1";

    @TempDir
    static Path folder;

    private static PrivateCa ca;
    private static PrivateServer server;

    @BeforeAll
    static void start() throws IOException, GeneralSecurityException {
        assumeTrue(PrivateServer.isInstalled(), "needs a MySQL server that it can start with a certificate");
        ca = PrivateCa.create(folder, "localhost");
        server = PrivateServer.start("--ssl-cert=" + ca.certificate(), "--ssl-key=" + ca.key());
        JdbcDatabases.init(urls("localhost", ""), ca.bundle(), SCHEMA, OptionalInt.of(1), false);
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.crash();
        }
    }

    @Test
    void aBundleThatHoldsTheSignerServesPrimariesAndReplicas() {
        try (OpenedStores open = JdbcDatabases.open(urls("localhost", ""), urls("localhost", ""), ca.bundle())) {
            assertThat(open.catalog().readState().join().shards()).hasSize(1);
            assertThat(open.replicas().catalog().readState().join().shards()).hasSize(1);
        }
        assertFails(
                () -> JdbcDatabases.open(urls("localhost", ""), urls(REMOTE, ""), ca.bundle()),
                ErrorCode.INVALID_REQUEST,
                "for another name");
    }

    @ParameterizedTest
    @CsvSource({"''", "&useSSL=true", "&useSSL=true&requireSSL=true", "&sslmode=DISABLED", "&sslMode=VERIFY_IDENTITY"})
    void beyondLoopbackAnUnknownSignerIsRefused(String options) {
        assertInvalid(urls(REMOTE, options), null, "not signed by an authority that Java trusts", "--mysql-ca");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, ''",
        "localhost, ''",
        REMOTE + ", &sslMode=REQUIRED",
        REMOTE + ", &sslMode=PREFERRED",
        REMOTE + ", &useSSL=false&allowPublicKeyRetrieval=true",
        REMOTE + ", &useSSL=true&verifyServerCertificate=false"
    })
    void loopbackOrTheUrlsOwnChoiceNeedsNoAuthority(String host, String options) {
        try (OpenedStores open = JdbcDatabases.open(urls(host, options))) {
            assertThat(open.stores()).hasSize(1);
        }
    }

    @Test
    void anotherSignerOrAnotherNameIsRefusedWithItsCause() {
        assertInvalid(urls("localhost", ""), ca.stranger(), "not signed by", "--mysql-ca " + ca.stranger());
        assertInvalid(urls(REMOTE, "&sslMode=VERIFY_CA"), ca.stranger(), "not signed by");
        assertInvalid(urls(REMOTE, ""), ca.bundle(), "for another name", "sslMode=VERIFY_CA");

        JdbcDatabases.open(urls(REMOTE, "&sslMode=VERIFY_CA"), List.of(), ca.bundle())
                .close();
    }

    @Test
    void aWrongPasswordIsInvalid() {
        assertInvalid(
                List.of(urls("localhost", "").get(0).replace("password=", "password=x")), ca.bundle(), "Access denied");
    }

    private static List<String> urls(String host, String options) {
        return List.of(server.url().replace("127.0.0.1", host).replace("/?", "/tao?") + options);
    }

    static void assertInvalid(List<String> urls, Path caFile, String... words) {
        assertFails(() -> JdbcDatabases.open(urls, List.of(), caFile), ErrorCode.INVALID_REQUEST, words);
    }

    static void assertFails(Runnable attempt, ErrorCode code, String... words) {
        assertThatThrownBy(attempt::run).isInstanceOfSatisfying(TaoException.class, e -> {
            assertThat(e.getMessage()).contains(words).doesNotContain("tester-password");
            assertThat(e.code()).isEqualTo(code);
            assertThat(e.getMessage().contains("the server is running")).isEqualTo(code == ErrorCode.UNAVAILABLE);
        });
    }
}
