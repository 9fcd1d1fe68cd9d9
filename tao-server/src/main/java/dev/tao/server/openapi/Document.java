package dev.tao.server.openapi;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** A document that is being built, from {@code openapi.yaml} on. It gives out the names of components and operations. */
final class Document {
    static final String SCHEMAS = "schemas";
    static final String RESPONSES = "responses";
    static final String PARAMETERS = "parameters";

    private static final String OPERATION_IDS = "operationIds";
    private static final Pattern PUNCTUATION = Pattern.compile("[^A-Za-z0-9]");

    private final ObjectNode root = readTemplate();
    private final Set<String> taken = new HashSet<>();

    Document() {
        root.get("components")
                .forEachEntry((section, named) -> named.fieldNames().forEachRemaining(name -> take(section, name)));
        root.get("paths").findValuesAsText("operationId").forEach(id -> take(OPERATION_IDS, id));
    }

    static ObjectNode ref(String section, String name) {
        return JsonNodeFactory.instance.objectNode().put("$ref", "#/components/" + section + "/" + name);
    }

    ObjectNode root() {
        return root;
    }

    /** Returns a path's operations, after adding the path if it is new. */
    ObjectNode path(String path) {
        return root.withObjectProperty("paths").withObjectProperty(path);
    }

    ObjectNode component(String section, String name) {
        return (ObjectNode) section(section).required(name);
    }

    /** Adds a component, and returns a reference to it. If the name is taken, it gains the number. */
    ObjectNode add(String section, String name, int number, ObjectNode component) {
        String free = claim(section, name, number);
        section(section).set(free, component);
        return ref(section, free);
    }

    /** Gives a schema another definition, for all that refer to it. */
    void redefine(String name, ObjectNode schema) {
        component(SCHEMAS, name).removeAll().setAll(schema);
    }

    String newOperationId(String id, int number) {
        return claim(OPERATION_IDS, id, number);
    }

    private String claim(String section, String name, int number) {
        String free = name;
        while (!take(section, free)) {
            free += "_" + number;
        }
        return free;
    }

    /** Generators change case and drop underscores, so names that differ only in those would give one class or file. */
    private boolean take(String section, String name) {
        return taken.add(
                section + " " + PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT));
    }

    private ObjectNode section(String section) {
        return root.withObjectProperty("components").withObjectProperty(section);
    }

    private static ObjectNode readTemplate() {
        try (InputStream yaml = requireNonNull(Document.class.getResourceAsStream("openapi.yaml"))) {
            return new ObjectMapper()
                    .valueToTree(new Load(LoadSettings.builder().build()).loadFromInputStream(yaml));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
