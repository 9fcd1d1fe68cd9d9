package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of a reply: a query's data and the errors of its fields, or why it did not run. */
public final class QueryResult {
    private static final byte[] ERRORS = ResultJson.prefixOf("errors");
    private static final byte[] DATA = ResultJson.prefixOf("data");
    private static final byte[] EXTENSIONS = ResultJson.prefixOf("extensions");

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

    /** Writes what goes between the braces, or throws if that is too long. */
    public void writeMembers(ByteWriter out) {
        if (!errors.isEmpty()) {
            ResultJson.write(
                    new Values.Items(errors.stream().map(QueryError::toJson).toArray(), false), out.raw(ERRORS));
            if (hasRun) {
                out.u8(',');
            }
        }
        if (hasRun) {
            ResultJson.write(data, out.raw(DATA));
        }
        if (staleMs > 0) {
            ResultJson.write(Map.of("stale_ms", staleMs), out.u8(',').raw(EXTENSIONS));
        }
    }
}
