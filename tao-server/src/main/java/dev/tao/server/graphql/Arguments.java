package dev.tao.server.graphql;

import static graphql.schema.GraphQLList.list;
import static graphql.schema.GraphQLNonNull.nonNull;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tao.client.Range;
import dev.tao.protocol.Ids;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import graphql.Scalars;
import graphql.schema.GraphQLArgument;
import graphql.schema.GraphQLInputType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A field's arguments, as graphql-java has coerced them, and the declarations of those that several fields take. */
record Arguments(Map<String, Object> values) {
    private static final int DEFAULT_FIRST = 50;

    static final GraphQLArgument ID = declare("id", nonNull(ScalarTypes.ID), null);
    static final GraphQLArgument FIRST =
            declare("first", Scalars.GraphQLInt, "The most in the page; " + DEFAULT_FIRST + " by default.");
    static final GraphQLArgument AFTER = declare("after", ScalarTypes.STRING, "A cursor.");
    static final GraphQLArgument HIGH = declare("high", ScalarTypes.LONG, "The latest time, inclusive.");
    static final GraphQLArgument LOW = declare("low", ScalarTypes.LONG, "The earliest time, inclusive.");
    static final GraphQLArgument ORDER = declare("order", ScalarTypes.ORDER, null);
    static final GraphQLArgument EXCEPT = declare(
            "except", list(nonNull(ScalarTypes.LIST_NAME)), "Leaves out the edges whose id2 is in these lists.");

    record ListName(long id, String atype) {}

    static GraphQLArgument declare(String name, GraphQLInputType type, @Nullable String description) {
        return GraphQLArgument.newArgument()
                .name(name)
                .type(type)
                .description(description)
                .build();
    }

    /** Returns null for an argument that is left out, or is null. */
    @Nullable
    Object get(GraphQLArgument argument) {
        return values.get(argument.getName());
    }

    long id() {
        return toId(requireNonNull(get(ID)));
    }

    int first() {
        return count(FIRST, DEFAULT_FIRST);
    }

    int count(GraphQLArgument argument, int ifAbsent) {
        int count = (Integer) requireNonNullElse(get(argument), ifAbsent);
        if (count < 1) {
            throw TaoException.invalid(argument.getName() + " must be at least 1, not " + count);
        }
        return count;
    }

    @Nullable
    String after() {
        return (String) get(AFTER);
    }

    boolean isSet(GraphQLArgument flag) {
        return Objects.equals(get(flag), true);
    }

    boolean isTimed() {
        return get(HIGH) != null || get(LOW) != null;
    }

    /** Returns a range with the bounds on time. */
    Range bounded(Range range) {
        Range below = get(HIGH) instanceof Long high ? range.high(high) : range;
        return get(LOW) instanceof Long low ? below.low(low) : below;
    }

    Range page(Schema schema) {
        Range range = bounded(isSet(ORDER) ? Range.oldest(first()) : Range.newest(first()))
                .after(after());
        for (ListName other : lists(EXCEPT, schema)) {
            range = range.except(other.id(), other.atype());
        }
        return range;
    }

    /** Returns the values of a list, or the one value of an argument that is none. */
    List<?> all(GraphQLArgument argument) {
        return get(argument) instanceof List<?> several
                ? several
                : Stream.ofNullable(get(argument)).toList();
    }

    List<ListName> lists(GraphQLArgument argument, Schema schema) {
        List<ListName> names = new ArrayList<>();
        for (Object each : all(argument)) {
            var name = (Map<?, ?>) each;
            names.add(new ListName(
                    toId(requireNonNull(name.get("id"))),
                    schema.assocType((String) requireNonNull(name.get("list"))).name()));
        }
        return names;
    }

    static long toId(Object id) {
        return Ids.parse("an id", id.toString());
    }
}
