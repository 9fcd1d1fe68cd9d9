package dev.tao.protocol;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** How far a caller is trusted. Each level may do all that the ones before it may. */
public enum AccessLevel {
    STRANGER,
    READER,
    APPLICATION,
    ADMIN,
    NODE;

    /** Throws {@code unauthorized} or {@code forbidden} unless this level is enough. */
    public void require(AccessLevel needed) {
        if (compareTo(needed) >= 0) {
            return;
        }
        if (this == STRANGER) {
            throw unauthorized();
        }
        throw new TaoException(
                ErrorCode.FORBIDDEN,
                switch (needed) {
                    case STRANGER, READER, APPLICATION -> "this token may only read";
                    case ADMIN -> "schema changes, mirrors, repairs, purges and moves need an admin token";
                    case NODE -> "only the cluster's own nodes may make this call";
                });
    }

    public static TaoException unauthorized() {
        return new TaoException(ErrorCode.UNAUTHORIZED, "the token is missing, or is not one that this node takes");
    }
}
