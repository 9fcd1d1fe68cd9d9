package dev.tao.sql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** The cause of a failure that only means that a shard is not where it was looked for. */
public final class ShardMovedException extends Exception {
    private static final long serialVersionUID = 1;

    private ShardMovedException() {
        super(null, null, false, false);
    }

    /** {@code where} is the subject of a sentence. */
    public static TaoException notServed(String where, int shard) {
        return new TaoException(
                ErrorCode.UNAVAILABLE, where + " does not serve shard " + shard, new ShardMovedException());
    }

    public static boolean caused(TaoException failure) {
        return failure.getCause() instanceof ShardMovedException;
    }
}
