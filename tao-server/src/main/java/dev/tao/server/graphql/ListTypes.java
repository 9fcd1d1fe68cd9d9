package dev.tao.server.graphql;

import static dev.tao.server.graphql.TypeDefinition.field;
import static graphql.schema.GraphQLList.list;
import static graphql.schema.GraphQLNonNull.nonNull;
import static java.util.Objects.requireNonNull;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.GraphQlNames.Kind;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.TaoException;
import graphql.Scalars;
import graphql.schema.GraphQLArgument;
import graphql.schema.GraphQLFieldDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Relay connection of each association type and declared list. */
final class ListTypes {
    private static final GraphQLArgument LIMIT =
            Arguments.declare("limit", Scalars.GraphQLInt, "Stops counting at this number.");

    /** One list, with the arguments of the field that names it. */
    record Source(AssocType type, long id, Arguments arguments, boolean isTimed) {
        ListKey key() {
            return new ListKey(id, type.number());
        }
    }

    /** {@code page} is null if the selection needs none. */
    private record Bound(
            Arguments arguments, boolean isTimed, @Nullable Range page, int pageSize) {}

    private final GraphTypes types;
    private final EdgeTypes edges;
    private final Map<String, TypeDefinition<Source, Paged<Assoc>>> byName = new HashMap<>();

    ListTypes(GraphTypes types, ObjectTypes objects, EdgeTypes edges) {
        this.types = types;
        this.edges = edges;
        var queries = new ListQueries(types, objects, edges);
        for (AssocType type : types.schema().assocTypesAndLists()) {
            TypeDefinition<Source, Paged<Assoc>> definition = types.addConnection(
                    types.names().of(Kind.CONNECTION, type),
                    "A list of " + type.name()
                            + ". Its high and low hold for its page, count, has and edge; its other arguments, for its page alone.");
            byName.put(type.name(), definition);
            definition
                    .late(
                            field("edges", nonNull(list(nonNull(edges.typeOf(type)))), null),
                            selected -> edges.of(type, selected).forEach(Paged::items, false))
                    .late(
                            field("nodes", nonNull(list(objects.typeOf(type.to()))), "The node of each edge."),
                            selected -> objects.byId(type.to(), selected)
                                    .from(Assoc::id2)
                                    .forEach(Paged::values, true))
                    .early(field("count", nonNull(ScalarTypes.LONG), null, LIMIT), ListTypes::count)
                    .early(
                            field(
                                    "has",
                                    nonNull(ScalarTypes.BOOLEAN),
                                    "Whether there is an edge to an id.",
                                    Arguments.ID),
                            ListTypes::has)
                    .early(
                            field("edge", edges.typeOf(type), "The edge to an id, if there is one.", Arguments.ID),
                            selected -> edge(type, selected));
            addSums(type, definition);
            queries.addTo(type, definition);
        }
    }

    /** Declares a field that gives a list. */
    GraphQLFieldDefinition declare(String name, AssocType type, GraphQLArgument... own) {
        return field(
                name,
                nonNull(definitionOf(type).type()),
                null,
                Stream.concat(
                                Stream.of(own),
                                Stream.of(
                                        Arguments.FIRST,
                                        Arguments.AFTER,
                                        Arguments.ORDER,
                                        Arguments.HIGH,
                                        Arguments.LOW,
                                        Arguments.EXCEPT))
                        .toArray(GraphQLArgument[]::new));
    }

    /** Plans such a field. Its page is read only if something of it is selected. */
    Resolver<Long> byOwner(AssocType type, SelectedField selected) {
        Selection<Source, Paged<Assoc>> selection = selected.select(definitionOf(type));
        Schema schema = types.schema();
        // Each count within a bound on time reads the list itself.
        int timedSearches = Math.max(1, selected.timesSelected(definitionOf(type), "count"));
        Bindings.Argument<Bound> bound = selected.arguments(given -> selection.needsValue()
                ? new Bound(given, given.isTimed(), given.page(schema), Math.min(given.first(), type.limit()))
                : new Bound(given, given.isTimed(), null, 0));
        return new Resolver<>(
                (id, run) -> {
                    Bound given = run.get(bound);
                    Range page = given.page();
                    Values.Row row = selection.open(new Source(type, id, given.arguments(), given.isTimed()), run);
                    if (page == null) {
                        return row;
                    }
                    ReadOp<Page<Assoc>> op = Op.assocRange(id, type.name(), page);
                    return run.read(op, found -> selection.complete(row, new Paged<>(found, op::cursorAfter), run));
                },
                (bindings, pageSize) -> {
                    Bound given = bound.in(bindings);
                    int searches =
                            given.arguments().all(Arguments.EXCEPT).size() + (given.isTimed() ? timedSearches : 0);
                    return selection
                            .cost(bindings, given.pageSize())
                            .plus(Cost.SEARCH.times(searches))
                            .plus(given.page() == null ? Cost.NONE : Cost.READ);
                });
    }

    private static Resolver<Source> count(SelectedField selected) {
        Bindings.Argument<Integer> limit = selected.arguments(given -> given.count(LIMIT, Integer.MAX_VALUE));
        return new Resolver<>(
                (list, run) -> {
                    boolean isWhole = !list.isTimed() && run.get(limit) == Integer.MAX_VALUE;
                    Long hit = isWhole ? run.tryHit(cache -> cache.count(list.key())) : null;
                    return hit != null
                            ? hit
                            : run.readLeaf(
                                    Op.assocCount(
                                            list.id(),
                                            list.type().name(),
                                            list.arguments().bounded(Range.newest(run.get(limit)))),
                                    count -> count);
                },
                (bindings, pageSize) -> Cost.READ);
    }

    private static Resolver<Source> has(SelectedField selected) {
        Bindings.Argument<Long> id2 = selected.arguments(Arguments::id);
        return new Resolver<>(
                (list, run) -> {
                    long id = run.get(id2);
                    Boolean hit = list.isTimed() ? null : run.tryHit(cache -> cache.has(list.key(), id));
                    return hit != null ? hit : run.readLeaf(edgeTo(id, list), Optional::isPresent);
                },
                (bindings, pageSize) -> Cost.READ);
    }

    private Resolver<Source> edge(AssocType type, SelectedField selected) {
        Bindings.Argument<Long> id2 = selected.arguments(Arguments::id);
        Resolver<Paged.Item<Assoc>> edge = edges.of(type, selected);
        return new Resolver<>(
                (list, run) -> {
                    Range order = list.arguments().isSet(Arguments.ORDER) ? Range.oldest(1) : Range.newest(1);
                    return run.read(
                            edgeTo(run.get(id2), list),
                            found -> found.isEmpty()
                                    ? null
                                    : edge.value().apply(new Paged.Item<>(found.get(), order::cursorAfter), run));
                },
                (bindings, pageSize) -> edge.cost().of(bindings, pageSize).plus(Cost.READ));
    }

    private static ReadOp<Optional<Assoc>> edgeTo(long id2, Source list) {
        return Op.assocGet(list.id(), list.type().name(), id2, list.arguments().bounded(Range.ALL));
    }

    private void addSums(AssocType type, TypeDefinition<Source, ?> connection) {
        List<SumIndex> sums = types.schema().indexes().sumsOf(type.number());
        if (sums.isEmpty()) {
            return;
        }
        TypeDefinition<Map<String, Long>, Map<String, Long>> definition =
                types.add(types.names().of(Kind.SUMS, type), "The totals of a whole list of " + type.name() + ".");
        for (SumIndex sum : sums) {
            String name = sum.field().name();
            definition.scalar(
                    field(types.names().of(Kind.EDGE_FIELD, type, name), nonNull(ScalarTypes.LONG), null),
                    totals -> totals.get(name));
        }
        connection.early(
                field("sums", nonNull(definition.type()), "It is an error with high or low."),
                selected -> sums(sums, selected.select(definition).resolver(totals -> totals)));
    }

    private static Resolver<Source> sums(List<SumIndex> sums, Resolver<Map<String, Long>> totals) {
        return new Resolver<>(
                (list, run) -> {
                    if (list.isTimed()) {
                        return run.fail(
                                TaoException.invalid("sums are kept only of whole lists, so they take no high or low"));
                    }
                    Optional<List<Total>> hit = run.tryHit(cache -> cache.answer(Total.readOf(sums, list.id())))
                                    instanceof Answer.Edges rows
                            ? Total.allIn(sums, rows)
                            : Optional.empty();
                    return hit.isPresent()
                            ? totals.value().apply(Total.byField(sums, hit.get()), run)
                            : run.readLeaf(
                                    Op.assocTotals(list.id(), list.type().name()),
                                    found -> sums.stream()
                                                    .allMatch(sum -> found.sums()
                                                            .containsKey(
                                                                    sum.field().name()))
                                            ? totals.value().apply(found.sums(), run)
                                            : run.fail(TaoException.unavailable(
                                                    "a sum has just been removed from the schema")));
                },
                (bindings, pageSize) -> totals.cost().of(bindings, pageSize).plus(Cost.READ));
    }

    private TypeDefinition<Source, Paged<Assoc>> definitionOf(AssocType type) {
        return requireNonNull(byName.get(type.name()));
    }
}
