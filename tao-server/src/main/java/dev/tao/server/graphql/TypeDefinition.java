package dev.tao.server.graphql;

import static graphql.schema.GraphQLTypeReference.typeRef;
import static java.util.Objects.requireNonNull;

import graphql.schema.GraphQLArgument;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLObjectType;
import graphql.schema.GraphQLOutputType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An object type of the GraphQL schema, with how to plan each of its fields.
 *
 * @param <K> as in {@link Selection}, as is {@code V}
 */
final class TypeDefinition<K, V> {
    /** Plans one use of a field in a query. */
    interface FieldPlanner<S> {
        Resolver<S> plan(SelectedField field);
    }

    private final String name;
    private final GraphQLObjectType.Builder declaration;
    private final Map<String, FieldPlanner<K>> early = new HashMap<>();
    private final Map<String, FieldPlanner<V>> late = new HashMap<>();

    TypeDefinition(String name, String description) {
        this.name = name;
        this.declaration = GraphQLObjectType.newObject().name(name).description(description);
        early.put("__typename", field -> Resolver.scalar(key -> name));
    }

    static GraphQLFieldDefinition field(
            String name, GraphQLOutputType type, @Nullable String description, GraphQLArgument... arguments) {
        return GraphQLFieldDefinition.newFieldDefinition()
                .name(name)
                .type(type)
                .description(description)
                .arguments(List.of(arguments))
                .build();
    }

    String name() {
        return name;
    }

    /** Returns a reference to it, for the type of a field. */
    GraphQLOutputType type() {
        return typeRef(name);
    }

    TypeDefinition<K, V> implementing(String anInterface) {
        declaration.withInterface(typeRef(anInterface));
        return this;
    }

    /** Adds a field that needs only the key. */
    TypeDefinition<K, V> early(GraphQLFieldDefinition field, FieldPlanner<K> planner) {
        declare(field);
        return meta(field.getName(), planner);
    }

    /** Adds a field that needs the value. */
    TypeDefinition<K, V> late(GraphQLFieldDefinition field, FieldPlanner<V> planner) {
        declare(field);
        late.put(field.getName(), planner);
        return this;
    }

    /** Adds a scalar that is taken from the value. */
    TypeDefinition<K, V> scalar(GraphQLFieldDefinition field, Function<V, @Nullable Object> value) {
        return late(field, selected -> Resolver.scalar(value));
    }

    /** Says how to plan a field that graphql-java declares. */
    TypeDefinition<K, V> meta(String field, FieldPlanner<K> planner) {
        early.put(field, planner);
        return this;
    }

    GraphQLObjectType build() {
        return declaration.build();
    }

    Selection<K, V> select(List<SelectedField> fields) {
        var selection = new Selection<K, V>();
        for (SelectedField field : fields) {
            FieldPlanner<K> planner = early.get(field.name());
            if (planner != null) {
                selection.addEarly(field.column(), planner.plan(field));
            } else {
                selection.addLate(
                        field.column(), requireNonNull(late.get(field.name())).plan(field));
            }
        }
        return selection;
    }

    /** The builder would silently replace the first. */
    private void declare(GraphQLFieldDefinition field) {
        if (declaration.hasField(field.getName())) {
            throw new IllegalStateException(name + " has two fields named " + field.getName());
        }
        declaration.field(field);
    }
}
