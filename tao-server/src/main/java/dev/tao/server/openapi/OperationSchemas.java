package dev.tao.server.openapi;

import static dev.tao.server.openapi.Document.SCHEMAS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Type;
import java.util.List;

/** The elements of batches and transactions. One that carries fields gets a copy for each type, and the rest name types by an enum. */
final class OperationSchemas {
    private static final List<String> WRITES = List.of(
            "ObjAdd", "ObjPut", "ObjUpdate", "ObjDelete", "AssocAdd", "AssocUpdate", "AssocDelete", "AssocChangeType");
    private static final ObjectNode STEP_ID = Document.ref(SCHEMAS, "StepId");

    private final Unions unions;

    /** Adds the steps that write, for any type. */
    OperationSchemas(Document document, Unions unions) {
        this.unions = unions;
        var steps = new Variant(document, "", 0);
        steps.replace(SCHEMAS, "GivenId", STEP_ID);
        for (String write : WRITES) {
            ObjectNode step = steps.copy(document.component(SCHEMAS, write + "Operation"));
            document.component(SCHEMAS, "Step")
                    .withArrayProperty("oneOf")
                    .add(steps.define(SCHEMAS, write + "Step", step));
        }
    }

    /** Adds a type's copies of these writes, for batches and for transactions. */
    void addWrites(Type type, Variant variant, List<String> writes) {
        writes.forEach(write -> add(type, variant, write + "Operation"));
        Variant steps = variant.branch("");
        if (type.fields().stream().anyMatch(field -> field.type() == FieldType.ID)) {
            String word = type instanceof ObjectType ? "Step" : "AssocStep";
            steps.replace(SCHEMAS, "GivenId", STEP_ID);
            steps.defineSchema(word, "NewFields", JsonSchemas.given(type.fields()));
            steps.defineSchema(word, "ChangedFields", JsonSchemas.changed(type.fields()));
        }
        writes.forEach(write -> add(type, steps, write + "Step"));
    }

    void addReads(ObjectType type, Variant variant, List<Field> unique) {
        add(type, variant, "ObjScanOperation");
        for (Field field : unique) {
            unions.add(
                    "ObjFindOperation",
                    variant.branch(field.name() + "_").deriveSchema("ObjFindOperation", properties -> {
                        properties.set("type", JsonSchemas.name(type.name()));
                        properties.set("field", JsonSchemas.name(field.name()));
                        properties.set("value", JsonSchemas.given(field));
                    }));
        }
    }

    private void add(Type type, Variant variant, String schema) {
        unions.add(schema, type, variant.deriveSchema(schema, JsonSchemas.naming(type)));
    }
}
