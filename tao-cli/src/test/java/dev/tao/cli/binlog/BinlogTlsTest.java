package dev.tao.cli.binlog;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSession;
import dev.tao.schema.TaoException;
import dev.tao.schema.testing.Heavy;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.testing.PrivateCa;
import dev.tao.sql.testing.PrivateServer;
import dev.tao.sql.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server changes its certificate once the JDBC session has accepted it, so only the log's own connection can notice. */
@Heavy
class BinlogTlsTest {
    @TempDir
    Path folder;

    @Test
    void theLogsConnectionChecksTheSignerAndTheName() throws Exception {
        assumeTrue(PrivateServer.isInstalled(), "needs a MySQL server that it can start with a certificate");
        PrivateCa right = authority("right", "localhost");
        PrivateCa misnamed = authority("misnamed", "elsewhere.invalid");
        PrivateCa unknown = authority("unknown", "localhost");
        Path trusted = Files.writeString(
                folder.resolve("trusted.pem"), Files.readString(right.bundle()) + Files.readString(misnamed.bundle()));
        install(right);
        PrivateServer server = PrivateServer.start(
                "--log-bin=binlog",
                "--server-id=1",
                // MySQL loads no certificate whose signer it does not know.
                "--ssl-ca=" + folder.resolve("ca.pem"),
                "--ssl-cert=" + folder.resolve("certificate.pem"),
                "--ssl-key=" + folder.resolve("key.pem"));
        String url = server.url().replace("/?", "/mysql?").replace("127.0.0.1", "localhost");
        try (Connection admin = DriverManager.getConnection(server.url());
                SourceSession byName = SourceSession.open(
                        DatabaseUrl.parseAll(List.of(url), trusted).get(0));
                SourceSession bySigner =
                        SourceSession.open(DatabaseUrl.parseAll(List.of(url + "&sslMode=VERIFY_CA"), trusted)
                                .get(0))) {
            String reload = new SourceServer(byName).isMariaDb() ? "FLUSH SSL" : "ALTER INSTANCE RELOAD TLS";
            assertThat(BinlogStream.isGranted(byName)).isTrue();

            install(misnamed);
            TestDatabases.execute(admin, reload);
            assertRefused(byName, "name matching localhost");
            assertThat(BinlogStream.isGranted(bySigner)).isTrue();

            install(unknown);
            TestDatabases.execute(admin, reload);
            assertRefused(byName, "valid certification path");
            assertRefused(bySigner, "valid certification path");
        } finally {
            server.crash();
        }
    }

    private PrivateCa authority(String label, String host) throws IOException, GeneralSecurityException {
        return PrivateCa.create(Files.createDirectory(folder.resolve(label)), host);
    }

    private void install(PrivateCa ca) throws IOException {
        Files.copy(ca.bundle(), folder.resolve("ca.pem"), REPLACE_EXISTING);
        Files.copy(ca.certificate(), folder.resolve("certificate.pem"), REPLACE_EXISTING);
        Files.copy(ca.key(), folder.resolve("key.pem"), REPLACE_EXISTING);
    }

    private static void assertRefused(SourceSession session, String reason) {
        assertThatThrownBy(() -> BinlogStream.isGranted(session))
                .isInstanceOf(TaoException.class)
                .hasMessageContainingAll("cannot read the binary log", reason)
                .hasMessageNotContaining("tester-password");
    }
}
