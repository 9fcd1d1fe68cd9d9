package dev.tao.server.graphql;

import graphql.execution.CoercedVariables;
import graphql.language.VariableDefinition;
import graphql.schema.GraphQLSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** An operation that is ready to run with any request's variables. Immutable. */
public final class Plan {
    private final GraphQLSchema schema;
    private final List<VariableDefinition> variables;
    private final List<Function<CoercedVariables, ?>> parsers;
    private final Selection<Bindings, Bindings> root;
    private final int fields;

    Plan(
            GraphQLSchema schema,
            List<VariableDefinition> variables,
            List<Function<CoercedVariables, ?>> parsers,
            Selection<Bindings, Bindings> root,
            int fields) {
        this.schema = schema;
        this.variables = variables;
        this.parsers = parsers;
        this.root = root;
        this.fields = fields;
    }

    /**
     * Starts the query on the request's event loop, or throws if its variables are wrong or make it too large. The future never fails, and completes on
     * that loop. Cancelling it there stops the reads.
     */
    public CompletableFuture<QueryResult> run(GraphQlRequest request, QueryContext context) {
        CoercedVariables coerced = InputCoercion.variables(schema, variables, request);
        List<Object> arguments = new ArrayList<>(parsers.size());
        parsers.forEach(parser -> arguments.add(parser.apply(coerced)));
        var bindings = new Bindings(request.variables(), arguments);
        root.cost(bindings, 1).requireWithinLimits();
        return Run.start(root, bindings, context);
    }

    int fields() {
        return fields;
    }
}
