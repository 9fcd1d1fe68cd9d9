package dev.tao.server.graphql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.GraphQlNames;
import dev.tao.schema.GraphQlNames.Kind;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.server.testing.CollidingSchemas;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLSchema;
import graphql.schema.GraphQLTypeUtil;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class NamesTest {
    @Test
    void aBuiltInNameWinsAndThenADeclaredOne() {
        Schema schema = SchemaFile.parse("""
                objects:
                  user: {fields: {id: string, id_: int, follows: bool, boss: {type: id, ref: user}, boss_id: float, __x: bytes}}
                  Query: {}
                associations:
                  follows: {from: user, to: user}
                  user: {from: Query, to: any, fields: {time: time}}
                """);

        assertThat(fieldsOf(schema, "user"))
                .containsExactly(
                        "boss: user",
                        "boss_id: Float",
                        "boss_id_: ID",
                        "follows: Boolean",
                        "follows_: followsConnection!",
                        "id: ID!",
                        "id_: Long",
                        "id__: String",
                        "version: ID!",
                        "x__x: Bytes");
        assertThat(fieldsOf(schema, "Query")).contains("Query: Query_", "user: user", "user_: userConnection!");
        assertThat(fieldsOf(schema, "userEdge")).contains("time: Long!", "time_: Time");
    }

    @Test
    void whatCameFirstKeepsItsNameAndTheOtherKeepsItsOwnWhenThatGoes() {
        String file = "objects: {user: {fields: {%s}}}\nassociations: {follows: {from: user, to: user}%s}";
        Schema both = next(
                SchemaFile.parse(file.formatted("likes: int", "")),
                file.formatted("likes: int, follows: int", ", likes: {from: user, to: user}"));
        Schema retired = next(both, file.formatted("follows: int", ", likes: {from: user, to: user}"));

        assertThat(fieldsOf(both, "user"))
                .contains("follows: followsConnection!", "follows_: Long", "likes: Long", "likes_: likesConnection!");
        assertThat(fieldsOf(retired, "user"))
                .containsExactly(
                        "follows: followsConnection!",
                        "follows_: Long",
                        "id: ID!",
                        "likes_: likesConnection!",
                        "version: ID!");
    }

    @Test
    void everySchemaGivesAValidOneAndNoChangeRenamesAnything() {
        int suffixed = 0;
        for (long seed = 0; seed < 30; seed++) {
            Schema schema = SchemaFile.parse(CollidingSchemas.file(seed, 0));
            for (int version = 1; version < 4; version++) {
                Map<List<Object>, String> before = namesIn(schema);
                schema = next(schema, CollidingSchemas.file(seed, version));
                Map<List<Object>, String> after = namesIn(schema);

                before.keySet().retainAll(after.keySet());
                assertThat(after).as("seed %d, version %d", seed, version).containsAllEntriesOf(before);
                suffixed += (int) after.entrySet().stream()
                        .filter(name -> name.getValue().equals(name.getKey().get(2) + "_"))
                        .count();
            }
            // graphql-java refuses an invalid schema, and a definition refuses a second field of one name.
            assertThat(fieldsOf(schema, "Query"))
                    .hasSize(1
                            + 2 * schema.objectTypes().size()
                            + schema.assocTypesAndLists().size());
        }
        assertThat(suffixed).isGreaterThan(100);
    }

    /** The result has been stored and read back, as by another node. */
    private static Schema next(Schema stored, String file) {
        return Schema.read(new ByteReader(ByteWriter.encode(
                SchemaChange.between(stored, SchemaFile.parse(file), Set.of()).result()::write)));
    }

    private static List<String> fieldsOf(Schema schema, String type) {
        // The usual builder validates the schema, which the node's does not.
        return GraphQLSchema.newSchema(new GraphTypes(schema, new Workers()).graphQlSchema())
                .build()
                .getObjectType(type)
                .getFieldDefinitions()
                .stream()
                .sorted(Comparator.comparing(GraphQLFieldDefinition::getName))
                .map(field -> field.getName() + ": " + GraphQLTypeUtil.simplePrint(field.getType()))
                .toList();
    }

    private static Map<List<Object>, String> namesIn(Schema schema) {
        GraphQlNames names = GraphQlNames.of(schema);
        Map<List<Object>, String> all = new HashMap<>();
        BiConsumer<Type, List<Kind>> addType = (type, kinds) -> {
            kinds.stream().skip(2).forEach(kind -> all.put(List.of(kind, "", type.name()), names.of(kind, type)));
            type.fields()
                    .forEach(field -> kinds.subList(
                                    0, schema.referenceIn(type, field).isPresent() ? 2 : 1)
                            .forEach(kind -> all.put(
                                    List.of(kind, type.name(), field.name()), names.of(kind, type, field.name()))));
        };
        for (ObjectType type : schema.objectTypes()) {
            addType.accept(
                    type,
                    List.of(
                            Kind.OBJECT_FIELD,
                            Kind.OBJECT_REF_ID,
                            Kind.TYPE,
                            Kind.ROOT_OBJECT,
                            Kind.ROOT_SCAN,
                            Kind.SCAN_CONNECTION));
            GraphQlNames.listsOf(type, schema)
                    .forEach(list -> all.put(
                            List.of(Kind.OBJECT_LIST, type.name(), list.name()),
                            names.of(Kind.OBJECT_LIST, type, list.name())));
        }
        schema.assocTypesAndLists()
                .forEach(list -> addType.accept(
                        list, List.of(Kind.EDGE_FIELD, Kind.EDGE_REF_ID, Kind.ROOT_LIST, Kind.CONNECTION, Kind.EDGE)));
        return all;
    }
}
