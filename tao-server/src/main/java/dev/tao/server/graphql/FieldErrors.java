package dev.tao.server.graphql;

import graphql.language.SourceLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the failures in a result into errors. Each leaves a null in the nearest place that allows one, as GraphQL prescribes. */
final class FieldErrors {
    private final List<QueryError> errors = new ArrayList<>();
    private final List<Object> path = new ArrayList<>();

    List<QueryError> found() {
        return errors;
    }

    /** Returns false if the value itself must give way to a null. */
    boolean removeFrom(@Nullable Object value, @Nullable SourceLocation at) {
        boolean stands = true;
        if (value instanceof Values.Pending pending) {
            stands = removeFrom(pending.value, at);
        } else if (value instanceof Values.Failure failure) {
            errors.add(new QueryError(
                    failure.cause().code(),
                    failure.cause().getMessage(),
                    Stream.ofNullable(at).toList(),
                    List.copyOf(path)));
            stands = false;
        } else if (value instanceof Values.Row row) {
            for (int i = 0; i < row.values.length; i++) {
                Selection.Column column = row.columns.get(i);
                stands &= keepOrClear(row.values, i, column.key, column.location) || column.allowsNull;
            }
        } else if (value instanceof Values.Items items) {
            for (int i = 0; i < items.values.length; i++) {
                stands &= keepOrClear(items.values, i, i, at) || items.allowsNull;
            }
        }
        return stands;
    }

    private boolean keepOrClear(@Nullable Object[] values, int index, Object step, @Nullable SourceLocation at) {
        path.add(step);
        boolean stands = removeFrom(values[index], at);
        path.remove(path.size() - 1);
        if (!stands) {
            values[index] = null;
        }
        return stands;
    }
}
