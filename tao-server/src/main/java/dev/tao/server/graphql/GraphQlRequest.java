package dev.tao.server.graphql;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client sends. {@code variables} are as JSON gives them. */
public record GraphQlRequest(String query, @Nullable String operationName, Map<String, @Nullable Object> variables) {}
