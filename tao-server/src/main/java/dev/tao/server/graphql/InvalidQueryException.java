package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import graphql.GraphQLError;
import graphql.GraphQLException;
import graphql.execution.AbortExecutionException;
import graphql.validation.GoodFaithIntrospectionExceeded;
import java.util.List;
import java.util.function.Supplier;

/** A refusal that says where in the query each fault is. */
final class InvalidQueryException extends TaoException {
    private static final long serialVersionUID = 1;

    final transient List<QueryError> errors;

    InvalidQueryException(List<QueryError> errors) {
        super(errors.get(0).code(), errors.get(0).message());
        this.errors = errors;
    }

    /** Runs a step of graphql-java's, which throws for a fault of the request. */
    static <T> T translating(Supplier<T> step) {
        try {
            return step.get();
        } catch (GoodFaithIntrospectionExceeded unbounded) {
            throw new InvalidQueryException(List.of(QueryError.of(ErrorCode.TOO_LARGE, unbounded.toBadFaithError())));
        } catch (GraphQLException fault) {
            if (fault instanceof GraphQLError error) {
                throw new InvalidQueryException(List.of(QueryError.of(
                        fault instanceof AbortExecutionException ? ErrorCode.TOO_LARGE : ErrorCode.INVALID_REQUEST,
                        error)));
            }
            throw fault;
        }
    }
}
