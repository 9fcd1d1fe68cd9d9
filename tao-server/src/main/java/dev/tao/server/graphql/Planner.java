package dev.tao.server.graphql;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import graphql.AssertException;
import graphql.ExecutionInput;
import graphql.ParseAndValidate;
import graphql.ParseAndValidateResult;
import graphql.execution.CoercedVariables;
import graphql.introspection.Introspection;
import graphql.language.Argument;
import graphql.language.Definition;
import graphql.language.Directive;
import graphql.language.Document;
import graphql.language.FragmentDefinition;
import graphql.language.Node;
import graphql.language.NodeUtil;
import graphql.language.OperationDefinition;
import graphql.language.SelectionSet;
import graphql.language.VariableReference;
import graphql.normalized.ExecutableNormalizedField;
import graphql.normalized.ExecutableNormalizedOperation;
import graphql.normalized.ExecutableNormalizedOperationFactory;
import graphql.parser.exceptions.ParseCancelledException;
import graphql.parser.exceptions.ParseCancelledTooDeepException;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLObjectType;
import graphql.schema.GraphQLSchema;
import graphql.validation.QueryComplexityLimits;
import graphql.validation.ValidationError;
import graphql.validation.ValidationErrorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Makes the plan of one operation. */
final class Planner {
    private static final Set<ValidationErrorType> TOO_LARGE =
            Set.of(ValidationErrorType.MaxQueryDepthExceeded, ValidationErrorType.MaxQueryFieldsExceeded);

    private record Below(ExecutableNormalizedField field, TypeDefinition<?, ?> type) {}

    private final GraphQLSchema schema;
    private final Document document;
    private final OperationDefinition operation;
    private final ExecutableNormalizedOperation normalized;
    private final List<Function<CoercedVariables, ?>> parsers = new ArrayList<>();

    /** Many types can lead to the same selection, which would otherwise be planned a number of times that grows exponentially with its depth. */
    private final Map<Below, Selection<?, ?>> planned = new HashMap<>();

    private int fields;

    private Planner(GraphQLSchema schema, Document document, GraphQlRequest request) {
        this.schema = schema;
        this.document = document;
        this.operation = NodeUtil.getOperation(document, request.operationName()).operationDefinition;
        CoercedVariables variables = InputCoercion.variables(schema, operation.getVariableDefinitions(), request);
        refuseNullConditions(document, variables);
        this.normalized = ExecutableNormalizedOperationFactory.createExecutableNormalizedOperation(
                schema,
                document,
                request.operationName(),
                variables,
                ExecutableNormalizedOperationFactory.Options.defaultOptions()
                        .maxFieldsCount(QueryLimits.PLANNED_FIELDS));
    }

    /** The plan depends on the request's variables only where they decide a {@code @skip} or an {@code @include}. */
    static Plan plan(GraphTypes types, GraphQlRequest request) {
        Document document = parseAndValidate(types.graphQlSchema(), request.query());
        Planner planner =
                InvalidQueryException.translating(() -> new Planner(types.graphQlSchema(), document, request));
        Selection<Bindings, Bindings> root = planner.select(types.query(), planner.normalized.getTopLevelFields());
        return new Plan(
                types.graphQlSchema(),
                planner.operation.getVariableDefinitions(),
                planner.parsers,
                root,
                planner.fields);
    }

    @SuppressWarnings("unchecked") // Each selection is stored under its own type.
    <K, V> Selection<K, V> select(TypeDefinition<K, V> type, ExecutableNormalizedField parent) {
        var key = new Below(parent, type);
        if (!planned.containsKey(key)) {
            planned.put(key, select(type, parent.getChildren(type.name())));
        }
        return (Selection<K, V>) requireNonNull(planned.get(key));
    }

    <T> Bindings.Argument<T> bind(GraphQLFieldDefinition field, List<Argument> given, Function<Arguments, T> parse) {
        // The parser must not keep this planner alive.
        GraphQLSchema types = schema;
        Function<CoercedVariables, T> parser =
                variables -> parse.apply(InputCoercion.arguments(types, field, given, variables));
        if (given.stream().noneMatch(Planner::namesVariable)) {
            T constant = parser.apply(CoercedVariables.emptyVariables());
            return bindings -> constant;
        }
        parsers.add(parser);
        return Bindings.at(parsers.size() - 1);
    }

    /** Returns an introspection that has one root field of this operation and no other. */
    IntrospectionQuery introspection(ExecutableNormalizedField field) {
        List<Definition<?>> definitions = new ArrayList<>(document.getDefinitionsOfType(FragmentDefinition.class));
        definitions.add(operation.transform(only -> only.selectionSet(
                new SelectionSet(normalized.getMergedField(field).getFields()))));
        return new IntrospectionQuery(schema, new Document(List.copyOf(definitions)), field.getResultKey());
    }

    private <K, V> Selection<K, V> select(TypeDefinition<K, V> type, List<ExecutableNormalizedField> selected) {
        fields += selected.size();
        if (fields > QueryLimits.PLANNED_FIELDS) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "the query selects more than " + QueryLimits.PLANNED_FIELDS
                            + " fields, counting those of an interface once for each of its types");
        }
        GraphQLObjectType parent = requireNonNull(schema.getObjectType(type.name()));
        return type.select(selected.stream()
                .map(field -> new SelectedField(
                        this,
                        field,
                        Introspection.getFieldDef(schema, parent, field.getName()),
                        normalized.getMergedField(field).getSingleField().getSourceLocation()))
                .toList());
    }

    /** A variable with a default may stand for a condition, and graphql-java does not expect it to be given as null. */
    private static void refuseNullConditions(Node<?> node, CoercedVariables variables) {
        Argument condition = node instanceof Directive directive ? directive.getArgument("if") : null;
        if (condition != null
                && condition.getValue() instanceof VariableReference variable
                && variables.containsKey(variable.getName())
                && variables.get(variable.getName()) == null) {
            throw TaoException.invalid("$" + variable.getName() + " is null, but a condition must be true or false");
        }
        node.getChildren().forEach(child -> refuseNullConditions(child, variables));
    }

    private static boolean namesVariable(Node<?> node) {
        return node instanceof VariableReference || node.getChildren().stream().anyMatch(Planner::namesVariable);
    }

    private static Document parseAndValidate(GraphQLSchema schema, String query) {
        ParseAndValidateResult parsed;
        try {
            parsed = ParseAndValidate.parse(ExecutionInput.newExecutionInput(query)
                    .locale(Locale.ENGLISH)
                    .build());
        } catch (AssertException e) {
            // graphql-java lacks the message for this one syntax error, and fails as it looks for it.
            if (!String.valueOf(e.getMessage()).contains("InvalidUnicode")) {
                throw e;
            }
            throw TaoException.invalid("a string in the query has an escape that is no Unicode character");
        }
        if (parsed.isFailure()) {
            boolean isTooLarge = parsed.getSyntaxException() instanceof ParseCancelledException
                    || parsed.getSyntaxException() instanceof ParseCancelledTooDeepException;
            throw new InvalidQueryException(parsed.getErrors().stream()
                    .map(error -> QueryError.of(isTooLarge ? ErrorCode.TOO_LARGE : ErrorCode.INVALID_REQUEST, error))
                    .toList());
        }
        Document document = requireNonNull(parsed.getDocument());
        List<ValidationError> errors = InvalidQueryException.translating(() -> ParseAndValidate.validate(
                schema,
                document,
                rule -> true,
                Locale.ENGLISH,
                QueryComplexityLimits.newLimits()
                        .maxDepth(QueryLimits.DEPTH)
                        .maxFieldsCount(QueryLimits.FIELDS)
                        .build()));
        if (!errors.isEmpty()) {
            throw new InvalidQueryException(errors.stream()
                    .map(error -> QueryError.of(
                            TOO_LARGE.contains(error.getValidationErrorType())
                                    ? ErrorCode.TOO_LARGE
                                    : ErrorCode.INVALID_REQUEST,
                            error))
                    .toList());
        }
        return document;
    }
}
