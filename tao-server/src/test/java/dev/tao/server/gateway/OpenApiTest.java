package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tao.client.internal.admin.Admin;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.SchemaFile;
import dev.tao.server.graphql.PlanCache;
import dev.tao.server.openapi.OpenApi;
import dev.tao.server.openapi.OpenApiGenerator;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds /openapi.json against the routes and their real replies. */
class OpenApiTest {
    private static final OpenApi GENERIC = new OpenApi(OpenApiGenerator.generate(null));

    private static final String SCHEMA = """
            objects:
              user:
                fields:
                  name: {type: string, unique: true}
                  badge: {type: int, unique: true}
                  karma: {type: int, default: 0}
                  height: {type: float, default: 1.5}
                  admin: {type: bool, default: false}
                  photo: {type: bytes, default: AQI=}
                  boss: {type: id, ref: user, default: 7}
                  born: {type: time, default: 1000}
              tag: {}
            associations:
              follows: {from: user, to: user, inverse: followed_by, fields: {weight: {type: int, default: 1}, via: id}, sum: [weight]}
              likes: {from: user, to: any}
            lists:
              popular: {of: user, by: followed_by}
            """;

    private static TestCluster cluster;
    private static Http http;
    private static OpenApi served;

    private final Set<String> unseen = new TreeSet<>();

    @BeforeAll
    static void start() {
        cluster = TestCluster.withTokens(SCHEMA);
        http = new Http(cluster.httpUrl());
        served = fetch(http);
        // A reply may gain fields with the schema, but these replies must have only those that are described.
        for (JsonNode schema : served.json().at("/components/schemas")) {
            if (schema.has("properties")) {
                ((ObjectNode) schema).put("additionalProperties", false);
            }
        }
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void itHasEveryRouteButTheConsolesAndNoOther() {
        assertThat(GENERIC.operations().keySet())
                .containsExactlyInAnyOrderElementsOf(new HttpRouter(
                                BareGateway.backend(null, () -> true), null, BareGateway.keyring(), new PlanCache())
                        .routes().stream()
                                .map(OpenApiTest::lineOf)
                                .distinct()
                                .filter(line ->
                                        !List.of("GET /", "GET /console/{file}").contains(line))
                                .toList());
    }

    @Test
    void itNamesWhatEachOperationTakes() {
        OperationTable.BY_ROUTE.forEach((route, candidates) -> {
            JsonNode operation = GENERIC.operations().get(lineOf(route));
            assertThat(GENERIC.parameters(operation, "path"))
                    .isEqualTo(Route.of(lineOf(route)).arguments());
            assertThat(GENERIC.parameters(operation, "query"))
                    .as(lineOf(route))
                    .hasSameElementsAs(
                            // The query of a look-up has a name from the schema.
                            lineOf(route).equals(lineOf(FindUrl.ROUTE))
                                    ? List.of("unique", "fields", "consistency", "max_staleness")
                                    : candidates.stream()
                                            .flatMap(each -> each.parameters().stream())
                                            .toList());
            assertThat(GENERIC.bodyOf(operation).path("properties").properties().stream()
                            .map(Map.Entry::getKey)
                            .collect(Collectors.toSet()))
                    .as(lineOf(route))
                    .isEqualTo(Set.copyOf(candidates.get(0).bodyKeys()));
        });
        assertThat(GENERIC.json()
                        .at("/components/schemas/Problem/properties/code/enum")
                        .valueStream()
                        .map(JsonNode::asText))
                .containsAll(Stream.of(ErrorCode.values()).map(ErrorCode::code).toList());
    }

    @Test
    void itNamesWhatEachOperationTakesInABatch() {
        Map<String, Set<String>> keys = new HashMap<>();
        OperationTable.BY_ROUTE.values().stream()
                .flatMap(List::stream)
                .forEach(each -> keys.computeIfAbsent(each.name(), name -> new HashSet<>())
                        .addAll(each.batchKeys()));
        Map<String, Set<String>> described = new HashMap<>();
        for (JsonNode choice : GENERIC.json().at("/components/schemas/Operation/oneOf")) {
            JsonNode properties = GENERIC.resolved(choice).get("properties");
            for (JsonNode op : properties.at("/op/enum")) {
                described.put(
                        op.asText(),
                        properties.propertyStream().map(Map.Entry::getKey).collect(Collectors.toSet()));
            }
        }
        assertThat(described).isEqualTo(keys);
    }

    @Test
    void everyReplyThatItDescribesIsGivenAndFits() {
        served.operations().forEach((line, operation) -> {
            if (!line.matches(".*/(tag|followed_by|likes|popular)\\b.*")) {
                operation.get("responses").fieldNames().forEachRemaining(status -> unseen.add(line + " " + status));
            }
        });
        unseen.removeIf(reply -> reply.endsWith("default"));

        write(
                "POST",
                "/v1/objects/user",
                "{'fields': {'name': 'Ada', 'badge': 1, 'born': '1815-12-10', 'photo': 'AA=='}, 'near': 7}");
        write("PUT", "/v1/objects/user/2", "{'if_exists': false}");
        write("PUT", "/v1/objects/user/2", "{'fields': {'karma': 3, 'boss': 1}}");
        write("PATCH", "/v1/objects/user/2", "{'fields': {'name': null}, 'add': {'karma': 1, 'height': 0.5}}");
        call("POST", "/v1/transactions", "{'ops': [{'op': 'obj_add', 'type': 'user', 'fields': {'name': 'Ada'}}]}")
                .expectProblem(409, "not_unique", "name");
        write("PUT", "/v1/assocs/1/follows/2", "{'time': 5, 'fields': {'via': '9'}}");
        write("PUT", "/v1/assocs/1/follows/2", "{}");
        write("PUT", "/v1/assocs/2/likes/2", "{}");
        JsonNode batch = call("POST", "/v1/batch", """
                {'ops': [
                  {'op': 'assoc_add', 'id1': 1, 'atype': 'follows', 'id2': 3, 'fields': {'weight': 2}},
                  {'op': 'obj_get', 'id': 2, 'fields': ['karma']},
                  {'op': 'obj_get', 'type': 'tag', 'id': 404},
                  {'op': 'obj_find', 'type': 'user', 'field': 'badge', 'value': 1},
                  {'op': 'obj_scan', 'type': 'user', 'cursors': true},
                  {'op': 'assoc_get', 'id1': 1, 'atype': 'follows', 'id2': [2]},
                  {'op': 'assoc_range', 'id1': 0, 'atype': 'popular', 'expand': true, 'except': ['1/likes']},
                  {'op': 'assoc_count', 'id1': 2, 'atype': 'followed_by'},
                  {'op': 'assoc_delete', 'id1': 8, 'atype': 'likes', 'id2': 9},
                  {'op': 'feed', 'id': 1, 'via': 'follows', 'atype': ['likes', 'follows'], 'self': true},
                  {'op': 'intersect', 'list': ['1/follows', '2/likes']},
                  {'op': 'erase', 'type': 'tag', 'id': 50},
                  {'op': 'changes', 'type': ['user']}]}
                """).json();
        assertThat(batch.get("failed").intValue()).as("%s", batch).isOne();
        write("POST", "/v1/transactions", """
                {'ops': [
                  {'op': 'obj_add', 'type': 'user'},
                  {'op': 'require_object', 'type': 'user', 'id': '$0', 'if_exists': true},
                  {'op': 'obj_update', 'type': 'user', 'id': 2, 'fields': {'boss': '$0', 'born': null}},
                  {'op': 'assoc_add', 'id1': '$0', 'atype': 'follows', 'id2': 2, 'fields': {'via': '$0'}},
                  {'op': 'assoc_delete', 'id1': '$0', 'atype': 'likes', 'id2': 2}]}
                """);
        for (String path : List.of(
                "/v1/objects/2",
                "/v1/objects/user?name=Ada",
                "/v1/objects/user?badge=1&fields=name",
                "/v1/objects/user?limit=1&cursors=true",
                "/v1/objects/tag",
                "/v1/objects/user/2",
                "/v1/objects/user/2?fields=name",
                "/v1/assocs/0/popular?expand=true&fields=karma",
                "/v1/assocs/0/popular/count",
                "/v1/assocs/1/follows?expand=true",
                "/v1/assocs/1/follows?limit=1&cursors=true&except=2/likes",
                "/v1/assocs/2/likes?expand=true",
                "/v1/assocs/1/follows/2",
                "/v1/assocs/1/follows/count",
                "/v1/assocs/2/followed_by/count",
                "/v1/assocs/1/follows/count?low=1&limit=1",
                "/v1/intersect?list=1/follows&list=2/likes",
                "/v1/feed/1/follows/follows?self=true&expand=true",
                "/v1/feed/1/follows/likes,follows?self=true&except_via=1/likes",
                "/graphql?query=%7B__typename%7D",
                "/v1/schema",
                "/v1/status",
                "/healthz",
                "/readyz",
                "/metrics",
                "/openapi.json")) {
            assertThat(call("GET", path, "").status()).as(path).isEqualTo(200);
        }
        call("GET", "/v1/objects/user/404", "").expect(404);
        assertThat(call("POST", "/graphql", "{'query': '{ user(id: 2) { karma } popular(first: 0) { nodes { id } } }'}")
                        .text())
                .contains("errors");
        assertThat(call("GET", "/graphql", "").status()).isEqualTo(400);
        write("PATCH", "/v1/assocs/1/follows/3", "{'time': 7, 'fields': {'weight': null}}");
        write("POST", "/v1/assocs/1/follows/3/change-type", "{'to': 'likes'}");
        write("DELETE", "/v1/assocs/1/follows/2", "");
        write("DELETE", "/v1/objects/user/2", "");
        call(
                "GET",
                "/v1/jobs/"
                        + write("POST", "/v1/objects/user/1/erase", "{}")
                                .get("job")
                                .asText(),
                "");
        assertThat(call("GET", "/v1/changes", "").text())
                .contains("obj_put", "obj_delete", "assoc_add", "assoc_delete");

        assertThat(unseen).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POST  | /v1/objects/user        | {'fields': {'nam': 'Ada'}}
            POST  | /v1/objects/user        | {'fields': {'karma': 1.5}}
            POST  | /v1/objects/user        | {'fields': {'boss': '$0'}}
            PATCH | /v1/objects/user/2      | {'add': {'born': 1}}
            PUT   | /v1/assocs/1/follows/2  | {'fields': {'weight': 'much'}}
            POST  | /v1/assocs/1/follows/2/change-type | {'to': 'popular'}
            POST  | /v1/batch        | {'ops': [{'op': 'nothing'}]}
            POST  | /v1/batch        | {'ops': [{'op': 'obj_add', 'type': 'tag', 'fields': {'name': 'Ada'}}]}
            POST  | /v1/batch        | {'ops': [{'op': 'obj_delete', 'type': 'user', 'id': '$0'}]}
            POST  | /v1/batch        | {'ops': [{'op': 'obj_find', 'type': 'user', 'field': 'karma', 'value': 1}]}
            POST  | /v1/batch        | {'ops': [{'op': 'assoc_add', 'id1': 0, 'atype': 'popular', 'id2': 1}]}
            POST  | /v1/batch        | {'ops': [{'op': 'require_object', 'type': 'user', 'id': 1}]}
            POST  | /v1/transactions | {'ops': [{'op': 'obj_get', 'id': 1}]}
            POST  | /v1/transactions | {'ops': [{'op': 'erase', 'type': 'user', 'id': 1}]}
            POST  | /v1/transactions | {'ops': [{'op': 'assoc_delete', 'id1': 0, 'atype': 'popular', 'id2': 1}]}
            POST  | /v1/transactions | {'ops': [{'op': 'obj_add', 'type': 'tag'}, {'op': 'obj_put', 'type': 'tag', 'id': 1, 'if_version': '$0'}]}
            """)
    void itRefusesWhatTheGatewayRefuses(String method, String path, String body) {
        List<String> lines = linesFor(method, path);
        JsonNode mostExact = served.operations().get(lines.get(lines.size() - 1));

        assertThat(served.faultsOf(Http.json(body), served.bodyOf(mostExact))).isNotEmpty();
        assertThat(send(http, method, path, body, TestCluster.TOKEN).text()).contains("\"status\":400");
    }

    @Test
    void itFollowsAChangeOfTheSchema() {
        JsonNode labelled = Http.json("{'fields': {'label': 'maths'}}");
        String line = "POST /v1/objects/tag";

        try (TestCluster changing = TestCluster.start(Engine.SQLITE, "objects: {tag: {}}", 1, 1 << 20);
                Admin admin = Admin.connect(changing.address())) {
            var gateway = new Http(changing.httpUrl());
            OpenApi first = fetch(gateway);
            assertThat(first.faultsOf(labelled, first.bodyOf(first.operations().get(line))))
                    .isNotEmpty();

            admin.alter(
                    admin.schema().version(),
                    SchemaFile.parse(
                            "objects: {tag: {fields: {label: string}}}\nassociations: {near: {from: tag, to: tag}}"),
                    Set.of());

            OpenApi changed = await().until(
                            () -> fetch(gateway), next -> next.operations().containsKey("GET /v1/assocs/{id1}/near"));
            assertThat(changed.faultsOf(
                            labelled, changed.bodyOf(changed.operations().get(line))))
                    .isEmpty();
        }
    }

    @Test
    void aLeaderDescribesTheOperationsForAnyType() {
        assertThat(fetch(new Http(cluster.leader().httpUrl())).json())
                .hasToString(GENERIC.json().toString());
    }

    /** Tries it with a read token first. */
    private JsonNode write(String method, String path, String body) {
        call(method, path, body, TestCluster.READ_TOKEN).expect(403);
        Http.Response reply = call(method, path, body);
        assertThat(reply.status()).as(reply.text()).isLessThan(300);
        return reply.json();
    }

    private Http.Response call(String method, String path, String body) {
        return call(method, path, body, TestCluster.TOKEN);
    }

    /** Holds a request and its reply against the operation for any type, and against that of its own. */
    private Http.Response call(String method, String path, String body, String token) {
        Http.Response reply = send(http, method, path, body, token);
        String type = reply.headers().get("content-type").replaceFirst(";.*", "");
        String query = URI.create(path).getQuery();
        for (String line : linesFor(method, path)) {
            JsonNode operation = served.operations().get(line);
            if (!body.isEmpty()) {
                assertThat(served.faultsOf(Http.json(body), served.bodyOf(operation)))
                        .as("%s: %s", line, body)
                        .isEmpty();
            }
            if (query != null && !line.contains("type_or_id")) {
                assertThat(served.parameters(operation, "query"))
                        .as(line)
                        .contains(query.replaceAll("=[^&]*", "").split("&", -1));
            }
            unseen.remove(line + " " + reply.status());
            JsonNode responses = operation.get("responses");
            String status = Integer.toString(reply.status());
            JsonNode described =
                    served.resolved(responses.path(reply.status() < 400 || responses.has(status) ? status : "default"));
            assertThat(served.faultsOf(
                            type.equals("text/plain") ? new TextNode(reply.text()) : reply.json(),
                            described.path("content").path(type).path("schema")))
                    .as("%s: %s", line, reply.text())
                    .isEmpty();
        }
        return reply;
    }

    /** The operation for any type comes first. Only a type's own path describes its scan. */
    private static List<String> linesFor(String method, String path) {
        String bare = URI.create(path).getPath();
        boolean isScan =
                method.equals("GET") && bare.matches("/v1/objects/[a-z]+") && !path.matches(".*\\?(name|badge)=.*");
        List<String> lines = served.operations().keySet().stream()
                .filter(line -> line.startsWith(method + " ")
                        && line.endsWith("/count") == bare.endsWith("/count")
                        && !(isScan && line.contains("{"))
                        && Route.of(line).matches(RequestTarget.parse(bare).segments()))
                .toList();
        assertThat(lines).as(path).isNotEmpty();
        return lines;
    }

    private static OpenApi fetch(Http node) {
        return new OpenApi(
                send(node, "GET", "/openapi.json", "", TestCluster.READ_TOKEN).expect(200));
    }

    private static Http.Response send(Http node, String method, String path, String body, String token) {
        return node.send(method, path, body, "Authorization", "Bearer " + token);
    }

    private static String lineOf(Route route) {
        return route.method() + " "
                + route.segments().stream()
                        .map(segment -> segment.isArgument() ? "{" + segment.text() + "}" : segment.text())
                        .collect(Collectors.joining("/"))
                        .replaceFirst("^/v1/objects/\\{(type|id)}$", "/v1/objects/{type_or_id}");
    }
}
