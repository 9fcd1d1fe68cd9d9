package dev.tao.loadtest.chaos;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tao.loadtest.history.CheckedClient;
import dev.tao.loadtest.history.RowKey;
import dev.tao.loadtest.history.RowValue;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Rows as the HTTP API writes them. A value of the wrong JSON type is an error, and is not converted. */
record HttpRowCodec(Schema schema) {
    private static final ObjectMapper JSON = new ObjectMapper();

    static ObjectNode toJson(Fields fields) {
        ObjectNode json = JSON.createObjectNode();
        fields.names()
                .forEach(name -> json.set(
                        name,
                        JSON.valueToTree(
                                fields.get(name) instanceof Instant time ? time.toString() : fields.get(name))));
        return json;
    }

    CheckedClient.Row row(JsonNode json) {
        RowKey rowKey = rowKeyOf(json);
        Map<String, FieldType> types =
                rowKey.typeIn(schema).fields().stream().collect(Collectors.toMap(Field::name, Field::type));
        Map<String, Object> values = new HashMap<>();
        json.required("fields")
                .properties()
                .forEach(field -> values.put(
                        field.getKey(), valueOf(requireNonNull(types.get(field.getKey())), field.getValue())));
        return new CheckedClient.Row(
                rowKey, RowValue.of(Fields.of(values), json.path("time").longValue(), id(json.required("version"))));
    }

    CheckedClient.Change change(JsonNode json) {
        return new CheckedClient.Change(
                json.required("shard").intValue(),
                id(json.required("stamp")),
                rowKeyOf(json),
                id(json.required("version")),
                json.required("op").asText().endsWith("_delete")
                        ? null
                        : row(json).value());
    }

    private static RowKey rowKeyOf(JsonNode json) {
        return json.has("atype")
                ? new RowKey(id(json.required("id1")), json.get("atype").asText(), id(json.required("id2")))
                : RowKey.of(id(json.required("id")), json.required("type").asText());
    }

    private static Object valueOf(FieldType type, JsonNode json) {
        return switch (type) {
            case STRING -> ((TextNode) json).textValue();
            case INT -> ((NumericNode) json).longValue();
            case FLOAT -> ((NumericNode) json).doubleValue();
            case BOOL -> ((BooleanNode) json).booleanValue();
            case BYTES -> Base64.getDecoder().decode(((TextNode) json).textValue());
            case ID -> id(json);
            case TIME -> Instant.ofEpochMilli(((NumericNode) json).longValue());
        };
    }

    private static long id(JsonNode json) {
        return Long.parseLong(((TextNode) json).textValue());
    }
}
