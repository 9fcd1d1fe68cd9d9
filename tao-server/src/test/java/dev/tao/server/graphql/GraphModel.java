package dev.tao.server.graphql;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A seeded graph in plain collections, which answers every filter by brute force. Users and stories share ids, and times tie often. */
final class GraphModel {
    static final String SCHEMA = """
            objects:
              user: {fields: {name: {type: string, unique: true}, karma: {type: int, default: 0}}}
              story: {fields: {title: string, author: {type: id, ref: user}, heat: int}}
            associations:
              follows: {from: user, to: user}
              mutes: {from: user, to: user, limit: 3}
              hid: {from: user, to: story}
              shared: {from: user, to: story, limit: 9, fields: {note: string}}
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
              pinned: {from: user, to: any}
            lists:
              hottest: {of: story, by: heat}
              submitted: {of: story, per: author, by: heat}
            """;

    static final int USERS = 12;

    /** User 1 has hidden more than are read at once. */
    static final int STORIES = 330;

    static final int TIMES = 12;

    record Edge(long id1, String atype, long id2, long time, Map<String, Object> fields) {
        @Override
        public String toString() {
            return id1 + "/" + atype + "/" + id2 + "@" + time;
        }
    }

    record ListName(long id, String atype) {}

    /** Which edges: those of one list, or if {@code merged} has types, those of a feed through it. The bounds may be null. */
    record Filter(
            ListName list,
            List<String> merged,
            boolean self,
            List<ListName> exceptVia,
            List<ListName> except,
            Long high,
            Long low,
            boolean ascending) {
        boolean isFeed() {
            return !merged.isEmpty();
        }

        Filter at(long id) {
            return new Filter(new ListName(id, list.atype()), merged, self, exceptVia, except, high, low, ascending);
        }
    }

    private static final Comparator<Edge> OLDEST_FIRST = Comparator.comparingLong(Edge::time)
            .thenComparingLong(Edge::id2)
            .thenComparingLong(Edge::id1)
            .thenComparing(Edge::atype);

    final Schema schema = SchemaFile.parse(SCHEMA);
    private final Map<String, Map<Long, Map<String, Object>>> objects =
            Map.of("user", new TreeMap<>(), "story", new TreeMap<>());
    private final Map<ListName, Map<Long, Edge>> lists = new HashMap<>();
    private final List<Op<?>> unwritten = new ArrayList<>();

    GraphModel(Random random) {
        // The last user and every tenth story have edges but no object.
        for (long id = 1; id < USERS; id++) {
            put("user", id, Map.of("name", "u\"" + id, "karma", id % 3));
        }
        for (long id = 1; id <= STORIES; id++) {
            long heat = random.nextInt(TIMES);
            long author = 1L + random.nextInt(USERS);
            if (id % 10 != 0) {
                put(
                        "story",
                        id,
                        id % 7 == 0 ? Map.of("heat", heat) : Map.of("title", "é" + id, "heat", heat, "author", author));
                remember(new Edge(0, "hottest", id, heat, Map.of()));
                if (id % 7 != 0) {
                    remember(new Edge(author, "submitted", id, heat, Map.of()));
                }
            }
            if (id % 8 != 0) {
                add(new Edge(1, "hid", id, random.nextInt(TIMES), Map.of()));
            }
        }
        for (String atype : List.of("follows", "mutes", "hid", "shared", "voted", "pinned")) {
            IntStream.range(0, atype.equals("mutes") ? 40 : 110).forEach(i -> add(randomEdge(random, atype)));
        }
    }

    /** Half go to a few stories, so that lists have ids in common. */
    Edge randomEdge(Random random, String atype) {
        long id2 = switch (targetOf(atype)) {
            case "user" -> 1L + random.nextInt(USERS);
            case "any" -> USERS + random.nextInt(30);
            default -> 1 + random.nextInt(random.nextBoolean() ? 15 : STORIES);
        };
        Map<String, Object> fields = atype.equals("voted")
                ? Map.of("vote", random.nextLong(-2, 3))
                : atype.equals("shared") ? Map.of("note", "n" + id2) : Map.of();
        return new Edge(1 + random.nextInt(USERS), atype, id2, random.nextInt(TIMES), fields);
    }

    void add(Edge edge) {
        remember(edge);
        if (edge.atype().equals("voted")) {
            remember(new Edge(edge.id2(), "voted_by", edge.id1(), edge.time(), edge.fields()));
        }
        unwritten.add(Op.assocAdd(edge.id1(), edge.atype(), edge.id2(), edge.time(), Fields.of(edge.fields())));
    }

    /** The edge must be one-way. */
    void remove(Edge edge) {
        lists.get(new ListName(edge.id1(), edge.atype())).remove(edge.id2());
        unwritten.add(Op.assocDelete(edge.id1(), edge.atype(), edge.id2()));
    }

    /** Makes the writes so far, in order, and returns a ticket for them. */
    Ticket writeTo(Tao tao) {
        for (int from = 0; from < unwritten.size(); from += 100) {
            tao.call(Op.transaction(unwritten.subList(from, Math.min(unwritten.size(), from + 100)).stream()
                    .map(op -> (WriteOp<?>) op)
                    .toList()));
        }
        unwritten.clear();
        return tao.ticket();
    }

    /** Returns an object's fields, or null. */
    Map<String, Object> object(String type, long id) {
        return objects.get(type).get(id);
    }

    Set<Long> idsOf(String type) {
        return objects.get(type).keySet();
    }

    String targetOf(String atype) {
        return schema.assocType(atype).to();
    }

    Map<Long, Edge> list(ListName name) {
        return lists.getOrDefault(name, Map.of());
    }

    List<Edge> all(Filter filter) {
        Stream<ListName> sources = Stream.of(filter.list());
        if (filter.isFeed()) {
            Stream<Long> neighbours = list(filter.list()).values().stream()
                    .filter(edge -> !isIn(edge, filter.exceptVia()))
                    .map(Edge::id2);
            sources = Stream.concat(
                            neighbours, filter.self() ? Stream.of(filter.list().id()) : Stream.empty())
                    .distinct()
                    .flatMap(owner -> filter.merged().stream().map(atype -> new ListName(owner, atype)));
        }
        return sources.flatMap(name -> list(name).values().stream())
                .filter(edge -> (filter.high() == null || edge.time() <= filter.high())
                        && (filter.low() == null || edge.time() >= filter.low()))
                .filter(edge -> !isIn(edge, filter.except()))
                .sorted(filter.ascending() ? OLDEST_FIRST : OLDEST_FIRST.reversed())
                .toList();
    }

    /** Returns how many edges a full page has. */
    int pageSize(Filter filter, int limit) {
        return (filter.isFeed() ? filter.merged() : List.of(filter.list().atype()))
                .stream().mapToInt(atype -> schema.assocType(atype).limit()).reduce(limit, Math::min);
    }

    Filter randomFilter(Random random, String atype, boolean isFeed) {
        List<String> merged = new ArrayList<>(isFeed ? List.of("submitted", "shared", "voted", "follows") : List.of());
        Collections.shuffle(merged, random);
        merged = merged.subList(0, isFeed ? 1 + random.nextInt(3) : 0);
        List<String> targets =
                (isFeed ? merged : List.of(atype)).stream().map(this::targetOf).toList();
        return new Filter(
                new ListName(atype.equals("hottest") ? 0 : 1 + random.nextInt(USERS), atype),
                merged,
                isFeed && random.nextBoolean(),
                isFeed ? randomLists(random, List.of("user")) : List.of(),
                randomLists(random, targets),
                random.nextInt(4) == 0 ? Long.valueOf(random.nextInt(3, TIMES)) : null,
                random.nextInt(4) == 0 ? Long.valueOf(random.nextInt(TIMES - 3)) : null,
                !isFeed && random.nextInt(4) == 0);
    }

    private List<ListName> randomLists(Random random, List<String> targets) {
        return Stream.generate(() -> {
                    List<String> types =
                            targets.get(random.nextInt(targets.size())).equals("user")
                                    ? List.of("mutes", "follows")
                                    : List.of("hid", "hid", "shared", "pinned");
                    return new ListName(
                            random.nextInt(3) == 0 ? 1 : 1 + random.nextInt(USERS),
                            types.get(random.nextInt(types.size())));
                })
                .limit(random.nextInt(3))
                .toList();
    }

    private boolean isIn(Edge edge, List<ListName> others) {
        String target = targetOf(edge.atype());
        return others.stream()
                .filter(other -> target.equals("any") || List.of("any", target).contains(targetOf(other.atype())))
                .anyMatch(other -> list(other).containsKey(edge.id2()));
    }

    private void put(String type, long id, Map<String, Object> fields) {
        objects.get(type).put(id, fields);
        unwritten.add(Op.objPut(type, id, Fields.of(fields)));
    }

    private void remember(Edge edge) {
        lists.computeIfAbsent(new ListName(edge.id1(), edge.atype()), first -> new TreeMap<>())
                .put(edge.id2(), edge);
    }
}
