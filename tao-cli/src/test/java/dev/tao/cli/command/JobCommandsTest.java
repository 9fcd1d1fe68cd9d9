package dev.tao.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Erasure, schema changes and purging as a user meets them, on as many shards as {@code tao dev} has. */
class JobCommandsTest {
    private static final String SCHEMA = """
            objects:
              user: {fields: {name: string, old: int}}
              movie:
            associations:
              viewed: {from: user, to: movie}
            """;

    @TempDir
    Path folder;

    @Test
    void aSchemaIsShownComparedRefusedAndChangedWithNoRestart() throws IOException {
        try (var cluster = TestCluster.start(Engine.MYSQL, SCHEMA)) {
            var http = new Http(cluster.httpUrl());
            http.send("PUT", "/v1/objects/user/7", "{'fields': {'name': 'Ada', 'old': 1}}")
                    .expect(201);
            http.send("PUT", "/v1/assocs/7/viewed/42", "").expect(201);
            assertThat(apply(cluster, show(cluster)).out()).isEqualTo("The stored schema is already the same.\n");

            Cli refused = apply(cluster, SCHEMA.replace("old: int", "old: string"));
            assertThat(refused.exit()).isOne();
            assertThat(refused.err())
                    .contains("field user.old is stored as int and cannot become string")
                    .hasLineCount(1);

            String next = SCHEMA.replace("old: int", "karma: {type: int, default: 3}")
                    .replace("to: movie", "to: movie, inverse: viewed_by");
            String differences = """
                    + field user.karma: int, default 3
                    - field user.old is retired, and its values are hidden
                    ~ viewed: gets the inverse viewed_by, which is filled from its edges
                    + association viewed_by
                    """;
            assertThat(apply(cluster, next, "--dry-run").out()).isEqualTo(differences + "Nothing was changed.\n");
            assertThat(show(cluster)).startsWith("# Version 1\n");
            assertThat(apply(cluster, next).out()).isEqualTo(differences + "The schema is at version 3.\n");

            assertThat(http.get("/v1/objects/user/7").expect(200).get("fields"))
                    .hasToString("{\"name\":\"Ada\",\"karma\":3}");
            assertThat(http.get("/v1/assocs/42/viewed_by/count")
                            .expect(200)
                            .get("count")
                            .asInt())
                    .isOne();
            http.send("PATCH", "/v1/objects/user/7", "{'fields': {'old': 2}}")
                    .expectProblem(400, "invalid_request", "user has no field \"old\"");
            await().ignoreExceptions().until(() -> cluster.tao().assocCount(42, "viewed_by") == 1);
            assertThat(SchemaFile.parse(show(cluster)).declaresSameAs(SchemaFile.parse(next)))
                    .isTrue();
        }
    }

    @Test
    void anErasedMovieIsGoneAndAPurgeForgetsThatItWasThere() {
        try (var cluster = TestCluster.start(Engine.SQLITE, SCHEMA)) {
            var http = new Http(cluster.httpUrl());
            http.send("PUT", "/v1/objects/movie/42", "").expect(201);
            http.send("PUT", "/v1/assocs/250/viewed/42", "").expect(201);

            JsonNode job = http.send("POST", "/v1/objects/movie/42/erase", "", "Idempotency-Key", "k")
                    .expect(202)
                    .get("job");
            assertThat(http.send("POST", "/v1/objects/movie/42/erase", "", "Idempotency-Key", "k")
                            .expect(202)
                            .get("job"))
                    .isEqualTo(job);
            http.get("/v1/objects/movie/42").expect(404);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> http.get("/v1/jobs/" + job.asText())
                            .expect(200)
                            .get("done")
                            .asBoolean());
            http.get("/v1/assocs/250/viewed/42?consistency=latest").expect(404);
            for (String unknown : List.of("42-1", "999-1", "42-ffffffffffffffff", "nonsense")) {
                http.get("/v1/jobs/" + unknown).expectProblem(404, "not_found", "there is no job");
            }
            http.send("POST", "/v1/objects/film/42/erase", "").expectProblem(400, "unknown_type", "film");

            // The object's and the edge's. The markers still hide fields, so they go later.
            assertThat(Cli.run("purge-tombstones", "--server", cluster.address())
                            .out())
                    .isEqualTo("Purged 2 tombstones.\n");
            assertThat(cluster.tao().call(ImportOps.importAssoc(250, "viewed", 42, 5, Fields.NONE)))
                    .isEqualTo(Outcome.CREATED);
        }
    }

    @Test
    @Slow
    @Light
    void devNamesTheCommandWhenItsSchemaFileDiffersFromTheStoredOne() throws IOException {
        JdbcDatabases.init(
                List.of(JdbcDatabases.sqliteUrl(folder.resolve("tao.db"))),
                SchemaFile.parse(SCHEMA),
                OptionalInt.of(2));
        Files.writeString(folder.resolve("other.yaml"), "objects: {post: }");
        try (var dev = NodeProcess.start(folder, List.of(), "dev", "--data", ".", "--schema", "other.yaml")) {
            assertThat(new Http(dev.httpUrl()).get("/v1/schema").text()).contains("viewed");
            assertThat(dev.output())
                    .contains("other.yaml differs from the stored schema", "tao schema apply other.yaml");
        }
    }

    private static String show(TestCluster cluster) {
        return Cli.run("schema", "show", "--server", cluster.address()).out();
    }

    private Cli apply(TestCluster cluster, String schema, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("schema.yaml"), schema);
        return Cli.run(Stream.concat(
                        Stream.of("schema", "apply", file.toString(), "--server", cluster.address()), Stream.of(flags))
                .toArray(String[]::new));
    }
}
