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
    /** Reads and writes that a gateway answered. */
    GATEWAY_CALLS,
    QUERIES_CHECKED,
    CHANGES_CHECKED,
    CURSORS_EXPIRED,
    ERASURES;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
