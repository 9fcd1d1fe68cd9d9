package dev.tao.system.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.access.Keyring;
import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.testing.Heavy;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.access.AccessSettings;
import dev.tao.server.access.FileReloader;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.NodeProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tokens and TLS, as an operator and an application meet them. */
@Heavy
class AccessTest {
    @TempDir
    private static Path folder;

    private static SelfSigned first;
    private static SelfSigned second;

    @BeforeAll
    static void createCertificates() throws Exception {
        first = SelfSigned.create(folder, "first", "EC", "-1d");
        second = SelfSigned.create(folder, "second", "RSA", "-1d");
    }

    @Test
    void everyCommandAndBothPortsWorkOverTls() throws Exception {
        Access access = Access.NONE.withToken("app").withTlsCa(first.cert());
        var guard = new AccessSettings(
                new Keyring.Valid(List.of(), List.of("app"), List.of("adm")),
                null,
                null,
                null,
                first.cert(),
                first.key(),
                first.cert());
        try (TestCluster cluster = TestCluster.guarded(TestCluster.SMALL_SCHEMA, guard, access)) {
            String large = "x".repeat(900_000);
            cluster.tao().objPut("user", 1, Fields.of("name", large));
            assertThat(first.get(cluster.httpUrl() + "/v1/objects/user/1", "app")
                            .body())
                    .contains(large);
            assertThat(first.get(cluster.leader().httpUrl() + "/v1/status", "app")
                            .body())
                    .contains("\"problems\":[]");

            String edges =
                    Files.writeString(folder.resolve("edges.csv"), "1,2\n").toString();
            String schema = Files.writeString(
                            folder.resolve("schema.yaml"),
                            TestCluster.SMALL_SCHEMA + "  blocks: {from: user, to: user}\n")
                    .toString();
            var settings = Map.of(
                    "TAO_SERVER", cluster.address(), "TAO_TLS_CA", first.cert().toString());
            for (String line : List.of(
                    "status",
                    "check",
                    "schema show",
                    "import assocs follows " + edges,
                    "import assocs follows " + edges + " --verify",
                    "export assocs follows",
                    "loadtest run --seconds 1 --warm-up 0 --nodes 20 --connections 1 --http " + cluster.httpUrl())) {
                assertThat(Cli.run(settings, line.split(" ")).err()).as(line).contains("token is missing");
                Cli run = Cli.run(settings, (line + " --token app").split(" "));
                assertThat(run.exit()).as("%s: %s", line, run).isZero();
            }
            for (String line :
                    List.of("schema apply " + schema, "check --repair", "shard move 0 --to db1", "recover --dry-run")) {
                assertThat(Cli.run(settings, (line + " --token app").split(" ")).err())
                        .as(line)
                        .contains("need an admin token");
                Cli run = Cli.run(settings, (line + " --token adm").split(" "));
                assertThat(run.exit()).as("%s: %s", line, run).isZero();
            }
            assertThat(Cli.run(settings, "purge-tombstones", "--token", "app").err())
                    .contains("need an admin token");

            assertThatThrownBy(() -> Tao.connect(access.withToken("wrong"), cluster.address()))
                    .isInstanceOfSatisfying(
                            TaoException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAUTHORIZED));
            assertThatThrownBy(() -> Tao.connect(Access.NONE.withToken("app"), cluster.address()))
                    .hasMessageContaining("only TLS");
            assertThatThrownBy(() -> Tao.connect(access.withTlsCa(second.cert()), cluster.address()))
                    .hasMessageContaining("TLS failed");
            Access ownContext = access.withTls(access.sslContext().orElseThrow());
            try (Tao tao = Tao.builder(cluster.address()).access(ownContext).connect()) {
                assertThat(tao.objGet("user", 1)).isPresent();
            }
            assertThatThrownBy(() -> Tao.connect(ownContext, cluster.address().replace("127.0.0.1", "localhost")))
                    .hasMessageContainingAll("TLS failed", "localhost");
            try (Tao lazy = Tao.builder(cluster.address())
                    .access(access.withToken("wrong"))
                    .connectLazily()) {
                assertThatThrownBy(() -> lazy.objGet("user", 1))
                        .isInstanceOfSatisfying(
                                TaoException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAUTHORIZED));
            }
            assertThatThrownBy(() -> Tao.connect(access.withTls(), cluster.address()))
                    .hasMessageContaining("TLS failed");
            assertThatThrownBy(() -> Tao.connect(access, cluster.address().replace("127.0.0.1", "localhost")))
                    .hasMessageContainingAll("TLS failed", "localhost");
        }
    }

    @Test
    void aServerReportsItsPortsUnderTheNameThatItsCertificateHas() {
        var settings = new ServerSettings(
                Set.of(Node.Role.LEADER),
                "localhost",
                0,
                0,
                new Address("127.0.0.1", 0),
                "",
                "",
                1 << 20,
                0,
                1,
                false,
                new AccessSettings(
                        AccessSettings.NONE.given(), null, null, null, first.cert(), first.key(), first.cert()),
                Timings.DEFAULT);
        try (var databases = TestDatabases.create(Engine.SQLITE, 1)) {
            JdbcDatabases.init(databases.urls(), SchemaFile.parse(TestCluster.SMALL_SCHEMA), OptionalInt.of(1));
            try (var server = new Server(Databases.of(JdbcDatabases.open(databases.urls())), settings);
                    Admin admin = Admin.connect(server.address(), Access.NONE.withTlsCa(first.cert()))) {
                assertThat(admin.cluster().shardCount()).isEqualTo(1);
                assertThat(server.httpUrl()).startsWith("https://127.0.0.1:");
            }
        }
    }

    @Test
    void tokensAndTheCertificateRotateUnderARunningClient() throws Exception {
        Path tokens = Files.writeString(folder.resolve("tokens"), "\ufeff# Saved by Notepad\r\nold \r\n\r\n");
        Path own = Files.writeString(folder.resolve("own"), "old");
        Path cert = Files.copy(first.cert(), folder.resolve("live.crt"));
        Path key = Files.copy(first.key(), folder.resolve("live.key"));
        Path both = Files.writeString(
                folder.resolve("both.crt"), Files.readString(first.cert()) + Files.readString(second.cert()));
        Access trusting = Access.NONE.withTlsCa(both);
        try (TestCluster cluster = TestCluster.guarded(
                        TestCluster.SMALL_SCHEMA,
                        new AccessSettings(AccessSettings.NONE.given(), null, tokens, null, cert, key, both),
                        trusting.withTokenFile(own));
                Tao left = Tao.connect(List.of(cluster.address()), Duration.ofSeconds(1), trusting.withToken("old"))) {
            String url = cluster.httpUrl() + "/v1/schema";
            Files.writeString(tokens, "old\nnew\n");
            Files.write(cert, Files.readAllBytes(second.cert()));
            Files.write(key, Files.readAllBytes(second.key()));
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> second.get(url, "new").statusCode() == 200);
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(Cli.run(
                                            "status",
                                            "--server",
                                            cluster.address(),
                                            "--token",
                                            "old",
                                            "--tls-ca",
                                            second.cert().toString())
                                    .out())
                            .contains("All is well"));

            Files.writeString(own, "new");
            Files.writeString(tokens, "new\n");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> second.get(url, "old").statusCode() == 401);
            assertThatThrownBy(() -> left.objPut("user", 2, Fields.NONE)).hasMessageContaining("token");
            cluster.tao().objPut("user", 1, Fields.NONE);
            assertThat(cluster.tao().objGet("user", 2)).isEmpty();

            Files.writeString(tokens, "");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> second.get(url, "new").statusCode() == 401);
            assertThat(second.get(url, "none").statusCode()).isEqualTo(401);
        }
    }

    @Test
    void aChangeCountsOnceItHasSettledAndCanBeUsed() {
        Iterator<String> reads = List.of("half", "whole", "whole", "whole", "bad", "bad", "gone", "next", "next")
                .iterator();
        List<String> used = new ArrayList<>();
        var reloader = new FileReloader<String>(
                "words", "first", () -> unless("gone", reads.next()), text -> used.add(unless("bad", text)));
        while (reads.hasNext()) {
            reloader.run();
        }
        assertThat(used).containsExactly("whole", "next");
    }

    @Test
    void unsafeOrUnusableSettingsAreRefusedByName() throws Exception {
        SelfSigned old = SelfSigned.create(folder, "old", "EC", "-1y");
        String empty =
                Files.writeString(folder.resolve("empty"), "# none yet\n").toString();
        Map<String, String> refusals = new HashMap<>(Map.of(
                "--bind 0.0.0.0 --plaintext",
                "needs --token",
                "--bind 0.0.0.0 --token hunter2",
                "or --plaintext",
                "--token hunter2 --admin-token hunter2",
                "each kind its own",
                "--token-file " + empty,
                "has no token",
                "--token-file " + folder.resolve("absent"),
                "cannot read",
                "--tls-cert " + first.cert(),
                "needs both",
                "--tls-cert " + first.key() + " --tls-key " + first.cert(),
                "in PEM form",
                "--tls-cert " + first.cert() + " --tls-key " + second.key(),
                "--tls-key",
                "--token one hunter2",
                "an argument too many",
                "--tokn=hunter2",
                "'--tokn'"));
        refusals.put("--region --token=hunter2", "Expected parameter");
        refusals.put("--tls-cert " + old.cert() + " --tls-key " + old.key(), "not valid at present");
        refusals.forEach((flags, cause) -> {
            Cli run = Cli.run(("dev --ephemeral --port 0 --http-port 0 --cache-size 8m " + flags).split(" "));
            assertThat(run.exit()).as(flags).isNotZero();
            assertThat(run.err()).as(flags).contains(cause).doesNotContain("hunter2", "\tat ");
        });
    }

    @Test
    @Slow
    @Light
    void noSecretIsShownEvenWhileTheDatabaseFails() throws Exception {
        try (var databases = TestDatabases.create(Engine.MYSQL, 1)) {

            try (var proxy = databases.proxy(0);
                    var node = NodeProcess.start(
                            folder,
                            List.of(databases.urlThrough(0, proxy)
                                    + "&trustCertificateKeyStorePassword=secret-of-mysql"),
                            "dev",
                            "--token",
                            "secret-of-app",
                            "--admin-token",
                            "secret-of-admin",
                            "--tls-cert",
                            first.cert().toString(),
                            "--tls-key",
                            first.key().toString(),
                            "--tls-ca",
                            first.cert().toString(),
                            "--log-format",
                            "json")) {
                String url = node.httpUrl();
                assertThat(node.output()).as("a healthy start").doesNotContain("WARN", "ERROR");
                proxy.refuse();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> first.get(url + "/metrics", "secret-of-app")
                                .body()
                                .contains("tao_database_up{database=\"db1\"} 0.0"));
                await().atMost(Duration.ofMinutes(1)).until(() -> node.output().contains("\"level\":\"WARN\""));

                List<String> shown = List.of(
                        first.get(url + "/metrics", "secret-of-app").body(),
                        first.get(url + "/v1/status", "secret-of-admin").body(),
                        first.get(url + "/", "secret-of-nobody").body(),
                        Cli.run(
                                        "status",
                                        "--server",
                                        node.address(),
                                        "--token",
                                        "secret-of-nobody",
                                        "--tls-ca",
                                        first.cert().toString())
                                .toString(),
                        Cli.run(
                                        Map.of(
                                                "TAO_TOKEN",
                                                "secret-of-app",
                                                "TAO_MYSQL",
                                                "jdbc:mysql://h/d?password=secret-of-mysql"),
                                        "loadtest",
                                        "run",
                                        "--help")
                                .toString(),
                        node.output());
                assertThat(shown.get(1)).contains("\"reachable\":false");
                try (Databases open = Databases.of(JdbcDatabases.open(databases.urls()))) {
                    assertThat(shown)
                            .allSatisfy(text -> assertThat(text)
                                    .isNotBlank()
                                    .doesNotContain("secret-of-", "jdbc:", "PRIVATE", open.secret()));
                }
                String warning = node.output()
                        .lines()
                        .filter(line -> line.contains("WARN"))
                        .findFirst()
                        .orElseThrow();
                assertThat(new ObjectMapper()
                                .readTree(warning)
                                .get("formattedMessage")
                                .asText())
                        .contains("db1");
            }
        }
    }

    private static String unless(String refused, String text) {
        if (text.equals(refused)) {
            throw TaoException.invalid(text);
        }
        return text;
    }
}
