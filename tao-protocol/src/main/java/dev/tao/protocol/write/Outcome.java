package dev.tao.protocol.write;

import dev.tao.schema.bytes.Numbered;

/** How a leader decided a write. */
public enum Outcome implements Numbered {
    CREATED(0),
    REPLACED(1),
    DELETED(2),
    /** There was no such row. A delete still leaves its tombstone. */
    ABSENT(3),
    /** An import or a repair found the row as it would have left it. */
    UNCHANGED(4),
    /** An import or a derived row lost to a row of higher rank. */
    SUPERSEDED(5),
    CONDITION_FAILED(6),
    /** The fields would pass their limit once patched or converted. */
    TOO_LARGE(7),
    /** The request id was already used for another request. */
    KEY_REUSED(8),
    /** The write was to follow a stamp far past any that the cluster has. It is never stored, so the request id stays free. */
    FUTURE_TICKET(9),
    /** An update or a change of type found no row. */
    NOT_FOUND(10),
    /** Every step of a transaction was made; each has a result of its own. */
    COMMITTED(11),
    TRANSACTION_TOO_LARGE(12),
    /** An import met a purge of tombstones. It is neither stored nor sent: the write fails as unavailable, and is retried. */
    PURGING(13),
    /** A purge of tombstones began after the import did. */
    PURGED_MEANWHILE(14),
    /** An erasure did not say what to do with edges that may be those of the result's key. The write fails, so it is never sent. */
    AMBIGUOUS_ID(15),
    /** The result's key is the claim of a value that another object holds, and its row's time is that object's id. */
    NOT_UNIQUE(16),
    /** An increment would take a field out of its range. */
    OVERFLOW(17),
    /** A part of a transaction is held by the intent that is the result's key. The row has its vote. */
    PREPARED(18),
    /** The write needs rows that its commit does not hold, so all of its parts must be prepared. It is neither stored nor sent. */
    NEEDS_PREPARING(19),
    /** A sum does not cover its whole list yet, or an intent's transaction has not ended. The sender asks again. */
    UNFINISHED(20),
    /** An intent's transaction can never commit. */
    ABORTED(21),
    /** A mirror's write came after a newer one, of that mirror or of another. */
    DEPOSED(22),
    /** As {@link #FUTURE_TICKET}, but a database that is down may have issued the stamp. */
    UNCHECKED_TICKET(23);

    private final int number;

    Outcome(int number) {
        this.number = number;
    }

    public boolean refusesTicket() {
        return this == FUTURE_TICKET || this == UNCHECKED_TICKET;
    }

    @Override
    public int number() {
        return number;
    }
}
