package dev.tao.server.openapi;

import static dev.tao.server.openapi.Document.PARAMETERS;
import static dev.tao.server.openapi.Document.SCHEMAS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Generates the document of a schema. Each type adds a fixed number of parts, so the size grows as the schema's does. */
public final class OpenApiGenerator {
    private final Document document = new Document();
    private final Unions unions = new Unions();
    private final OperationSchemas operations = new OperationSchemas(document, unions);
    private final Map<String, Variant> objects = new HashMap<>();

    private OpenApiGenerator() {}

    /** With no schema, the document has only what holds for any. */
    public static JsonNode generate(@Nullable Schema schema) {
        var generator = new OpenApiGenerator();
        if (schema != null) {
            generator.addTypes(schema);
        }
        return generator.document.root();
    }

    /** Types come in the order of their declaration, so that the newer of two gives way where names collide. */
    private void addTypes(Schema schema) {
        schema.objectTypes().forEach(type -> addObjectType(type, schema));
        List<AssocType> readable = schema.assocTypesAndLists().stream()
                .sorted(Comparator.comparingInt(AssocType::number))
                .toList();
        readable.forEach(type -> addAssocType(type, schema));
        document.redefine("ObjectTypeName", namesOf(schema.objectTypes()));
        document.redefine("AssocTypeName", namesOf(schema.assocTypes()));
        document.redefine("ListTypeName", namesOf(readable));
        unions.writeTo(document);
    }

    private void addObjectType(ObjectType type, Schema schema) {
        var variant = new Variant(document, type.name() + "_", type.number());
        objects.put(type.name(), variant);
        variant.define(
                SCHEMAS,
                "FieldName",
                JsonSchemas.names(type.fields().stream().map(Field::name).toList()));
        variant.derive(PARAMETERS, "fields");
        variant.define(SCHEMAS, "Fields", JsonSchemas.returned(type.fields(), true));
        unions.add("AnyObject", type, variant.deriveSchema("Object", JsonSchemas.naming(type)));
        variant.derive(SCHEMAS, "Objects");
        unions.add("ObjectChange", type, variant.deriveSchema("ObjectChange", JsonSchemas.naming(type)));

        defineGivenFields("", type, variant);
        List<Field> numeric = type.fields().stream()
                .filter(field -> field.type() == FieldType.INT || field.type() == FieldType.FLOAT)
                .toList();
        variant.define(SCHEMAS, "Amounts", JsonSchemas.given(numeric));
        List.of("ObjAdd", "ObjWrite", "ObjUpdate").forEach(body -> variant.derive(SCHEMAS, body));

        List<Field> unique = schema.indexes().uniqueKeysOf(type.number()).stream()
                .map(UniqueIndex::field)
                .distinct()
                .toList();
        new TypedPaths(document, type, variant).addForObjects(unique);
        operations.addWrites(type, variant, List.of("ObjAdd", "ObjPut", "ObjUpdate"));
        operations.addReads(type, variant, unique);
    }

    private void addAssocType(AssocType type, Schema schema) {
        var variant = new Variant(document, type.name() + "_", type.number());
        Variant target = objects.get(type.to());
        variant.replace(
                SCHEMAS, "Object", target == null ? Document.ref(SCHEMAS, "AnyObject") : target.ref(SCHEMAS, "Object"));
        if (target != null) {
            variant.replace(PARAMETERS, "fields", target.ref(PARAMETERS, "fields"));
        }
        // An object type may have the same name.
        variant.defineSchema("Assoc", "Fields", JsonSchemas.returned(type.fields(), false));
        unions.add("AnyAssoc", type, variant.deriveSchema("Assoc", JsonSchemas.naming(type)));
        variant.derive(SCHEMAS, "Page");
        List<Field> summed = schema.indexes().sumsOf(type.number()).stream()
                .map(SumIndex::field)
                .toList();
        variant.deriveSchema("Count", properties -> {
            if (summed.isEmpty()) {
                properties.remove("sums");
            } else {
                properties.set("sums", JsonSchemas.sums(summed));
            }
        });
        var paths = new TypedPaths(document, type, variant);
        paths.addListReads();

        boolean isDeclaredList = !schema.declares(type.number());
        if (!isDeclaredList) {
            unions.add("AssocChange", type, variant.deriveSchema("AssocChange", JsonSchemas.naming(type)));
            defineGivenFields("Assoc", type, variant);
            List.of("AssocAdd", "AssocUpdate").forEach(body -> variant.derive(SCHEMAS, body));
            paths.addEdgeWrites();
            operations.addWrites(type, variant, List.of("AssocAdd", "AssocUpdate"));
        }
    }

    private static void defineGivenFields(String word, Type type, Variant variant) {
        variant.defineSchema(word, "NewFields", JsonSchemas.given(type.fields()));
        variant.defineSchema(word, "ChangedFields", JsonSchemas.changed(type.fields()));
    }

    private static ObjectNode namesOf(List<? extends Type> types) {
        return JsonSchemas.names(types.stream().map(Type::name).toList());
    }
}
