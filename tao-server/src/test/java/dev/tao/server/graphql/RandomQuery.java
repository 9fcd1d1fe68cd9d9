package dev.tao.server.graphql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.server.graphql.GraphModel.Edge;
import dev.tao.server.graphql.GraphModel.Filter;
import dev.tao.server.graphql.GraphModel.ListName;
import dev.tao.server.testing.Http;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Makes a seeded, nested query together with the data that a {@link GraphModel} gives for it. */
final class RandomQuery {
    private static final Map<String, List<String>> LISTS = Map.of(
            "user",
            List.of("follows", "mutes", "hid", "shared", "voted", "pinned", "submitted"),
            "story",
            List.of("voted_by"));

    /** Some fields, and the members of the result that they give for a source. */
    record Part<S>(String text, Function<S, Map<String, Object>> members) {
        <T> Part<T> from(Function<T, S> source) {
            return new Part<>(text, outer -> members.apply(source.apply(outer)));
        }
    }

    private final GraphModel model;
    private final Random random;
    private final Map<String, Object> variables = new HashMap<>();
    private final StringBuilder declarations = new StringBuilder();
    private final StringBuilder fragments = new StringBuilder();
    private final Part<Long> root;
    private int names;

    RandomQuery(GraphModel model, Random random) {
        this.model = model;
        this.random = random;
        long user = 1L + random.nextInt(GraphModel.USERS);
        long any = GraphModel.USERS + random.nextLong(30);
        this.root = some(List.of(
                () -> object("user(id: " + variable("ID", user) + ")", "user", 2)
                        .from(none -> user),
                () -> object("user(name: " + variable("String", "u\"" + user) + ")", "user", 2)
                        .from(none -> user),
                () -> object("object(id: " + any + ")", "any", 2).from(none -> any),
                () -> list("hottest", "", 2).from(none -> 0L),
                () -> list("follows", "id: " + user, 2).from(none -> user)));
    }

    String text() {
        return (declarations.isEmpty() ? "" : "query(" + declarations + ")") + " { " + root.text() + " }" + fragments;
    }

    Map<String, Object> variables() {
        return variables;
    }

    JsonNode expected() {
        return Http.parse(
                Http.JSON.valueToTree(Map.of("data", root.members().apply(0L))).toString());
    }

    /** An end of {@code any} leads only to ids that no user has. */
    private Part<Long> object(String field, String type, int depth) {
        String stored = type.equals("any") ? "story" : type;
        Part<Long> below = objectFields(stored, depth);
        return field(
                field + " { ... on " + stored + " { " + below.text() + " } }",
                id -> id == null || model.object(stored, id) == null
                        ? null
                        : below.members().apply(id));
    }

    private Part<Long> objectFields(String type, int depth) {
        List<Supplier<Part<Long>>> choices =
                new ArrayList<>(List.of(() -> field("id", Object::toString), () -> field("__typename", id -> type)));
        for (String name : type.equals("user") ? List.of("name", "karma") : List.of("title", "heat")) {
            choices.add(() -> field(name, id -> model.object(type, id).get(name)));
        }
        if (type.equals("story")) {
            choices.add(() -> field(
                    "author_id", id -> Objects.toString(model.object(type, id).get("author"), null)));
            choices.add(() -> object("author", "user", depth - 1)
                    .from(id -> (Long) model.object(type, id).get("author")));
        }
        for (int i = 0; depth > 0 && i < 3; i++) {
            choices.add(() -> list(pick(LISTS.get(type)), "", depth));
        }
        Part<Long> fields = some(choices);
        if (random.nextInt(4) > 0) {
            return fields;
        }
        String fragment = "F" + names++;
        fragments.append(" fragment " + fragment + " on " + type + " { " + fields.text() + " }");
        return new Part<>("..." + fragment, fields.members());
    }

    private Part<Long> list(String atype, String idArgument, int depth) {
        Filter filter = model.randomFilter(random, atype, false);
        int first = 1 + random.nextInt(4);
        long probed = 1L + random.nextInt(15);
        Function<Long, List<Edge>> timed = id -> model.all(new Filter(
                new ListName(id, atype), List.of(), false, List.of(), List.of(), filter.high(), filter.low(), false));
        Function<Long, Edge> edgeTo = id -> timed.apply(id).stream()
                .filter(edge -> edge.id2() == probed)
                .findFirst()
                .orElse(null);
        List<Supplier<Part<Long>>> choices = new ArrayList<>(List.of(
                () -> page(filter, first, edgeFields(atype, depth)),
                () -> nodes(model.targetOf(atype), depth)
                        .from(id -> model.all(filter.at(id)).stream()
                                .limit(model.pageSize(filter, first))
                                .map(Edge::id2)
                                .toList()),
                () -> field("count", id -> timed.apply(id).size()),
                () -> field("count(limit: 2)", id -> Math.min(2, timed.apply(id).size())),
                () -> field("has(id: " + variable("ID", probed) + ")", id -> edgeTo.apply(id) != null),
                () -> nested("edge(id: " + probed + ")", edgeFields(atype, depth))
                        .from(edgeTo)));
        if (atype.startsWith("voted") && filter.high() == null && filter.low() == null) {
            choices.add(() -> field(
                    "sums { vote }",
                    id -> Map.of(
                            "vote",
                            timed.apply(id).stream()
                                    .mapToLong(edge -> (Long) edge.fields().get("vote"))
                                    .sum())));
        }
        if (atype.equals("follows") && depth == 2) {
            choices.addAll(List.of(this::feed, this::feed, this::intersection));
        }
        return nested(
                atype + "(" + idArgument + Pager.argumentsOf(filter) + " first: " + variable("Int", first) + ")",
                some(choices));
    }

    private Part<Long> feed() {
        Filter filter = model.randomFilter(random, "follows", true);
        String atype = pick(filter.merged());
        Part<Edge> own = edgeFields(atype, 1);
        Part<Edge> ofOneType = new Part<>(
                "... on " + atype + "Edge { " + own.text() + " }",
                edge -> edge.atype().equals(atype) ? own.members().apply(edge) : Map.of());
        Part<Edge> ofAll = field(
                "node { id }",
                edge -> model.object(model.targetOf(edge.atype()), edge.id2()) == null
                        ? null
                        : Map.of("id", Long.toString(edge.id2())));
        return nested(
                "feed(" + Pager.argumentsOf(filter) + " first: 5)", page(filter, 5, joined(List.of(ofOneType, ofAll))));
    }

    /** Its ids come in the order of the shorter list. */
    private Part<Long> intersection() {
        ListName other = new ListName(1 + random.nextInt(GraphModel.USERS), "mutes");
        Function<Long, List<Long>> shared = id -> {
            var own = new ListName(id, "follows");
            ListName walked = model.list(own).size() <= model.list(other).size() ? own : other;
            return model.all(new Filter(walked, List.of(), false, List.of(), List.of(), null, null, false)).stream()
                    .map(Edge::id2)
                    .filter(id2 -> model.list(own).containsKey(id2)
                            && model.list(other).containsKey(id2))
                    .limit(2)
                    .toList();
        };
        Part<List<Long>> ids =
                field("ids", found -> found.stream().map(Object::toString).toList());
        return nested(
                        "intersect(with: {id: " + other.id() + ", list: \"mutes\"}, first: 2)",
                        joined(List.of(ids, nodes("user", 1))))
                .from(shared);
    }

    private Part<Long> page(Filter filter, int first, Part<Edge> edge) {
        int size = model.pageSize(filter, first);
        Part<List<Edge>> edges = field(
                "edges { " + edge.text() + " }",
                all -> all.stream().limit(size).map(edge.members()).toList());
        Part<List<Edge>> info = field("pageInfo { hasNextPage }", all -> Map.of("hasNextPage", all.size() > size));
        return joined(List.of(edges, info)).from(id -> model.all(filter.at(id)));
    }

    private Part<List<Long>> nodes(String type, int depth) {
        Part<Long> one = object("nodes", type, depth - 1);
        String alias = one.text().substring(0, one.text().indexOf(':'));
        return new Part<>(
                one.text(),
                ids -> Map.of(
                        alias,
                        ids.stream()
                                .map(id -> one.members().apply(id).get(alias))
                                .toList()));
    }

    private Part<Edge> edgeFields(String atype, int depth) {
        List<Supplier<Part<Edge>>> choices = new ArrayList<>(List.of(
                () -> field("id2", edge -> Long.toString(edge.id2())),
                () -> field("time", Edge::time),
                () -> object("node", model.targetOf(atype), depth - 1).from(Edge::id2)));
        if (!atype.equals("hottest")) {
            choices.add(() ->
                    object("node1", model.schema.assocType(atype).from(), 0).from(Edge::id1));
        }
        model.schema
                .assocType(atype)
                .fields()
                .forEach(declared -> choices.add(
                        () -> field(declared.name(), edge -> edge.fields().get(declared.name()))));
        return some(choices);
    }

    /** Picks one to three, and now and then lets a variable skip one. */
    private <S> Part<S> some(List<Supplier<Part<S>>> choices) {
        List<Part<S>> parts = new ArrayList<>(List.of(pick(choices).get()));
        for (int more = random.nextInt(3); more > 0; more--) {
            Part<S> part = pick(choices).get();
            boolean isSkipped = random.nextInt(5) == 0;
            parts.add(new Part<>(
                    "... @skip(if: " + variable("Boolean", isSkipped) + ") { " + part.text() + " }",
                    isSkipped ? source -> Map.of() : part.members()));
        }
        return joined(parts);
    }

    private static <S> Part<S> joined(List<Part<S>> parts) {
        return new Part<>(parts.stream().map(Part::text).collect(Collectors.joining(" ")), source -> {
            Map<String, Object> members = new HashMap<>();
            parts.forEach(part -> members.putAll(part.members().apply(source)));
            return members;
        });
    }

    private <S> Part<S> nested(String field, Part<S> below) {
        return field(
                field + " { " + below.text() + " }",
                source -> source == null ? null : below.members().apply(source));
    }

    private <S> Part<S> field(String text, Function<S, Object> value) {
        String alias = "f" + names++;
        return new Part<>(alias + ": " + text, source -> Collections.singletonMap(alias, value.apply(source)));
    }

    private String variable(String type, Object value) {
        String name = "v" + names++;
        variables.put(name, value);
        declarations.append(" $" + name + ": " + type + "!");
        return "$" + name;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
