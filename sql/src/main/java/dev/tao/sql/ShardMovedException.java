package dev.tao.sql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** Marks a failure whose only cause is that the shard is not in the database or on the node that was asked. */
public final class ShardMovedException extends Exception {
    private static final long serialVersionUID = 1;

    private ShardMovedException() {
        super(null, null, false, false);
    }

    /** {@code where} names the database or the node, and starts the message. */
    public static TaoException notServed(String where, int shard) {
        return new TaoException(
                ErrorCode.UNAVAILABLE, where + " does not serve shard " + shard, new ShardMovedException());
    }

    public static boolean caused(TaoException failure) {
        return failure.getCause() instanceof ShardMovedException;
    }
}
