package dev.tao.server.openapi;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.schema.Type;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers the types' copies of a schema, so that it can become a choice between them. Without copies it stays as it is. */
final class Unions {
    private record Union(String schema, @Nullable String discriminator) {}

    private final Map<Union, Map<String, ObjectNode>> members = new LinkedHashMap<>();

    /** Adds a copy that is told from the others by its type's name. */
    void add(String schema, Type type, ObjectNode ref) {
        membersOf(new Union(schema, JsonSchemas.propertyFor(type))).put(type.name(), ref);
    }

    /** Adds a copy that only several properties tell from the others, which OpenAPI's discriminator cannot say. */
    void add(String schema, ObjectNode ref) {
        membersOf(new Union(schema, null)).put(ref.toString(), ref);
    }

    /** Call it last, since it overwrites what the copies are made from. */
    void writeTo(Document document) {
        members.forEach((union, refs) -> document.redefine(
                union.schema(),
                union.discriminator() == null
                        ? JsonSchemas.oneOf(refs.values())
                        : JsonSchemas.discriminated(union.discriminator(), refs)));
    }

    private Map<String, ObjectNode> membersOf(Union union) {
        return members.computeIfAbsent(union, first -> new LinkedHashMap<>());
    }
}
