package dev.tao.server.graphql;

import dev.tao.schema.TaoException;
import graphql.language.SourceLocation;
import graphql.normalized.ExecutableNormalizedField;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLTypeUtil;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One field of a query, on one type, with its fragments merged. */
record SelectedField(
        Planner planner,
        ExecutableNormalizedField normalized,
        GraphQLFieldDefinition definition,
        @Nullable SourceLocation location) {
    String name() {
        return definition.getName();
    }

    Selection.Column column() {
        return new Selection.Column(
                normalized.getResultKey(), GraphQLTypeUtil.isNullable(definition.getType()), location);
    }

    /** Plans what is selected below it, of a value of some type. */
    <K, V> Selection<K, V> select(TypeDefinition<K, V> type) {
        return planner.select(type, normalized);
    }

    /** Returns the names of the fields that are selected below it, of a value of some type. */
    Set<String> namesSelected(TypeDefinition<?, ?> type) {
        return normalized.getChildren(type.name()).stream()
                .map(ExecutableNormalizedField::getName)
                .collect(Collectors.toSet());
    }

    /** Returns under how many keys one field is selected below it. */
    int timesSelected(TypeDefinition<?, ?> type, String field) {
        return (int) normalized.getChildren(type.name()).stream()
                .filter(child -> child.getName().equals(field))
                .count();
    }

    /** Whatever {@code parse} throws refuses the query, at this field. */
    <T> Bindings.Argument<T> arguments(Function<Arguments, T> parse) {
        return planner.bind(definition, normalized.getAstArguments(), given -> {
            try {
                return parse.apply(given);
            } catch (TaoException refused) {
                throw new InvalidQueryException(List.of(new QueryError(
                        refused.code(),
                        name() + ": " + refused.getMessage(),
                        Stream.ofNullable(location).toList(),
                        List.of())));
            }
        });
    }
}
