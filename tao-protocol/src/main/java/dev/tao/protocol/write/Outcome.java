package dev.tao.protocol.write;

/** How a leader decided a write. It is stored and sent by ordinal, so new outcomes go at the end. */
public enum Outcome {
    CREATED,
    REPLACED,
    DELETED,
    /** There was no such row. A delete still leaves its tombstone. */
    ABSENT,
    /** An import or a repair found the row as it would have left it. */
    UNCHANGED,
    /** An import or an inverse lost to a row of higher rank. */
    SUPERSEDED,
    CONDITION_FAILED,
    /** The fields would pass their limit once patched or converted. */
    TOO_LARGE,
    /** The request id was already used for another request. */
    KEY_REUSED,
    /** The write was to follow a stamp far past any that the cluster has. It is never stored, so the request id stays free. */
    FUTURE_TICKET,
    /** An update or a change of type found no row. */
    NOT_FOUND,
    /** Every step of a transaction was made; each has a result of its own. */
    COMMITTED,
    TRANSACTION_TOO_LARGE,
    /** An import met a purge of tombstones. It is neither stored nor sent: the write fails as unavailable, and is retried. */
    PURGING,
    /** A purge of tombstones began after the import did. */
    PURGED_MEANWHILE,
    /** An erasure did not say what to do with edges that may be those of the result's key. The write fails, so it is never sent. */
    AMBIGUOUS_ID
}
