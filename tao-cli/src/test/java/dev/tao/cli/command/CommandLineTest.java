package dev.tao.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private static final String SCHEMA =
            "objects: {user: {}}\nassociations: {friend: {from: user, to: user, inverse: friend}}\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "leader | give --mysql URL",
                "init --mysql jdbc:sqlite:none | --schema",
                "init --as-copy --shards 3 --mysql jdbc:sqlite:none | leave out --shards",
                "dev --cache-size lots | \"lots\" is not a size",
                "dev --cache-size 900g | more than two thirds of the JVM's heap",
                "dev --bind 0.0.0.0 | is not a loopback address",
                "leader --advertise 127.0.0.1:0 | --advertise \"127.0.0.1:0\" is not an address",
                "dev --port 70000 | --port must be from 0 to 65535",
                "dev --port 7070 | give each its own",
                "dev --ephemeral --data here | only one of",
                "follower --tier a/b | --tier takes",
                "status --jsno | Unknown option: '--jsno'",
                "status --config nowhere.yaml | there is no file nowhere.yaml"
            })
    void wrongUsageIsNamedAndExitsWithTwo(String line, String message) {
        Cli run = Cli.run(line.split(" ", -1));
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains(message).doesNotContain("Exception");
    }

    @Test
    void aMisplacedUrlDoesNotShowItsPassword() {
        for (String url : List.of("jdbc:mysql://127.0.0.1/tao?password=hunter2", "mysql://me:hunter2@127.0.0.1/tao")) {
            assertThat(Cli.run("leader", url).err())
                    .contains("an argument too many")
                    .doesNotContain("hunter2");
            assertThat(Cli.run("dev", "--port", url).err()).contains("--port").doesNotContain("hunter2");
        }
    }

    @Test
    void aFlagBeatsItsVariableWhichBeatsTheFile() throws IOException {
        String config = Files.writeString(folder.resolve("tao.yaml"), "server: in/file\ncache-size: 1m\n")
                .toString();
        Map<String, String> variable = Map.of("TAO_SERVER", "in/variable");
        assertThat(Cli.run("status", "--config", config).err()).contains("in/file");
        assertThat(Cli.run("--config", config, "status").err()).contains("in/file");
        assertThat(Cli.run(Map.of("TAO_CONFIG", config), "status").err()).contains("in/file");
        assertThat(Cli.run(variable, "status", "--config", config).err()).contains("in/variable");
        assertThat(Cli.run(variable, "status", "--config", config, "--server", "in/flag")
                        .err())
                .contains("in/flag");
    }

    @Test
    void aMisspeltKeyInTheFileIsNamedWithItsLine() throws IOException {
        Cli run = Cli.run(
                "status",
                "--config",
                Files.writeString(folder.resolve("tao.yaml"), "port: 1\ncache_size: 1m\n")
                        .toString());
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains("line 2", "cache_size", "cache-size");
    }

    @Test
    void initIsSafeToRepeatAndRefusesAnotherSchema() throws IOException {
        try (var databases = TestDatabases.create(Engine.MYSQL, 3)) {
            List<String> urls = databases.urls();
            String schema =
                    Files.writeString(folder.resolve("schema.yaml"), SCHEMA).toString();
            Map<String, String> two = Map.of("TAO_MYSQL", urls.get(0) + " " + urls.get(1));
            assertThat(Cli.run(two, "init", "--schema", schema, "--shards", "7").out())
                    .isEqualTo("Created a cluster of 7 shards in 2 databases.\n");
            assertThat(Cli.run(two, "init", "--schema", schema).out()).isEqualTo("The cluster is up to date.\n");

            Path config = Files.writeString(
                    folder.resolve("tao.yaml"),
                    "mysql:\n" + urls.stream().map(url -> "  - " + url + "\n").collect(Collectors.joining()));
            assertThat(Cli.run("init", "--schema", schema, "--config", config.toString())
                            .out())
                    .startsWith("Added db3");

            Files.writeString(Path.of(schema), "objects: {post: {}}");
            Cli other = Cli.run("init", "--schema", schema, "--config", config.toString());
            assertThat(other.exit()).isEqualTo(1);
            assertThat(other.err()).contains("differs from the cluster's schema");
            Cli kept = Cli.run("init", "--keep-schema", "--schema", schema, "--config", config.toString());
            assertThat(kept.exit()).isZero();
            assertThat(kept.err()).contains("differs from the cluster's schema");

            long id = databases.queryLong(2, "SELECT cluster_id FROM tao_identity");
            assertThat(Cli.run("init", "--as-copy", "--config", config.toString())
                            .exit())
                    .isZero();
            assertThat(databases.queryLong(2, "SELECT cluster_id FROM tao_identity"))
                    .isNotEqualTo(id);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "init --as-copy",
        "leader --cache-size 1m",
        "follower --cache-size 1m",
        "dev --cache-size 1m --port 0 --http-port 0"
    })
    void everyCommandThatOpensMySqlReadsItsAuthorities(String line) {
        Map<String, String> settings = Map.of(
                "TAO_MYSQL", JdbcDatabases.sqliteUrl(folder.resolve("tao.db")),
                "TAO_MYSQL_CA", folder.resolve("none.pem").toString());

        assertThat(Cli.run(settings, line.split(" ")).err()).contains("cannot read --mysql-ca");
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Cli run = Cli.run(
                    "dev",
                    "--data",
                    folder.toString(),
                    "--cache-size",
                    "1m",
                    "--http-port",
                    "0",
                    "--port",
                    "" + taken.getLocalPort());
            assertThat(run.exit()).isEqualTo(1);
            assertThat(run.err()).contains(":" + taken.getLocalPort(), "--port").hasLineCount(1);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void statusShowsNodesAndDatabasesAndSaysWhenTheLeaderIsGone() throws IOException {
        try (var cluster = TestCluster.start(Engine.SQLITE, SCHEMA, 5, 1 << 20)) {
            JsonNode status = new ObjectMapper()
                    .readTree(Cli.run("status", "--json", "--server", cluster.address())
                            .out());
            assertThat(status.get("nodes").findValuesAsText("role")).containsExactly("leader", "follower");
            assertThat(status.get("databases").findValuesAsText("name")).containsExactly("db1", "db2");
            assertThat(status.get("databases").findValuesAsText("shards")).containsExactlyInAnyOrder("3", "2");

            cluster.leader().close();
            assertThat(Cli.run("status", "--server", cluster.address()).out())
                    .contains("shards of db1 have no leader")
                    .doesNotContain("All is well");
            assertThat(Cli.run("check", "--server", cluster.address()).exit()).isOne();
        }
    }

    @Test
    void aWarmLoadTestSendsNoQueryToTheDatabases() throws IOException {
        try (var cluster = TestCluster.start(Engine.SQLITE, SCHEMA, 5, 1 << 20)) {
            LongStream.range(0, 10).forEach(id -> cluster.tao().assocAdd(id, "friend", id / 2));
            LongStream.range(0, 10).forEach(id -> cluster.tao().assocRange(id, "friend", 0, 10));
            Cli run = Cli.run(
                    "loadtest",
                    "run",
                    "--server",
                    cluster.address(),
                    "--atype",
                    "friend",
                    "--max-id",
                    "9",
                    "--warm-up",
                    "0",
                    "--seconds",
                    "1",
                    "--json");
            JsonNode report = new ObjectMapper().readTree(run.out()).at("/runs/0");
            assertThat(report.get("requests").asLong()).isPositive();
            assertThat(List.of(
                            report.get("errors").asLong(),
                            report.get("misses").asLong(),
                            report.get("database_queries").asLong()))
                    .containsOnly(0L);
        }
    }
}
