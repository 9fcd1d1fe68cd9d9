package dev.tao.schema;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What GraphQL calls a schema's types, fields and lists. For tao's own use.
 *
 * <p>Each has its own name if it can. One whose name is built in or taken gains a {@code _}. Which of two came first cannot be told from the declarations, and
 * neither may ever be renamed, so a change of the schema stores the names that differ from the wanted ones.
 */
public final class GraphQlNames {
    /** Where a name must be unique, and the names that are built in there. */
    private enum Scope {
        TYPES(
                "Query Mutation Subscription String Int Float Boolean ID Long Time Bytes Order ListName PageInfo AnyObject AnyEdge FeedConnection"),
        QUERY("object"),
        OBJECT("id version"),
        EDGE("cursor id1 atype id2 time version node node1");

        private final String builtIn;

        Scope(String builtIn) {
            this.builtIn = builtIn;
        }
    }

    /** The things that have names. Of two that are declared together, the earlier kind keeps the name. The constants' names are stored. */
    public enum Kind {
        /** An object type. */
        TYPE(Scope.TYPES, "", ""),
        /** The root field that finds one object of a type. */
        ROOT_OBJECT(Scope.QUERY, "", ""),
        /** The root field for the lists of a type. */
        ROOT_LIST(Scope.QUERY, "", ""),
        /** A declared field of an object type. */
        OBJECT_FIELD(Scope.OBJECT, "", ""),
        /** A list, as a field of its owner's type. */
        OBJECT_LIST(Scope.OBJECT, "", ""),
        /** A declared field of an association type. */
        EDGE_FIELD(Scope.EDGE, "", ""),
        /** The bare id in an object's {@code ref}. */
        OBJECT_REF_ID(Scope.OBJECT, "", "_id"),
        /** The bare id in an edge's {@code ref}. */
        EDGE_REF_ID(Scope.EDGE, "", "_id"),
        /** The root field for all the objects of a type. */
        ROOT_SCAN(Scope.QUERY, "all_", ""),
        /** The type of that field. */
        SCAN_CONNECTION(Scope.TYPES, "all_", "Connection"),
        /** The type of its edges. */
        SCAN_EDGE(Scope.TYPES, "all_", "Edge"),
        /** The type of a list. */
        CONNECTION(Scope.TYPES, "", "Connection"),
        /** The type of a list's edges. */
        EDGE(Scope.TYPES, "", "Edge"),
        /** The type of a list's sums. */
        SUMS(Scope.TYPES, "", "Sums"),
        /** The type of what a list shares with another. */
        INTERSECTION(Scope.TYPES, "", "Intersection");

        private final Scope scope;
        private final String prefix;
        private final String suffix;

        Kind(Scope scope, String prefix, String suffix) {
            this.scope = scope;
            this.prefix = prefix;
            this.suffix = suffix;
        }
    }

    /** {@code owner} is the type whose field it is, or else empty. */
    private record Thing(Kind kind, String owner, String name) {
        String key() {
            return kind.name() + " " + owner + " " + name;
        }

        String wanted() {
            return allowed(kind.prefix + name + kind.suffix);
        }
    }

    private final Map<Thing, String> names = new LinkedHashMap<>();
    private final Map<List<Object>, Set<String>> taken = new HashMap<>();

    /** {@code kept} has, by key, the names that are settled already. */
    private GraphQlNames(Schema schema, Map<String, String> kept) {
        List<Thing> things =
                thingsIn(schema).sorted(Comparator.comparing(Thing::kind)).toList();
        things.forEach(thing -> claim(thing, kept.getOrDefault(thing.key(), "")));
        things.forEach(thing -> claim(thing, thing.wanted()));
        for (Thing thing : things) {
            for (String name = thing.wanted(); !names.containsKey(thing); name = allowed(name + "_")) {
                claim(thing, name);
            }
        }
    }

    /** Returns the names of everything in a schema. */
    public static GraphQlNames of(Schema schema) {
        return new GraphQlNames(schema, schema.declarations().graphQlNames());
    }

    /** Returns the name of something that a whole type or list has. */
    public String of(Kind kind, Type type) {
        return requireNonNull(names.get(new Thing(kind, "", type.name())));
    }

    /** Returns the name of a field or a list within its owner's type. */
    public String of(Kind kind, Type owner, String member) {
        return requireNonNull(names.get(new Thing(kind, owner.name(), member)));
    }

    /** Returns the association types and declared lists of which an object of a type has a list. */
    public static List<AssocType> listsOf(ObjectType owner, Schema schema) {
        return schema.assocTypesAndLists().stream()
                .filter(list -> hasOwners(list, schema)
                        && (list.from().equals(owner.name()) || list.from().equals(AssocType.ANY)))
                .toList();
    }

    /** Returns false for a declared list with no {@code per}. */
    public static boolean hasOwners(AssocType list, Schema schema) {
        return !(schema.indexes().get(list.number()) instanceof ListIndex index)
                || index.perField() != null
                || index.perList() != null;
    }

    /** Returns what the next version of a schema must store, so that whatever it shares with the old keeps its name. */
    static Map<String, String> toStore(Schema old, Schema next) {
        Map<String, String> kept = new HashMap<>();
        of(old).names.forEach((thing, name) -> kept.put(thing.key(), name));
        Map<String, String> exceptions = new TreeMap<>();
        new GraphQlNames(next, kept).names.forEach((thing, name) -> {
            if (!name.equals(thing.wanted())) {
                exceptions.put(thing.key(), name);
            }
        });
        return exceptions;
    }

    private void claim(Thing thing, String name) {
        Scope scope = thing.kind().scope;
        if (!name.isEmpty()
                && !names.containsKey(thing)
                && taken.computeIfAbsent(
                                List.of(scope, thing.owner()),
                                first -> new HashSet<>(List.of(scope.builtIn.split(" ", -1))))
                        .add(name)) {
            names.put(thing, name);
        }
    }

    /** GraphQL keeps the names that start with two underscores for itself. */
    private static String allowed(String name) {
        return name.startsWith("__") ? "x" + name : name;
    }

    private static Stream<Thing> thingsIn(Schema schema) {
        Stream.Builder<Thing> things = Stream.builder();
        for (ObjectType type : schema.objectTypes()) {
            Stream.of(Kind.TYPE, Kind.ROOT_OBJECT, Kind.ROOT_SCAN, Kind.SCAN_CONNECTION, Kind.SCAN_EDGE)
                    .forEach(kind -> things.add(new Thing(kind, "", type.name())));
            addFields(type, Kind.OBJECT_FIELD, Kind.OBJECT_REF_ID, schema, things);
            listsOf(type, schema).forEach(list -> things.add(new Thing(Kind.OBJECT_LIST, type.name(), list.name())));
        }
        for (AssocType list : schema.assocTypesAndLists()) {
            Stream.of(Kind.ROOT_LIST, Kind.CONNECTION, Kind.EDGE, Kind.INTERSECTION)
                    .forEach(kind -> things.add(new Thing(kind, "", list.name())));
            addFields(list, Kind.EDGE_FIELD, Kind.EDGE_REF_ID, schema, things);
            if (!schema.indexes().sumsOf(list.number()).isEmpty()) {
                things.add(new Thing(Kind.SUMS, "", list.name()));
            }
        }
        return things.build();
    }

    private static void addFields(Type type, Kind ofField, Kind ofId, Schema schema, Consumer<Thing> things) {
        for (Field field : type.fields()) {
            things.accept(new Thing(ofField, type.name(), field.name()));
            if (schema.referenceIn(type, field).isPresent()) {
                things.accept(new Thing(ofId, type.name(), field.name()));
            }
        }
    }
}
