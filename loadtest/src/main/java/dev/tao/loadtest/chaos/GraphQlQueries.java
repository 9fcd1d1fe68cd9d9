package dev.tao.loadtest.chaos;

import static dev.tao.loadtest.history.Traffic.ITEM;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Page;
import dev.tao.loadtest.chaos.GatewayConnection.Operation;
import dev.tao.loadtest.history.CheckedClient;
import dev.tao.loadtest.history.QueryEvent;
import dev.tao.loadtest.history.QueryEvent.Found;
import dev.tao.schema.Field;
import dev.tao.schema.Type;
import io.vertx.core.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/** The checker's queries in GraphQL. Each edge and object of a reply is put in the shape that the HTTP API gives it. */
record GraphQlQueries(HttpRowCodec codec) {

    Operation request(CheckedClient.Query query, @Nullable String cursor) {
        ObjectNode body = JsonNodeFactory.instance.objectNode().put("query", textOf(query));
        ObjectNode variables = body.putObject("variables")
                .put("id", Long.toString(query.list().id()))
                .put("first", query.limit())
                .put("after", cursor);
        if (hasOtherList(query)) {
            variables
                    .putObject("other")
                    .put("id", Long.toString(query.other().id()))
                    .put("list", query.other().type());
        }
        return new Operation(
                "graphql", HttpMethod.POST, query.latest() ? "/graphql?consistency=latest" : "/graphql", body);
    }

    /** Throws the reply's first error, if it has any. */
    Page<Found> pageIn(JsonNode reply, CheckedClient.Query query) {
        if (reply.has("errors")) {
            JsonNode error = reply.get("errors").get(0);
            throw GatewayConnection.failureOf(error.at("/extensions/code"), error.path("message"));
        }
        JsonNode list = reply.requiredAt("/data/list");
        JsonNode page = list.has("page") ? list.get("page") : list;
        JsonNode info = page.required("pageInfo");
        return new Page<>(
                query.kind() == QueryEvent.Kind.INTERSECT
                        ? page.required("ids")
                                .valueStream()
                                .map(id -> new Found(query.list().to(id.asLong()), null, null))
                                .toList()
                        : page.required("edges").valueStream().map(this::edgeIn).toList(),
                info.required("hasNextPage").booleanValue()
                        ? info.required("endCursor").textValue()
                        : null);
    }

    private String textOf(CheckedClient.Query query) {
        String page = "first: $first, after: $after";
        String next = "pageInfo { hasNextPage endCursor }";
        String type = query.list().type();
        String node = "node { id version %s }".formatted(fieldsOf(codec.schema().objectType(ITEM)));
        String selection = switch (query.kind()) {
            case EXPAND -> ", %s) { edges { %s %s } %s }".formatted(page, edgeOf(type), node, next);
            case EXCEPT -> ", %s, except: [$other]) { edges { %s } %s }".formatted(page, edgeOf(type), next);
            case INTERSECT -> ") { page: intersect(%s, with: $other) { ids %s } }".formatted(page, next);
            case FEED ->
                ") { page: feed(%1$s, of: [\"%2$s\"]) { edges { ... on %2$sEdge { %3$s } } %4$s } }"
                        .formatted(
                                page, query.other().type(), edgeOf(query.other().type()), next);
        };
        return "query($id: ID!, $first: Int, $after: String%s) { list: %s(id: $id%s }"
                .formatted(hasOtherList(query) ? ", $other: ListName!" : "", type, selection);
    }

    private String edgeOf(String type) {
        return "id1 atype id2 time version " + fieldsOf(codec.schema().assocType(type));
    }

    private Found edgeIn(JsonNode edge) {
        return Found.of(
                rowIn(
                        (ObjectNode) edge,
                        codec.schema().assocType(edge.required("atype").asText())),
                edge.get("node") instanceof ObjectNode node
                        ? rowIn(node.put("type", ITEM), codec.schema().objectType(ITEM))
                        : null);
    }

    private CheckedClient.Row rowIn(ObjectNode row, Type type) {
        ObjectNode fields = row.putObject("fields");
        for (Field field : type.fields()) {
            if (!row.required(field.name()).isNull()) {
                fields.set(field.name(), row.get(field.name()));
            }
        }
        return codec.row(row);
    }

    private static String fieldsOf(Type type) {
        return type.fields().stream().map(Field::name).collect(joining(" "));
    }

    private static boolean hasOtherList(CheckedClient.Query query) {
        return query.kind() == QueryEvent.Kind.EXCEPT || query.kind() == QueryEvent.Kind.INTERSECT;
    }
}
