package dev.tao.server.openapi;

import static dev.tao.server.openapi.Document.PARAMETERS;
import static dev.tao.server.openapi.Document.RESPONSES;
import static dev.tao.server.openapi.Document.SCHEMAS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.schema.Field;
import dev.tao.schema.Type;
import java.util.List;
import java.util.regex.Pattern;

/** Adds one type's paths: those for any type, with its name in place of the parameter. The URLs are the same. */
final class TypedPaths {
    private static final Pattern TYPE_PARAMETER = Pattern.compile("\\{(type|type_or_id|atype)}");

    private final Document document;
    private final Type type;
    private final Variant variant;

    TypedPaths(Document document, Type type, Variant variant) {
        this.document = document;
        this.type = type;
        this.variant = variant;
    }

    void addForObjects(List<Field> unique) {
        variant.derive(RESPONSES, "Object");
        add("/v1/objects/{type_or_id}", "post");
        addScan(unique);
        add("/v1/objects/{type}/{id}", "get", "put", "patch", "delete");
        add("/v1/objects/{type}/{id}/erase", "post");
    }

    /** A feed's {@code via} stays a parameter, since a path for each pair of types would grow with the square of the schema. */
    void addListReads() {
        List.of("Assoc", "Page", "Count").forEach(response -> variant.derive(RESPONSES, response));
        add("/v1/assocs/{id1}/{atype}", "get");
        add("/v1/assocs/{id1}/{atype}/count", "get");
        add("/v1/assocs/{id1}/{atype}/{id2}", "get");
        add("/v1/feed/{id}/{via}/{atype}", "get");
    }

    void addEdgeWrites() {
        add("/v1/assocs/{id1}/{atype}/{id2}", "put", "patch", "delete");
        // Its reply is of the type that the request names.
        variant.replace(RESPONSES, "Assoc", Document.ref(RESPONSES, "AnyAssoc"));
        add("/v1/assocs/{id1}/{atype}/{id2}/change-type", "post");
    }

    /** A scan and the look-ups have one path, and so are one operation to OpenAPI. */
    private void addScan(List<Field> unique) {
        ObjectNode scan = document.path("/v1/objects/" + type.name()).putObject("get");
        scan.put("operationId", operationId("obj_scan"));
        scan.put(
                "summary",
                unique.isEmpty()
                        ? "Page through all the objects"
                        : "Find an object by a unique field, or page through all");
        ArrayNode parameters = scan.putArray("parameters");
        for (Field field : unique) {
            parameters
                    .addObject()
                    .put("name", field.name())
                    .put("in", "query")
                    .put(
                            "description",
                            "Gives the object that has this value, instead of a page. Give only one such field.")
                    .set("schema", JsonSchemas.returned(field));
        }
        List.of("limit", "after", "fields", "cursors", "consistency", "max_staleness", "ticket")
                .forEach(name -> parameters.add(variant.ref(PARAMETERS, name)));
        ObjectNode page = variant.ref(SCHEMAS, "Objects");
        ObjectNode found = document.component(RESPONSES, "Object").deepCopy();
        found.put(
                "description",
                unique.isEmpty() ? "Objects, by shard and then by id" : "The object that was found, or a page");
        found.withObject("/content/application~1json")
                .set(
                        "schema",
                        unique.isEmpty() ? page : JsonSchemas.oneOf(List.of(variant.ref(SCHEMAS, "Object"), page)));
        ObjectNode responses = scan.putObject("responses");
        responses.set("200", found);
        responses.set("default", Document.ref(RESPONSES, "Problem"));
    }

    private void add(String path, String... methods) {
        for (String method : methods) {
            ObjectNode operation = variant.copy((ObjectNode) document.path(path).required(method));
            operation.put(
                    "operationId", operationId(operation.get("operationId").asText()));
            operation.withArrayProperty("parameters").removeIf(this::namesType);
            document.path(TYPE_PARAMETER.matcher(path).replaceFirst(type.name()))
                    .set(method, operation);
        }
    }

    private boolean namesType(JsonNode parameter) {
        JsonNode whole = parameter.has("$ref")
                ? document.root().at(parameter.get("$ref").asText().substring(1))
                : parameter;
        return TYPE_PARAMETER.matcher("{" + whole.get("name").asText() + "}").matches();
    }

    private String operationId(String operation) {
        return document.newOperationId(operation + "_" + type.name(), type.number());
    }
}
