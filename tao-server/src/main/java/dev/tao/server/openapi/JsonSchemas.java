package dev.tao.server.openapi;

import static dev.tao.server.openapi.Document.SCHEMAS;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.schema.Field;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** The JSON Schemas of declared fields, and of choices between types. */
final class JsonSchemas {
    private static final ObjectMapper JSON = new ObjectMapper();

    private JsonSchemas() {}

    /** A field with a default always has a value. If the read can leave fields out, it is still not required. */
    static ObjectNode returned(List<Field> fields, boolean mayBeLeftOut) {
        ObjectNode schema = objectOf(fields, field -> {
            ObjectNode value = returned(field);
            return field.defaultValue() == null ? value : value.set("default", defaultOf(field));
        });
        return requiring(
                schema,
                fields.stream()
                        .filter(field -> !mayBeLeftOut && field.defaultValue() != null)
                        .toList());
    }

    /** The fields of a new row. They have no {@code default}, which a generated client would require, or send and so store. */
    static ObjectNode given(List<Field> fields) {
        return closed(objectOf(fields, JsonSchemas::given));
    }

    static ObjectNode changed(List<Field> fields) {
        return closed(objectOf(fields, field -> oneOf(List.of(given(field), ofType("null")))))
                .put("description", "Null unsets a field, and one that is left out stays.");
    }

    static ObjectNode sums(List<Field> summed) {
        return requiring(objectOf(summed, JsonSchemas::returned), summed);
    }

    /** A value in a reply, or in a URL. */
    static ObjectNode returned(Field field) {
        return switch (field.type()) {
            case STRING -> ofType("string");
            case INT -> ofType("integer").put("format", "int64");
            case FLOAT -> ofType("number").put("format", "double");
            case BOOL -> ofType("boolean");
            case BYTES -> ofType("string").put("contentEncoding", "base64");
            case ID -> Document.ref(SCHEMAS, "Id");
            case TIME -> ofType("integer").put("format", "int64").put("description", "Milliseconds since 1970.");
        };
    }

    /** A value in a request's body. */
    static ObjectNode given(Field field) {
        return switch (field.type()) {
            case STRING, INT, FLOAT, BOOL, BYTES -> returned(field);
            case ID -> Document.ref(SCHEMAS, "GivenId");
            case TIME -> Document.ref(SCHEMAS, "GivenTime");
        };
    }

    /** An enum may not be empty, so with no names it is any string. */
    static ObjectNode names(List<String> names) {
        ObjectNode schema = ofType("string");
        names.forEach(name -> schema.withArrayProperty("enum").add(name));
        return schema;
    }

    static ObjectNode name(String name) {
        return names(List.of(name));
    }

    /** Returns the property of a row or an operation that names such a type. */
    static String propertyFor(Type type) {
        return type instanceof ObjectType ? "type" : "atype";
    }

    /** Edits the properties of a row or an operation, so that it can only be of this type. */
    static Consumer<ObjectNode> naming(Type type) {
        return properties -> properties.set(propertyFor(type), name(type.name()));
    }

    static ObjectNode oneOf(Collection<ObjectNode> choices) {
        ObjectNode schema = JsonNodeFactory.instance.objectNode();
        schema.putArray("oneOf").addAll(choices);
        return schema;
    }

    /** A choice between the referenced schemas, by the value of one property. */
    static ObjectNode discriminated(String property, Map<String, ObjectNode> refs) {
        ObjectNode schema = oneOf(refs.values());
        ObjectNode mapping =
                schema.putObject("discriminator").put("propertyName", property).putObject("mapping");
        refs.forEach((value, ref) -> mapping.set(value, ref.get("$ref")));
        return schema;
    }

    private static JsonNode defaultOf(Field field) {
        return JSON.valueToTree(field.type().toJsonValue(requireNonNull(field.defaultValue())));
    }

    private static ObjectNode objectOf(List<Field> fields, Function<Field, ObjectNode> value) {
        ObjectNode schema = ofType("object");
        ObjectNode properties = schema.putObject("properties");
        fields.forEach(field -> properties.set(field.name(), value.apply(field)));
        return schema;
    }

    /** Only requests are. A strict client would otherwise refuse replies once the schema gains a field. */
    private static ObjectNode closed(ObjectNode schema) {
        return schema.put("additionalProperties", false);
    }

    private static ObjectNode requiring(ObjectNode schema, List<Field> fields) {
        fields.forEach(field -> schema.withArrayProperty("required").add(field.name()));
        return schema;
    }

    private static ObjectNode ofType(String type) {
        return JsonNodeFactory.instance.objectNode().put("type", type);
    }
}
