package dev.tao.server.graphql;

import graphql.language.SourceLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a query selects of one type. Early fields need only the key, so their reads go out beside the read of the value: an object's lists do not wait for the object.
 *
 * @param <K> what is known before the read, such as an id
 * @param <V> what the read gives
 */
final class Selection<K, V> {
    /** What a value takes in a row, beside its key and its text. */
    private static final int VALUE_BYTES = 32;

    /** A key of the result. */
    static final class Column {
        final String key;
        final byte[] prefix;
        final boolean allowsNull;
        final @Nullable SourceLocation location;

        Column(String key, boolean allowsNull, @Nullable SourceLocation location) {
            this.key = key;
            this.prefix = ResultJson.prefixOf(key);
            this.allowsNull = allowsNull;
            this.location = location;
        }
    }

    private record Step<S>(int column, Resolver<S> resolver) {}

    private final List<Column> columns = new ArrayList<>();
    private final List<Step<K>> early = new ArrayList<>();
    private final List<Step<V>> late = new ArrayList<>();
    private int rowBytes = VALUE_BYTES;

    void addEarly(Column column, Resolver<K> resolver) {
        early.add(new Step<>(add(column), resolver));
    }

    void addLate(Column column, Resolver<V> resolver) {
        late.add(new Step<>(add(column), resolver));
    }

    boolean needsValue() {
        return !late.isEmpty();
    }

    /** Resolves the early fields. */
    Values.Row open(K key, Run run) {
        run.charge(rowBytes);
        return fill(new Values.Row(columns, new Object[columns.size()]), early, key, run);
    }

    /** Resolves the others. */
    Values.Row complete(Values.Row row, V value, Run run) {
        return fill(row, late, value, run);
    }

    /** For a value that is at hand. */
    Resolver<V> resolver(Function<V, K> keyOf) {
        return new Resolver<>((value, run) -> complete(open(keyOf.apply(value), run), value, run), this::cost);
    }

    Cost cost(Bindings bindings, int pageSize) {
        Cost total = new Cost(0, columns.size());
        for (Step<K> step : early) {
            total = total.plus(step.resolver().cost().of(bindings, pageSize));
        }
        for (Step<V> step : late) {
            total = total.plus(step.resolver().cost().of(bindings, pageSize));
        }
        return total;
    }

    private int add(Column column) {
        columns.add(column);
        rowBytes += VALUE_BYTES + column.key.length();
        return columns.size() - 1;
    }

    private static <S> Values.Row fill(Values.Row row, List<Step<S>> steps, S source, Run run) {
        for (int i = 0; i < steps.size(); i++) {
            Step<S> step = steps.get(i);
            row.values[step.column()] = step.resolver().value().apply(source, run);
        }
        return row;
    }
}
