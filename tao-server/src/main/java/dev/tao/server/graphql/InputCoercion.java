package dev.tao.server.graphql;

import graphql.GraphQLContext;
import graphql.execution.CoercedVariables;
import graphql.execution.RawVariables;
import graphql.execution.ValuesResolver;
import graphql.language.Argument;
import graphql.language.VariableDefinition;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLSchema;
import java.util.List;
import java.util.Locale;

/**
 * Coerces variables and arguments with graphql-java's {@link ValuesResolver}, which it marks as internal. Its public
 * ways to that class execute or normalise the whole operation, which a cached plan is there to avoid.
 */
final class InputCoercion {
    private InputCoercion() {}

    static CoercedVariables variables(GraphQLSchema schema, List<VariableDefinition> declared, GraphQlRequest request) {
        return InvalidQueryException.translating(() -> ValuesResolver.coerceVariableValues(
                schema, declared, RawVariables.of(request.variables()), GraphQLContext.getDefault(), Locale.ENGLISH));
    }

    static Arguments arguments(
            GraphQLSchema schema, GraphQLFieldDefinition field, List<Argument> given, CoercedVariables variables) {
        return new Arguments(InvalidQueryException.translating(() -> ValuesResolver.getArgumentValues(
                schema.getCodeRegistry(),
                field.getArguments(),
                given,
                variables,
                GraphQLContext.getDefault(),
                Locale.ENGLISH)));
    }
}
