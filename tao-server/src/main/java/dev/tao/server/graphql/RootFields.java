package dev.tao.server.graphql;

import static dev.tao.server.graphql.TypeDefinition.field;
import static graphql.schema.GraphQLList.list;
import static graphql.schema.GraphQLNonNull.nonNull;
import static java.util.Objects.requireNonNull;

import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.ReadOp;
import dev.tao.client.TaoObject;
import dev.tao.protocol.Limits;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.GraphQlNames;
import dev.tao.schema.GraphQlNames.Kind;
import dev.tao.schema.ObjectType;
import dev.tao.schema.TaoException;
import graphql.schema.GraphQLArgument;
import graphql.schema.GraphQLOutputType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of {@code Query}: one object, one list, all the objects of a type, and introspection. */
record RootFields(GraphTypes types, ObjectTypes objects, ListTypes lists, Workers workers) {
    /** Which object a root field names: by its id if {@code field} is null. */
    private record Lookup(@Nullable String field, Object value) {}

    private record Scan(int first, @Nullable String after) {}

    TypeDefinition<Bindings, Bindings> define() {
        TypeDefinition<Bindings, Bindings> query =
                types.add("Query", "Reads of the graph. Writes go to the HTTP API, which /openapi.json describes.");
        query.early(
                field(
                        "object",
                        objects.typeOf(AssocType.ANY),
                        "Whichever object has an id. It is an error if two do.",
                        Arguments.ID),
                selected -> objects.byId(AssocType.ANY, selected).from(selected.arguments(Arguments::id)::in));
        for (ObjectType type : types.schema().objectTypes()) {
            addLookup(type, query);
            addScan(type, query);
        }
        for (AssocType type : types.schema().assocTypesAndLists()) {
            String name = types.names().of(Kind.ROOT_LIST, type);
            if (GraphQlNames.hasOwners(type, types.schema())) {
                query.early(
                        lists.declare(name, type, Arguments.ID),
                        selected -> lists.byOwner(type, selected).from(selected.arguments(Arguments::id)::in));
            } else {
                query.early(
                        lists.declare(name, type),
                        selected -> lists.byOwner(type, selected).from(bindings -> 0L));
            }
        }
        Stream.of("__schema", "__type")
                .forEach(name -> query.meta(
                        name,
                        selected -> selected.planner()
                                .introspection(selected.normalized())
                                .resolver(workers)));
        return query;
    }

    private void addLookup(ObjectType type, TypeDefinition<Bindings, Bindings> query) {
        Map<String, Field> unique = new LinkedHashMap<>();
        types.schema()
                .indexes()
                .uniqueKeysOf(type.number())
                .forEach(key -> unique.put(
                        types.names().of(Kind.OBJECT_FIELD, type, key.field().name()), key.field()));
        List<GraphQLArgument> arguments = new ArrayList<>(
                List.of(unique.isEmpty() ? Arguments.ID : Arguments.declare("id", ScalarTypes.ID, null)));
        unique.forEach((name, field) -> arguments.add(Arguments.declare(name, ScalarTypes.of(field.type()), null)));
        query.early(
                field(
                        types.names().of(Kind.ROOT_OBJECT, type),
                        objects.typeOf(type.name()),
                        unique.isEmpty() ? null : "Give one of the arguments.",
                        arguments.toArray(GraphQLArgument[]::new)),
                selected -> lookUp(type, selected, selected.arguments(given -> lookupIn(given, unique))));
    }

    private static Lookup lookupIn(Arguments arguments, Map<String, Field> unique) {
        List<Map.Entry<String, Object>> given = arguments.values().entrySet().stream()
                .filter(each -> each.getValue() != null)
                .toList();
        if (given.size() != 1) {
            throw TaoException.invalid("give exactly one of id, " + String.join(", ", unique.keySet()));
        }
        Field field = unique.get(given.get(0).getKey());
        Object value = given.get(0).getValue();
        return new Lookup(
                field == null ? null : field.name(),
                field == null || field.type() == FieldType.ID ? Arguments.toId(value) : value);
    }

    private Resolver<Bindings> lookUp(ObjectType type, SelectedField selected, Bindings.Argument<Lookup> bound) {
        Resolver<Long> byId = objects.byId(type.name(), selected);
        Resolver<Lookup> byValue = ObjectTypes.readBy(
                wanted -> Op.objFind(type.name(), requireNonNull(wanted.field()), wanted.value()),
                objects.alreadyRead(type, selected));
        return new Resolver<>(
                (bindings, run) -> {
                    Lookup wanted = bound.in(bindings);
                    return wanted.field() == null
                            ? byId.value().apply((Long) wanted.value(), run)
                            : byValue.value().apply(wanted, run);
                },
                byId.cost());
    }

    private void addScan(ObjectType type, TypeDefinition<Bindings, Bindings> query) {
        GraphQLOutputType object = nonNull(objects.typeOf(type.name()));
        TypeDefinition<Paged.Item<TaoObject>, Paged.Item<TaoObject>> edge =
                types.add(types.names().of(Kind.SCAN_EDGE, type), "One " + type.name() + " of a page.");
        edge.scalar(field("cursor", nonNull(ScalarTypes.STRING), null), Paged.Item::cursor)
                .late(
                        field("node", object, null),
                        selected -> objects.alreadyRead(type, selected).from(Paged.Item::value));
        TypeDefinition<Paged<TaoObject>, Paged<TaoObject>> connection = types.addConnection(
                types.names().of(Kind.SCAN_CONNECTION, type), "A page of all the objects of " + type.name() + ".");
        connection
                .late(
                        field("edges", nonNull(list(nonNull(edge.type()))), null),
                        selected -> selected.select(edge).resolver(item -> item).forEach(Paged::items, false))
                .late(
                        field("nodes", nonNull(list(object)), null),
                        selected -> objects.alreadyRead(type, selected).forEach(Paged::values, false));
        query.early(
                field(
                        types.names().of(Kind.ROOT_SCAN, type),
                        nonNull(connection.type()),
                        "It reads the databases, in an order that means nothing. A page that users see wants a declared list.",
                        Arguments.FIRST,
                        Arguments.AFTER),
                selected -> scan(
                        type,
                        selected.select(connection).resolver(page -> page),
                        selected.arguments(
                                given -> new Scan(Math.min(given.first(), Limits.SCAN_OBJECTS), given.after()))));
    }

    private static Resolver<Bindings> scan(
            ObjectType type, Resolver<Paged<TaoObject>> page, Bindings.Argument<Scan> bound) {
        return new Resolver<>(
                (bindings, run) -> {
                    ReadOp<Page<TaoObject>> op = Op.objScan(
                            type.name(),
                            bound.in(bindings).first(),
                            bound.in(bindings).after());
                    return run.read(op, found -> page.value().apply(new Paged<>(found, op::cursorAfter), run));
                },
                (bindings, pageSize) ->
                        page.cost().of(bindings, bound.in(bindings).first()).plus(Cost.WIDE_SEARCH));
    }
}
