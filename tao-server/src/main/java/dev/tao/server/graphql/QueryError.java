package dev.tao.server.graphql;

import static java.util.Objects.requireNonNullElse;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import graphql.GraphQLError;
import graphql.language.SourceLocation;
import java.util.LinkedHashMap;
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

    Map<String, Object> toJson() {
        Map<String, Object> members = new LinkedHashMap<>();
        members.put("message", message);
        if (!locations.isEmpty()) {
            members.put(
                    "locations",
                    locations.stream()
                            .map(at -> new Location(at.getLine(), at.getColumn()))
                            .toList());
        }
        if (!path.isEmpty()) {
            members.put("path", path);
        }
        members.put("extensions", Map.of("code", code.code()));
        return members;
    }

    private record Location(int line, int column) {}
}
