package dev.tao.server.graphql;

import static dev.tao.server.graphql.TypeDefinition.field;
import static graphql.schema.GraphQLNonNull.nonNull;
import static java.util.Objects.requireNonNull;

import dev.tao.client.Assoc;
import dev.tao.schema.AssocType;
import dev.tao.schema.GraphQlNames;
import dev.tao.schema.GraphQlNames.Kind;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLOutputType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The GraphQL types of the edges of each association type and declared list. */
final class EdgeTypes {
    static final String ANY = "AnyEdge";

    private static final GraphQLFieldDefinition CURSOR = field("cursor", nonNull(ScalarTypes.STRING), null);
    private static final GraphQLFieldDefinition ID1 =
            field("id1", nonNull(ScalarTypes.ID), "The id that owns the list.");
    private static final GraphQLFieldDefinition ATYPE = field("atype", nonNull(ScalarTypes.STRING), null);
    private static final GraphQLFieldDefinition ID2 = field("id2", nonNull(ScalarTypes.ID), null);
    private static final GraphQLFieldDefinition TIME =
            field("time", nonNull(ScalarTypes.LONG), "What orders the list.");
    private static final GraphQLFieldDefinition VERSION = field("version", nonNull(ScalarTypes.ID), null);

    private final GraphTypes types;
    private final ObjectTypes objects;
    private final Map<String, TypeDefinition<Paged.Item<Assoc>, Paged.Item<Assoc>>> byName = new HashMap<>();

    EdgeTypes(GraphTypes types, ObjectTypes objects) {
        this.types = types;
        this.objects = objects;
        types.addInterface(
                ANY,
                "An edge of any type.",
                List.of(CURSOR, ID1, ATYPE, ID2, TIME, VERSION, node(AssocType.ANY), node1(AssocType.ANY)));
        types.schema().assocTypesAndLists().forEach(this::define);
    }

    GraphQLOutputType typeOf(AssocType type) {
        return definitionOf(type).type();
    }

    Resolver<Paged.Item<Assoc>> of(AssocType type, SelectedField selected) {
        return selected.select(definitionOf(type)).resolver(edge -> edge);
    }

    /** Plans a field whose edges may be of any type that has owners. */
    Resolver<Paged.Item<Assoc>> ofAnyType(SelectedField selected) {
        List<AssocType> owned = types.schema().assocTypesAndLists().stream()
                .filter(type -> GraphQlNames.hasOwners(type, types.schema()))
                .toList();
        return new Alternatives<Paged.Item<Assoc>>(
                        owned, type -> of(type, selected), edge -> edge.value().atype())
                .resolver();
    }

    private void define(AssocType type) {
        TypeDefinition<Paged.Item<Assoc>, Paged.Item<Assoc>> definition =
                types.add(types.names().of(Kind.EDGE, type), "An edge of " + type.name() + ".");
        byName.put(type.name(), definition);
        definition
                .scalar(CURSOR, Paged.Item::cursor)
                .scalar(ID1, edge -> Long.toString(edge.value().id1()))
                .scalar(ATYPE, edge -> type.name())
                .scalar(ID2, edge -> Long.toString(edge.value().id2()))
                .scalar(TIME, edge -> edge.value().time())
                .scalar(VERSION, edge -> Long.toString(edge.value().version()))
                .late(
                        node(type.to()),
                        selected -> objects.byId(type.to(), selected)
                                .from(edge -> edge.value().id2()));
        if (GraphQlNames.hasOwners(type, types.schema())) {
            definition
                    .implementing(ANY)
                    .late(
                            node1(type.from()),
                            selected -> objects.byId(type.from(), selected)
                                    .from(edge -> edge.value().id1()));
        }
        objects.addDeclaredFields(
                type,
                Kind.EDGE_FIELD,
                Kind.EDGE_REF_ID,
                definition,
                edge -> new StoredValues.Decoded(
                        edge.value().version(), edge.value().fields()));
    }

    private GraphQLFieldDefinition node(String type) {
        return field("node", objects.typeOf(type), "The object at id2, if there is one.");
    }

    private GraphQLFieldDefinition node1(String type) {
        return field("node1", objects.typeOf(type), "The object at id1, if there is one.");
    }

    private TypeDefinition<Paged.Item<Assoc>, Paged.Item<Assoc>> definitionOf(AssocType type) {
        return requireNonNull(byName.get(type.name()));
    }
}
