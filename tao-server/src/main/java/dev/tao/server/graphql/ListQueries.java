package dev.tao.server.graphql;

import static dev.tao.server.graphql.TypeDefinition.field;
import static graphql.schema.GraphQLList.list;
import static graphql.schema.GraphQLNonNull.nonNull;
import static graphql.schema.GraphQLTypeReference.typeRef;

import dev.tao.client.Assoc;
import dev.tao.client.Feed;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.schema.AssocType;
import dev.tao.schema.GraphQlNames;
import dev.tao.schema.GraphQlNames.Kind;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import graphql.schema.GraphQLArgument;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields of a connection that combine its list with others: a feed through it, and an intersection with it. */
final class ListQueries {
    private static final GraphQLArgument OF =
            Arguments.declare("of", nonNull(list(nonNull(ScalarTypes.STRING))), "The types of the lists to merge.");
    private static final GraphQLArgument SELF =
            Arguments.declare("self", ScalarTypes.BOOLEAN, "Also merges the lists of this list's owner.");
    private static final GraphQLArgument EXCEPT_VIA = Arguments.declare(
            "except_via", list(nonNull(ScalarTypes.LIST_NAME)), "Leaves out the neighbours that are in these lists.");
    private static final GraphQLArgument WITH = Arguments.declare("with", nonNull(ScalarTypes.LIST_NAME), null);

    private record FeedArguments(
            List<String> atypes, boolean includesSelf, List<Arguments.ListName> exceptVia, Range page, int pageSize) {
        ReadOp<Page<Assoc>> through(long id, AssocType via) {
            Feed feed = Feed.of(id, via.name(), atypes.toArray(String[]::new));
            for (Arguments.ListName other : exceptVia) {
                feed = feed.exceptVia(other.id(), other.atype());
            }
            return Op.feed(includesSelf ? feed.withSelf() : feed, page);
        }
    }

    private record IntersectionArguments(
            Arguments.ListName with, int first, @Nullable String after) {}

    private final GraphTypes types;
    private final ObjectTypes objects;
    private final TypeDefinition<Paged<Assoc>, Paged<Assoc>> feeds;

    ListQueries(GraphTypes types, ObjectTypes objects, EdgeTypes edges) {
        this.types = types;
        this.objects = objects;
        this.feeds = types.addConnection("FeedConnection", "A page of a feed.");
        feeds.late(
                field("edges", nonNull(list(nonNull(typeRef(EdgeTypes.ANY)))), null),
                selected -> edges.ofAnyType(selected).forEach(Paged::items, false));
    }

    void addTo(AssocType type, TypeDefinition<ListTypes.Source, ?> connection) {
        TypeDefinition<Paged<Long>, Paged<Long>> shared = types.addConnection(
                types.names().of(Kind.INTERSECTION, type),
                "A page of the ids that a list of " + type.name() + " shares with another.");
        shared.late(
                        field("ids", nonNull(list(nonNull(ScalarTypes.ID))), null),
                        selected -> Resolver.<Long>scalar(Object::toString).forEach(Paged::values, false))
                .late(
                        field("nodes", nonNull(list(objects.typeOf(type.to()))), "The object at each id."),
                        selected -> objects.byId(type.to(), selected).forEach(Paged::values, true));
        connection
                .early(
                        field(
                                "feed",
                                nonNull(feeds.type()),
                                "Merges lists of all the neighbours in this one, newest first.",
                                OF,
                                SELF,
                                Arguments.FIRST,
                                Arguments.AFTER,
                                Arguments.HIGH,
                                Arguments.LOW,
                                Arguments.EXCEPT,
                                EXCEPT_VIA),
                        selected -> feed(type, selected))
                .early(
                        field("intersect", nonNull(shared.type()), null, WITH, Arguments.FIRST, Arguments.AFTER),
                        selected -> intersect(selected, selected.select(shared).resolver(page -> page)));
    }

    private Resolver<ListTypes.Source> feed(AssocType via, SelectedField selected) {
        Resolver<Paged<Assoc>> page = selected.select(feeds).resolver(read -> read);
        Bindings.Argument<FeedArguments> bound = selected.arguments(given -> feedArguments(via, given));
        return new Resolver<>(
                (neighbours, run) -> {
                    ReadOp<Page<Assoc>> op = run.get(bound).through(neighbours.id(), neighbours.type());
                    return run.read(op, found -> page.value().apply(new Paged<>(found, op::cursorAfter), run));
                },
                (bindings, pageSize) -> page.cost()
                        .of(bindings, bound.in(bindings).pageSize())
                        .plus(Cost.WIDE_SEARCH.times(bound.in(bindings).atypes().size())));
    }

    private FeedArguments feedArguments(AssocType via, Arguments given) {
        Schema schema = types.schema();
        List<AssocType> merged = given.all(OF).stream()
                .distinct()
                .map(name -> schema.assocType((String) name))
                .toList();
        for (AssocType type : merged) {
            if (!GraphQlNames.hasOwners(type, schema) || !Schema.isInDeclaredRange(type.number())) {
                throw TaoException.invalid(
                        "no object of the schema has a list of " + type.name() + ", so a feed cannot merge it");
            }
        }
        var arguments = new FeedArguments(
                merged.stream().map(AssocType::name).toList(),
                given.isSet(SELF),
                given.lists(EXCEPT_VIA, schema),
                given.page(schema),
                merged.stream().mapToInt(AssocType::limit).reduce(given.first(), Math::min));
        // What the client refuses is then refused before the query runs.
        var unused = arguments.through(0, via);
        return arguments;
    }

    private Resolver<ListTypes.Source> intersect(SelectedField selected, Resolver<Paged<Long>> page) {
        Schema schema = types.schema();
        Bindings.Argument<IntersectionArguments> bound = selected.arguments(
                given -> new IntersectionArguments(given.lists(WITH, schema).get(0), given.first(), given.after()));
        return new Resolver<>(
                (list, run) -> {
                    IntersectionArguments given = run.get(bound);
                    return run.read(
                            Op.intersect(
                                    list.id(),
                                    list.type().name(),
                                    given.with().id(),
                                    given.with().atype(),
                                    given.first(),
                                    given.after()),
                            found -> page.value().apply(new Paged<>(found, id -> null), run));
                },
                (bindings, pageSize) ->
                        page.cost().of(bindings, bound.in(bindings).first()).plus(Cost.SEARCH));
    }
}
