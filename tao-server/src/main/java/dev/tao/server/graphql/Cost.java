package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** The most that a part of a query can take. The numbers are doubles since nested pages multiply past any long. */
record Cost(double reads, double values) {
    static final Cost NONE = new Cost(0, 0);
    static final Cost READ = new Cost(1, 0);

    /** What a query of several reads counts as. Its real number depends on the data, and has limits of its own. */
    static final Cost SEARCH = new Cost(10, 0);

    /** The same for each type of list in a feed, and for a page of a scan. */
    static final Cost WIDE_SEARCH = new Cost(1_000, 0);

    /** Gives a cost for one request's arguments. */
    interface Estimate {
        /** {@code pageSize} is that of the innermost connection. */
        Cost of(Bindings bindings, int pageSize);
    }

    Cost plus(Cost other) {
        return new Cost(reads + other.reads, values + other.values);
    }

    Cost times(int factor) {
        return new Cost(reads * factor, values * factor);
    }

    Cost max(Cost other) {
        return new Cost(Math.max(reads, other.reads), Math.max(values, other.values));
    }

    void requireWithinLimits() {
        requireAtMost(QueryLimits.READS, reads, "reads");
        requireAtMost(QueryLimits.VALUES, values, "values");
    }

    private static void requireAtMost(int limit, double estimate, String what) {
        if (estimate > limit) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "the query could come to " + (long) estimate + " " + what + ", and the limit is " + limit
                            + "; give its lists a smaller first");
        }
    }
}
