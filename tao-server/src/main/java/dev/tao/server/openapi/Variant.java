package dev.tao.server.openapi;

import static dev.tao.server.openapi.Document.SCHEMAS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Copies parts of the document for one type. Once a component has a replacement, every later copy refers to that instead. */
final class Variant {
    private final Document document;
    private final String prefix;
    private final int number;

    /** By the reference that they replace. */
    private final Map<JsonNode, ObjectNode> replacements = new HashMap<>();

    /** The names of its components start with {@code prefix}, and end with {@code number} if they would collide. */
    Variant(Document document, String prefix, int number) {
        this.document = document;
        this.prefix = prefix;
        this.number = number;
    }

    /** Returns one that starts with the same replacements, and has a longer prefix. */
    Variant branch(String more) {
        var branch = new Variant(document, prefix + more, number);
        branch.replacements.putAll(replacements);
        return branch;
    }

    void replace(String section, String name, ObjectNode replacement) {
        replacements.put(Document.ref(section, name), replacement);
    }

    /** Returns what stands for a component in the copies. */
    ObjectNode ref(String section, String name) {
        return copy(Document.ref(section, name));
    }

    /** Adds a component that replaces the one of that name, and returns a reference to it. */
    ObjectNode define(String section, String name, ObjectNode component) {
        ObjectNode ref = document.add(section, prefix + name, number, component);
        replace(section, name, ref);
        return ref;
    }

    /** Like {@link #define}, for a schema whose name needs one more word to tell it from another's. */
    void defineSchema(String word, String name, ObjectNode schema) {
        replace(SCHEMAS, name, document.add(SCHEMAS, prefix + word + name, number, copy(schema)));
    }

    /** Replaces a component with its copy. */
    ObjectNode derive(String section, String name) {
        return define(section, name, copy(document.component(section, name)));
    }

    /** Replaces an object's schema with a copy whose properties have been edited. */
    ObjectNode deriveSchema(String name, Consumer<ObjectNode> edit) {
        ObjectNode schema = copy(document.component(SCHEMAS, name));
        edit.accept(schema.withObjectProperty("properties"));
        return define(SCHEMAS, name, schema);
    }

    ObjectNode copy(ObjectNode original) {
        ObjectNode copy = original.deepCopy();
        for (ObjectNode ref :
                copy.findParents("$ref").stream().map(ObjectNode.class::cast).toList()) {
            ObjectNode replacement = replacements.get(ref);
            if (replacement != null) {
                ref.removeAll().setAll(replacement);
            }
        }
        return copy;
    }
}
