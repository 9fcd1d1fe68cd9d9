package dev.tao.schema;

import java.util.Locale;

/** Why a request failed. Later releases may add codes. */
public enum ErrorCode {
    /** An argument is malformed, or does not fit the schema. */
    INVALID_REQUEST,
    /** The schema has no such type. */
    UNKNOWN_TYPE,
    /** The caller is known, but may not do this. */
    FORBIDDEN,
    /** The object or edge does not exist. */
    NOT_FOUND,
    /** Two types have the id, and the request does not say which it means. */
    AMBIGUOUS_ID,
    /** The row's version or existence is not what the write required. */
    CONDITION_FAILED,
    /** The request id was already used for a different write. */
    KEY_REUSED,
    /** The request or a row would pass a size limit. */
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
    /** A transaction names both halves of an edge, and they are on different shards. */
    CROSS_SHARD,
    /** The log no longer continues from a change feed's cursor. */
    CURSOR_EXPIRED,
    /** No token was given, or one that the node does not take. */
    UNAUTHORIZED,
    /** The node cannot read the request, most likely because it runs an older release than the caller. */
    UNSUPPORTED,
    /** Another object holds the value of a unique field. */
    NOT_UNIQUE,
    /** The type mirrors a table, so only that can be written. */
    MIRRORED;

    /** Returns the stable name used in problem documents, such as {@code not_found}. */
    public String code() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns whether the same request may succeed later. The client retries these until its deadline. */
    public boolean retryable() {
        return this == OVERLOADED || this == UNAVAILABLE || this == OUTCOME_UNKNOWN;
    }
}
