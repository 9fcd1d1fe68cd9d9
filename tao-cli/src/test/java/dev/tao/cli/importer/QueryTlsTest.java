package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.PrivateCa;
import dev.tao.sql.testing.PrivateServer;
import dev.tao.system.testing.Cli;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryTlsTest {
    /** It leads to 127.0.0.1, but is not one of the spellings that count as loopback. */
    private static final String REMOTE = "127.1";

    @Test
    void aSourceBeyondLoopbackIsVerified(@TempDir Path folder) throws Exception {
        assumeTrue(PrivateServer.isInstalled(), "needs a MySQL server that it can start with a certificate");
        PrivateCa ca = PrivateCa.create(folder, "localhost");
        PrivateServer server = PrivateServer.start("--ssl-cert=" + ca.certificate(), "--ssl-key=" + ca.key());
        try (var cluster = TestCluster.start(Engine.SQLITE, Reading.SCHEMA_YAML)) {
            String url = server.url().replace("/?", "/mysql?");
            String named = url.replace("127.0.0.1", "localhost");

            Cli unknownSigner = load(cluster, url.replace("127.0.0.1", REMOTE));
            assertThat(unknownSigner.exit()).isEqualTo(1);
            assertThat(unknownSigner.err())
                    .contains("not signed by", "--mysql-ca")
                    .doesNotContain("tester-password");
            assertThat(load(cluster, named, "--mysql-ca=" + ca.stranger()).err())
                    .contains("not signed by");
            assertThat(load(cluster, named, "--mysql-ca=" + ca.bundle()).out()).contains("1 written");
        } finally {
            server.crash();
        }
    }

    private static Cli load(TestCluster cluster, String url, String... flags) {
        return Cli.run(
                Map.of("TAO_SERVER", cluster.address(), "TAO_JDBC", url),
                Stream.concat(Stream.of("import", "objects", "user", "--query=SELECT 1 AS id"), Stream.of(flags))
                        .toArray(String[]::new));
    }
}
