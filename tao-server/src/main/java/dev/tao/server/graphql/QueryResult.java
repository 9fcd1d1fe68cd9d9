package dev.tao.server.graphql;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of a reply: a query's data and the errors of its fields, or why it did not run. */
public final class QueryResult {
    private final boolean hasRun;
    private final Values.@Nullable Row data;
    private final List<QueryError> errors;
    private final long staleMs;

    QueryResult(boolean hasRun, Values.@Nullable Row data, List<QueryError> errors, long staleMs) {
        this.hasRun = hasRun;
        this.data = data;
        this.errors = errors;
        this.staleMs = staleMs;
    }

    /** For a query that was refused before it ran. */
    public static QueryResult refused(TaoException cause) {
        return new QueryResult(
                false,
                null,
                cause instanceof InvalidQueryException invalid ? invalid.errors : List.of(QueryError.of(cause)),
                0);
    }

    /** For a query that was given up while it ran. */
    public static QueryResult abandoned(TaoException cause) {
        return new QueryResult(true, null, List.of(QueryError.of(cause)), 0);
    }

    public boolean hasRun() {
        return hasRun;
    }

    /** Returns the first error's code, or null if there is none. */
    public @Nullable ErrorCode code() {
        return errors.isEmpty() ? null : errors.get(0).code();
    }

    /** Returns the staleness of the stalest read. */
    public long staleMs() {
        return staleMs;
    }

    /** Writes what goes between the braces. */
    public void writeMembers(JsonGenerator json) throws IOException {
        if (!errors.isEmpty()) {
            json.writeArrayFieldStart("errors");
            for (QueryError error : errors) {
                error.write(json);
            }
            json.writeEndArray();
        }
        if (hasRun) {
            json.writeFieldName("data");
            Values.write(data, json);
        }
        if (staleMs > 0) {
            json.writeObjectField("extensions", Map.of("stale_ms", staleMs));
        }
    }
}
