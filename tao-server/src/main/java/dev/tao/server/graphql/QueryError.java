package dev.tao.server.graphql;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import graphql.GraphQLError;
import graphql.language.SourceLocation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * An element of a reply's {@code errors}.
 *
 * @param path keys and indexes; empty unless the error is of one field
 */
record QueryError(ErrorCode code, String message, List<SourceLocation> locations, List<Object> path) {
    static QueryError of(TaoException cause) {
        return new QueryError(cause.code(), cause.getMessage(), List.of(), List.of());
    }

    static QueryError of(ErrorCode code, GraphQLError error) {
        return new QueryError(
                code,
                error.getMessage(),
                requireNonNullElse(error.getLocations(), List.<SourceLocation>of()).stream()
                        .filter(Objects::nonNull)
                        .toList(),
                List.of());
    }

    void write(JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("message", message);
        if (!locations.isEmpty()) {
            json.writeArrayFieldStart("locations");
            for (SourceLocation at : locations) {
                json.writeStartObject();
                json.writeNumberField("line", at.getLine());
                json.writeNumberField("column", at.getColumn());
                json.writeEndObject();
            }
            json.writeEndArray();
        }
        if (!path.isEmpty()) {
            json.writeObjectField("path", path);
        }
        json.writeObjectField("extensions", Map.of("code", code.code()));
        json.writeEndObject();
    }
}
