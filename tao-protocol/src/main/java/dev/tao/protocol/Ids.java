package dev.tao.protocol;

import dev.tao.schema.TaoException;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Ids, the shards they live on, and the ids that the cluster allocates. */
public final class Ids {
    private static final long ALLOCATED_FIRST = 1L << 52;
    private static final long ALLOCATED_END = 1L << 53;
    private static final long TICK_ZERO_MICROS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli() * 1000;
    private static final double LIFETIME_MICROS = 50 * 365.25 * 86_400e6;

    private static final long WAIT_MICROS_MAX = TimeUnit.SECONDS.toMicros(1);

    private Ids() {}

    public static int shardOf(long id, int shardCount) {
        return (int) (id % shardCount);
    }

    /** Parses an id; {@code name} says which one in the error. */
    public static long parse(String name, String text) {
        try {
            if (!text.isEmpty() && text.chars().allMatch(c -> c >= '0' && c <= '9')) {
                return Long.parseLong(text);
            }
        } catch (NumberFormatException tooLarge) {
            throw notAnId(name, text);
        }
        throw notAnId(name, text);
    }

    public static long check(String name, long id) {
        if (id < 0) {
            throw notAnId(name, Long.toString(id));
        }
        return id;
    }

    /**
     * Returns the highest tick that a shard's id counter may use. A takeover moves the counter up to it.
     *
     * <p>It follows the clock, so that a restored counter passes every id that the restore lost. A counter that a wrong
     * clock has left far ahead cannot wait for the clock, so its limit is the clock plus whole days. A tick is as short
     * as it can be for the range of ids to last 50 years.
     */
    public static long tickLimit(long counter, long clockMicros, int shardCount) {
        long now = ticksIn(clockMicros - TICK_ZERO_MICROS, shardCount);
        long ahead = counter - now - ticksIn(WAIT_MICROS_MAX, shardCount);
        long day = ticksIn(TimeUnit.DAYS.toMicros(1), shardCount);
        return ahead <= 0 ? now : now + (ahead + day - 1) / day * day;
    }

    /** The id that a shard's counter stands for. It is below 2^53, so JavaScript holds it exactly. */
    public static long allocated(int shard, long tick, int shardCount) {
        long id = ALLOCATED_FIRST + Math.floorMod(shard - ALLOCATED_FIRST, shardCount) + tick * shardCount;
        if (id >= ALLOCATED_END) {
            throw TaoException.unavailable("shard " + shard + " has run out of ids; check the database's clock");
        }
        return id;
    }

    private static long ticksIn(long micros, int shardCount) {
        return micros / (long) Math.ceil(LIFETIME_MICROS * shardCount / (ALLOCATED_END - ALLOCATED_FIRST));
    }

    private static TaoException notAnId(String name, String text) {
        return TaoException.invalid(name + " must be a whole number from 0 to 2^63-1, not " + TaoException.quote(text));
    }
}
