package dev.tao.server.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A document as the tests read it. */
public record OpenApi(JsonNode json) {
    private static final JsonSchemaFactory VALIDATORS = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012);
    private static final SchemaValidatorsConfig LAZY =
            SchemaValidatorsConfig.builder().preloadJsonSchema(false).build();

    /** By method and path, as in {@code GET /healthz}. */
    public Map<String, JsonNode> operations() {
        Map<String, JsonNode> byLine = new LinkedHashMap<>();
        json.get("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry(
                        (method, operation) -> byLine.put(method.toUpperCase(Locale.ROOT) + " " + path, operation)));
        return byLine;
    }

    public List<String> parameters(JsonNode operation, String place) {
        return operation
                .path("parameters")
                .valueStream()
                .map(this::resolved)
                .filter(parameter -> parameter.get("in").asText().equals(place))
                .map(parameter -> parameter.get("name").asText())
                .toList();
    }

    public JsonNode bodyOf(JsonNode operation) {
        return resolved(operation.at("/requestBody/content/application~1json/schema"));
    }

    public JsonNode resolved(JsonNode node) {
        return node.has("$ref") ? json.at(node.get("$ref").asText().substring(1)) : node;
    }

    public Set<ValidationMessage> faultsOf(JsonNode value, JsonNode schema) {
        assertThat(schema.isObject()).as("a schema for %s", value).isTrue();
        ObjectNode whole = schema.deepCopy();
        whole.set("components", json.get("components"));
        return VALIDATORS.getSchema(whole, LAZY).validate(value);
    }
}
