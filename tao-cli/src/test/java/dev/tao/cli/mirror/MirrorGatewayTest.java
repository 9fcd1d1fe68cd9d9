package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.Http;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What an application and an operator see of a mirror over HTTP. */
@Heavy
class MirrorGatewayTest {
    @Test
    void lagShowsInRepliesStatusAndMetrics() throws SQLException {
        try (var rig = new MirrorRig(
                """
                objects:
                  user: {table: users, fields: {name: string}}
                  note: {}
                associations:
                  voted: {from: user, to: note, fields: {vote: int}, sum: [vote], table: {name: votes, id1: a, id2: b}}
                """,
                "CREATE TABLE users (id INT PRIMARY KEY, name TEXT)",
                "CREATE TABLE votes (a INT, b INT, vote INT, PRIMARY KEY (a, b))")) {
            var http = new Http(rig.cluster.httpUrl());
            rig.startMirror();
            rig.sql("INSERT INTO users VALUES (1, 'Ada')", "INSERT INTO votes VALUES (1, 1, 5)");
            assertThat(rig.list(1, "voted")).containsExactly(1L);
            assertThat(http.get("/v1/objects/user/1?consistency=latest")
                            .expect(200)
                            .at("/fields/name")
                            .asText())
                    .isEqualTo("Ada");
            http.send("PATCH", "/v1/objects/user/1", "{'fields': {'name': 'Eve'}}")
                    .expectProblem(409, "mirrored", "users");
            http.send("PUT", "/v1/objects/note/1", "{}").expect(201);

            rig.stopMirrors();
            await().until(() -> http.get("/v1/objects/user/1").headers().containsKey("tao-stale-ms"));
            // Each is asked twice, since a hit takes another path than a miss.
            for (int round = 0; round < 2; round++) {
                for (String path : List.of(
                        "/v1/assocs/1/voted",
                        "/v1/assocs/1/voted/count",
                        "/v1/assocs/1/voted/1",
                        "/v1/objects/user/2")) {
                    assertThat(http.get(path).headers()).as(path).containsKey("tao-stale-ms");
                }
                assertThat(http.graphQl("{ note(id: 1) { id } user(id: 1) { name } }", Map.of())
                                .expect(200)
                                .at("/extensions/stale_ms")
                                .asLong())
                        .isGreaterThan(1000);
                assertThat(http.get("/v1/objects/note/1").headers()).doesNotContainKey("tao-stale-ms");
            }
            JsonNode mirror = http.get("/v1/status").expect(200).get("mirror");
            assertThat(mirror.get("running").asBoolean()).isFalse();
            assertThat(mirror.at("/types/0/lag_ms").asLong()).isGreaterThan(1000);
            await().untilAsserted(() -> assertThat(http.get("/metrics").text())
                    .containsPattern("tao_mirror_lag_seconds\\{role=\"follower\"} [1-9]")
                    .containsPattern("tao_mirror_problems\\{role=\"follower\"} 1"));
        }
    }
}
