package dev.tao.server.graphql;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A planned field.
 *
 * @param value gives one of the {@link Values}
 * @param cost what it takes beside its own value
 */
record Resolver<S>(BiFunction<S, Run, @Nullable Object> value, Cost.Estimate cost) {
    /** For a scalar that takes no read. */
    static <S> Resolver<S> scalar(Function<S, @Nullable Object> value) {
        return new Resolver<>((source, run) -> run.keep(value.apply(source)), (bindings, pageSize) -> Cost.NONE);
    }

    /** Returns the resolver for a source from which this one's is taken. The field is null if that gives null. */
    <T> Resolver<T> from(Function<T, @Nullable S> source) {
        return new Resolver<>(
                (outer, run) -> {
                    S inner = source.apply(outer);
                    return inner == null ? null : value.apply(inner, run);
                },
                cost);
    }

    /** Returns the resolver of a list with one such value for each item of a page. */
    <T> Resolver<T> forEach(Function<T, List<S>> items, boolean allowsNull) {
        return new Resolver<>(
                (page, run) -> {
                    List<S> sources = items.apply(page);
                    @Nullable Object[] values = new Object[sources.size()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = value.apply(sources.get(i), run);
                    }
                    return new Values.Items(values, allowsNull);
                },
                (bindings, pageSize) ->
                        cost.of(bindings, pageSize).plus(new Cost(0, 1)).times(pageSize));
    }
}
