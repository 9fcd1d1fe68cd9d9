package dev.tao.schema;

import java.util.Locale;

/** Why a request failed. Later releases may add codes. */
public enum ErrorCode {
    INVALID_REQUEST,
    UNKNOWN_TYPE,
    FORBIDDEN,
    NOT_FOUND,
    AMBIGUOUS_ID,
    CONDITION_FAILED,
    KEY_REUSED,
    TOO_LARGE,
    /** Refused before any work was done; try again later. */
    OVERLOADED,
    /** The request could not be served, and a write surely did not apply. */
    UNAVAILABLE,
    /** A write may or may not have applied; send it again with the same request id. */
    OUTCOME_UNKNOWN,
    /** A fault in tao itself. */
    INTERNAL,
    /** The cache may be further behind than the read allows, and cannot catch up. */
    TOO_STALE,
    CROSS_SHARD,
    /** The log no longer continues from a change feed's cursor. */
    CURSOR_EXPIRED,
    /** No token was given, or one that the node does not take. */
    UNAUTHORIZED,
    /** The node cannot read the request, most likely because it runs an older release than the caller. */
    UNSUPPORTED;

    /** Returns the stable name used in problem documents, such as {@code not_found}. */
    public String code() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean retryable() {
        return this == OVERLOADED || this == UNAVAILABLE || this == OUTCOME_UNKNOWN;
    }
}
