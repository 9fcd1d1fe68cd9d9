package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of a reply: a query's data and the errors of its fields, or why it did not run. */
public final class QueryResult {
    private static final Selection.Column ERRORS = new Selection.Column("errors", true, null);
    private static final Selection.Column DATA = new Selection.Column("data", true, null);
    private static final Selection.Column EXTENSIONS = new Selection.Column("extensions", true, null);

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

    /** Returns the first error's code, or null if there is none. */
    public @Nullable ErrorCode code() {
        return errors.isEmpty() ? null : errors.get(0).code();
    }

    /** Returns the staleness of the stalest read. */
    public long staleMs() {
        return staleMs;
    }

    /** Returns the body in parts, or throws if it is too long. */
    public List<byte[]> toJson() {
        List<Selection.Column> keys = new ArrayList<>(1);
        List<@Nullable Object> values = new ArrayList<>(1);
        if (!errors.isEmpty()) {
            keys.add(ERRORS);
            values.add(new Values.Items(errors.stream().map(QueryError::toJson).toArray(), false));
        }
        if (hasRun) {
            keys.add(DATA);
            values.add(data);
        }
        if (staleMs > 0) {
            keys.add(EXTENSIONS);
            values.add(Map.of("stale_ms", staleMs));
        }
        return ResultJson.of(new Values.Row(keys, values.toArray()));
    }
}
