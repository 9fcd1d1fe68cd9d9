package dev.tao.server.graphql;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.TaoException;
import graphql.ExecutionInput;
import graphql.ExecutionResult;
import graphql.GraphQL;
import graphql.execution.preparsed.PreparsedDocumentEntry;
import graphql.language.Document;
import graphql.schema.GraphQLSchema;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One of a query's {@code __schema} and {@code __type} fields. graphql-java answers it, away from the event loops. */
record IntrospectionQuery(GraphQLSchema schema, Document document, String key) {
    /** About what the answer takes for each type of the schema. */
    private static final int BYTES_PER_TYPE = 4 << 10;

    Resolver<Bindings> resolver(Workers workers) {
        return new Resolver<>(
                (bindings, run) -> {
                    run.charge(
                            (long) BYTES_PER_TYPE * schema.getAllTypesAsList().size());
                    return run.compute(() -> workers.supply(() -> answer(bindings.rawVariables)));
                },
                (bindings, pageSize) -> Cost.NONE);
    }

    private Optional<Object> answer(Map<String, @Nullable Object> variables) {
        // The whole of the document has been validated, and this part alone may leave variables and fragments unused.
        ExecutionResult result = GraphQL.newGraphQL(schema)
                .preparsedDocumentProvider(
                        (input, parse) -> CompletableFuture.completedFuture(new PreparsedDocumentEntry(document)))
                .build()
                .execute(ExecutionInput.newExecutionInput("").variables(variables));
        if (!result.getErrors().isEmpty()) {
            throw TaoException.invalid(result.getErrors().get(0).getMessage());
        }
        return Optional.ofNullable(
                requireNonNull(result.<Map<String, Object>>getData()).get(key));
    }
}
