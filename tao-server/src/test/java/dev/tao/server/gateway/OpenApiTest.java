package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.tao.schema.ErrorCode;
import dev.tao.server.graphql.PlanCache;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.openapi.contract.OpenAPIContract;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds /openapi.json against the routes and their real replies. */
class OpenApiTest {
    private static final JsonSchemaFactory VALIDATORS = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012);
    private static final JsonNode DOCUMENT = Http.parse(Assets.openApi().text());

    private static final String SCHEMA = """
            objects:
              user: {fields: {name: {type: string, unique: true}, karma: int}}
            associations:
              follows: {from: user, to: user, inverse: followed_by, fields: {weight: int}, sum: [weight]}
              likes: {from: user, to: user}
            lists:
              popular: {of: user, by: followed_by}
            """;

    private final Set<String> unseen = new TreeSet<>();
    private Http http;

    @Test
    void aValidatorAcceptsItAndRefusesTwoPathsThatDifferOnlyInTheirNames() {
        // The validator also checks that Vert.x could serve the document, and does not know this media type.
        String text = DOCUMENT.toString().replace("application/problem+json", "application/json");
        var clashing = new JsonObject(text);
        JsonObject paths = clashing.getJsonObject("paths");
        String objects = paths.getJsonObject("/v1/objects/{type_or_id}").encode();
        paths.put(
                "/v1/objects/{other}",
                new JsonObject(objects.replace("type_or_id", "other").replace("\"obj_", "\"other_")));
        Vertx vertx = Vertx.vertx();
        try {
            assertThat(OpenAPIContract.from(vertx, new JsonObject(text)).await().operations())
                    .hasSize(operations().size());
            assertThatThrownBy(() -> OpenAPIContract.from(vertx, clashing).await())
                    .hasStackTraceContaining("same hierarchy");
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void itHasEveryRouteButTheConsolesAndNoOther() {
        assertThat(operations().keySet())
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
            JsonNode operation = operations().get(lineOf(route));
            assertThat(parameters(operation, "path"))
                    .isEqualTo(Route.of(lineOf(route)).arguments());
            assertThat(parameters(operation, "query"))
                    .as(lineOf(route))
                    .hasSameElementsAs(
                            // The query of a look-up has a name from the schema.
                            lineOf(route).equals(lineOf(FindUrl.ROUTE))
                                    ? List.of("unique", "consistency", "max_staleness")
                                    : candidates.stream()
                                            .flatMap(each -> each.parameters().stream())
                                            .toList());
            assertThat(bodyOf(operation).path("properties").properties().stream()
                            .map(Map.Entry::getKey)
                            .collect(Collectors.toSet()))
                    .as(lineOf(route))
                    .isEqualTo(Set.copyOf(candidates.get(0).bodyKeys()));
        });
        assertThat(DOCUMENT.at("/components/schemas/Problem/properties/code/enum")
                        .valueStream()
                        .map(JsonNode::asText))
                .containsAll(Stream.of(ErrorCode.values()).map(ErrorCode::code).toList());
    }

    @Test
    void everyReplyThatItDescribesIsGivenAndFits() {
        operations()
                .forEach((line, operation) -> operation
                        .get("responses")
                        .fieldNames()
                        .forEachRemaining(status -> unseen.add(line + " " + status)));
        unseen.removeIf(reply -> reply.endsWith("default"));
        try (TestCluster cluster = TestCluster.start(Engine.SQLITE, SCHEMA, 8, 1 << 20)) {
            http = new Http(cluster.httpUrl());
            call("POST", "/v1/objects/user", "{'fields': {'name': 'Ada'}, 'near': 7}");
            call("PUT", "/v1/objects/user/2", "{'if_exists': false}");
            call("PUT", "/v1/objects/user/2", "{'fields': {'karma': 3}}");
            call("PATCH", "/v1/objects/user/2", "{'fields': {'name': null}, 'add': {'karma': 1}}");
            call("POST", "/v1/transactions", "{'ops': [{'op': 'obj_add', 'type': 'user', 'fields': {'name': 'Ada'}}]}")
                    .expectProblem(409, "not_unique", "name");
            call("PUT", "/v1/assocs/1/follows/2", "{'time': 5}");
            call("PUT", "/v1/assocs/1/follows/2", "{}");
            call("PUT", "/v1/assocs/2/likes/3", "{}");
            call(
                    "POST",
                    "/v1/batch",
                    "{'ops': [{'op': 'assoc_add', 'id1': 1, 'atype': 'follows', 'id2': 3}, {'op': 'nothing'}]}");
            call(
                    "POST",
                    "/v1/transactions",
                    "{'ops': [{'op': 'require_object', 'type': 'user', 'id': 2, 'if_exists': true}, {'op': 'obj_update', 'type': 'user', 'id': 2}]}");
            for (String path : List.of(
                    "/v1/objects/2",
                    "/v1/objects/user?name=Ada",
                    "/v1/assocs/0/popular",
                    "/v1/objects/user/2",
                    "/v1/objects/user/404",
                    "/v1/assocs/1/follows?expand=true",
                    "/v1/assocs/1/follows?limit=1",
                    "/v1/assocs/1/follows/2",
                    "/v1/assocs/1/follows/count",
                    "/v1/intersect?list=1/follows&list=2/likes",
                    "/v1/feed/1/follows/likes",
                    "/v1/schema",
                    "/v1/status",
                    "/healthz",
                    "/readyz",
                    "/metrics",
                    "/openapi.json")) {
                call("GET", path, "");
            }
            call("PATCH", "/v1/assocs/1/follows/3", "{'time': 7}");
            call("POST", "/v1/assocs/1/follows/3/change-type", "{'to': 'likes'}");
            call("DELETE", "/v1/assocs/1/follows/2", "");
            call("DELETE", "/v1/objects/user/2", "");
            call(
                    "GET",
                    "/v1/jobs/"
                            + call("POST", "/v1/objects/user/1/erase", "{}")
                                    .json()
                                    .get("job")
                                    .asText(),
                    "");
            assertThat(call("GET", "/v1/changes", "").text())
                    .contains("obj_put", "obj_delete", "assoc_add", "assoc_delete");
        }
        assertThat(unseen).isEmpty();
    }

    private Http.Response call(String method, String path, String body) {
        String line = operations().keySet().stream()
                .filter(each -> each.startsWith(method + " ")
                        && Route.of(each)
                                .matches(RequestTarget.parse(URI.create(path).getPath())
                                        .segments()))
                .findFirst()
                .orElseThrow();
        JsonNode operation = operations().get(line);
        if (!body.isEmpty()) {
            assertFits(Http.json(body), bodyOf(operation));
        }
        Http.Response reply = http.send(method, path, body);
        unseen.remove(line + " " + reply.status());
        String type = reply.headers().get("content-type").replaceFirst(";.*", "");
        JsonNode described = resolved(
                operation.get("responses").path(reply.status() < 400 ? Integer.toString(reply.status()) : "default"));
        assertFits(
                type.equals("text/plain") ? new TextNode(reply.text()) : reply.json(),
                described.path("content").path(type).path("schema"));
        return reply;
    }

    private static void assertFits(JsonNode value, JsonNode schema) {
        assertThat(schema.isObject()).as("a schema for %s", value).isTrue();
        ObjectNode whole = schema.deepCopy();
        whole.set("$defs", DOCUMENT.at("/components/schemas"));
        assertThat(VALIDATORS
                        .getSchema(whole.toString().replace("#/components/schemas/", "#/$defs/"))
                        .validate(value))
                .as("%s", value)
                .isEmpty();
    }

    private static Map<String, JsonNode> operations() {
        Map<String, JsonNode> byLine = new LinkedHashMap<>();
        DOCUMENT.get("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry(
                        (method, operation) -> byLine.put(method.toUpperCase(Locale.ROOT) + " " + path, operation)));
        return byLine;
    }

    private static List<String> parameters(JsonNode operation, String place) {
        return operation
                .path("parameters")
                .valueStream()
                .map(OpenApiTest::resolved)
                .filter(parameter -> parameter.get("in").asText().equals(place))
                .map(parameter -> parameter.get("name").asText())
                .toList();
    }

    private static JsonNode bodyOf(JsonNode operation) {
        return resolved(operation.at("/requestBody/content/application~1json/schema"));
    }

    private static JsonNode resolved(JsonNode node) {
        return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
    }

    private static String lineOf(Route route) {
        return route.method() + " "
                + route.segments().stream()
                        .map(segment -> segment.isArgument() ? "{" + segment.text() + "}" : segment.text())
                        .collect(Collectors.joining("/"))
                        .replaceFirst("^/v1/objects/\\{(type|id)}$", "/v1/objects/{type_or_id}");
    }
}
