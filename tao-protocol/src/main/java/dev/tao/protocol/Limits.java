package dev.tao.protocol;

/** The sizes past which a request is refused or a page is cut short. */
public final class Limits {

    public static final int PAGE_BYTES = 4 << 20;
    /** The fields in a page of changes or of a scan. Text can take six times as much in JSON, which should still fit a page. */
    public static final int PAGE_BYTES_BEFORE_JSON = PAGE_BYTES / 6;

    public static final int BATCH_OPS = 1_000;
    public static final int TRANSACTION_OPS = 100;

    /** The fields of the rows as each step of a transaction leaves them, which must fit in one frame and one log entry. */
    public static final int TRANSACTION_BYTES = 3 << 19;

    /** The old fields of the indexed objects that a transaction writes on one shard, which its commit must hold together. */
    public static final int REPLACED_BYTES = 8 << 20;

    public static final int FEED_NEIGHBOURS = 10_000;
    public static final int FEED_TYPES = 8;
    public static final int EXCEPT_LISTS = 16;
    public static final int SCAN_OBJECTS = 1_000;
    public static final int ASSOC_GET_IDS = 6_000;
    public static final int SHARDS = 16_384;

    /** How far a ticket may be ahead of the time, unless the cluster's own stamps are too. */
    public static final long CLOCK_SKEW_MICROS = 5 * 60 * 1_000_000L;

    private Limits() {}
}
