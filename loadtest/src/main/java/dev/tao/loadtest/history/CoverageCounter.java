package dev.tao.loadtest.history;

import java.util.Locale;

/** What is counted in a history, to show how much a verdict with no violations has covered. */
public enum CoverageCounter {
    READS_CHECKED,
    /**
     * Checked reads for which the history allows just one answer. The others ran while an inverse or a write of unknown
     * outcome may or may not have arrived, and were checked against every possible answer.
     */
    READS_EXACT,
    /** Checked reads that said they were stale. */
    READS_STALE,
    READS_FAILED,
    /** Answered reads that asked a large cache for an object or a short list, at the default freshness. Most are hits. */
    READS_SIMPLE,
    /** Checked reads of a list that has been longer than one chunk of a cache. */
    READS_OF_LONG_LISTS,
    WRITES_ACKNOWLEDGED,
    WRITES_REFUSED,
    WRITES_UNKNOWN,
    /** Acknowledged writes that kept something of the row before: patches, changes of type, and adds with no time. */
    WRITES_DERIVED,
    /** Acknowledged writes that gave over 8 KiB in one field. */
    WRITES_LARGE,
    /** Acknowledged writes that said their inverse was still on its way. */
    WRITES_PENDING,
    /** Acknowledged transactions whose steps were on several shards. */
    WRITES_ACROSS_SHARDS,
    /** Reads and writes that a gateway answered. */
    GATEWAY_CALLS,
    QUERIES_CHECKED,
    CHANGES_CHECKED,
    CURSORS_EXPIRED,
    ERASURES,
    /** Acknowledged transfers between shards. */
    TRANSFERS,
    /** Transfers that were refused, or answered {@code unavailable}. */
    TRANSFERS_REFUSED,
    /** Acknowledged writes that gave an object a unique name. */
    NAMES_TAKEN,
    /** Transactions in which two objects exchanged their names. */
    NAMES_SWAPPED,
    NAMES_REFUSED,
    NAMES_LOOKED_UP,
    /** Objects whose entries were compared with their rows, under a ticket. */
    ENTRIES_CHECKED,
    /** Lists with entries that were compared with the rows of the idle cluster. */
    LISTS_CHECKED,
    /** Writes that postponed an expiry. */
    REFRESHES,
    /** Rows that were due, and were seen to be gone. */
    EXPIRIES,
    CASCADES;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
