package dev.tao.sql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** An error that the database reported, or a lost connection, classified in the same way for every engine. */
public final class StatementFailure extends Exception {
    private static final long serialVersionUID = 1;

    /** Metrics show these by name. */
    public enum Kind {
        /** A table, a file or a disk has no room. */
        FULL,
        /** Another session held a lock for too long. */
        LOCK_WAIT,
        DUPLICATE_KEY,
        READ_ONLY,
        DENIED,
        CONNECTION,
        OTHER
    }

    private final Kind kind;

    public StatementFailure(Kind kind) {
        super(null, null, false, false);
        this.kind = kind;
    }

    /** A failure that no statement caused, such as one to connect, counts as the connection's. */
    public static Kind kindOf(TaoException failure) {
        if (failure.getCause() instanceof StatementFailure cause) {
            return cause.kind;
        }
        return failure.code() == ErrorCode.INTERNAL ? Kind.OTHER : Kind.CONNECTION;
    }
}
