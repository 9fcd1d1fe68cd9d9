package dev.tao.loadtest.history;

import dev.tao.loadtest.history.CheckedClient.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.ListIndex;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a declared list or sum must hold, written from the manual. Of the product it uses only the parsed declaration. */
public final class ListModel {
    private static final int OWNERS_MAX = 100;
    private static final Comparator<Row> NEWEST_FIRST = Comparator.comparingLong(
                    (Row edge) -> edge.value().time())
            .thenComparingLong(edge -> edge.rowKey().id2())
            .reversed();

    private ListModel() {}

    /**
     * Returns the time of an object's entry in each owner's list.
     *
     * @param edges gives the object's edges of a type
     */
    public static Map<Long, Long> entriesOf(ListIndex list, RowValue object, Function<AssocType, List<Row>> edges) {
        Long time = timeOf(list, object, edges);
        boolean isLeftOut = list.unless().stream()
                .map(field -> object.get(field.name()))
                .anyMatch(value -> value != null && !value.equals(false));
        return time == null || isLeftOut
                ? Map.of()
                : owners(list, object, edges).collect(Collectors.toMap(owner -> owner, owner -> time));
    }

    public static long sumOf(List<Row> edges, String field) {
        return edges.stream().mapToLong(edge -> edge.value().amount(field)).sum();
    }

    private static Stream<Long> owners(ListIndex list, RowValue object, Function<AssocType, List<Row>> edges) {
        if (list.perList() != null) {
            return edges.apply(list.perList()).stream()
                    .sorted(NEWEST_FIRST)
                    .limit(OWNERS_MAX)
                    .map(edge -> edge.rowKey().id2());
        }
        return list.perField() == null
                ? Stream.of(0L)
                : Stream.ofNullable((Long) object.get(list.perField().name()));
    }

    private static @Nullable Long timeOf(ListIndex list, RowValue object, Function<AssocType, List<Row>> edges) {
        if (list.byList() != null) {
            List<Row> counted = edges.apply(list.byList());
            return list.bySum() == null
                    ? counted.size()
                    : sumOf(counted, list.bySum().field().name());
        }
        Object value =
                list.byField() == null ? (Object) 0L : object.get(list.byField().name());
        if (value instanceof Double number) {
            long magnitude = Double.doubleToLongBits(Math.abs(number));
            return number < 0 ? -1 - magnitude : magnitude;
        }
        return value instanceof Instant time ? (Long) time.toEpochMilli() : (Long) value;
    }
}
