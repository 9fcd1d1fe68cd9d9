package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Proof of some writes: a read that carries it sees them, on any follower. It names the latest stamp written on each
 * shard. Immutable; {@link #toString} and {@link #parse} carry it through a cookie or a header.
 */
public final class Ticket {
    /** The ticket for no writes. */
    public static final Ticket NONE = new Ticket(Map.of(), 0);
    /** The most characters in a ticket's text. */
    public static final int LENGTH_MAX = 4000;
    /** Writes this old are left out of a new ticket, as no cache that still answers is so far behind. */
    static final long LIFE_MICROS = TimeUnit.MINUTES.toMicros(10);

    private static final int FORMAT = 1;
    /** No ticket of this many shards or fewer can pass the length. */
    private static final int SURELY_SHORT_SHARDS = 256;

    private final Map<Integer, Long> stamps;
    /** Not 0 if there were too many shards to name: any of them may have been written, up to this stamp. */
    private final long anyShard;

    private Ticket(Map<Integer, Long> stamps, long anyShard) {
        this.stamps = stamps;
        this.anyShard = anyShard;
    }

    static Ticket of(Map<Integer, Long> stamps, long anyShard) {
        return since(0, stamps, anyShard);
    }

    /**
     * Returns a ticket without the writes that are too old to matter. Stamps may be ahead of the time, so nothing is left
     * out unless the newest agrees with this machine's clock.
     */
    static Ticket recent(Map<Integer, Long> stamps, long anyShard, long nowMicros) {
        long newest = newest(stamps, anyShard);
        boolean agree = Math.abs(newest - nowMicros) <= Limits.CLOCK_SKEW_MICROS;
        return since(agree ? Math.min(newest, nowMicros) - LIFE_MICROS : 0, stamps, anyShard);
    }

    private static Ticket since(long oldest, Map<Integer, Long> stamps, long anyShard) {
        Map<Integer, Long> kept = new TreeMap<>(stamps);
        kept.values().removeIf(stamp -> stamp < oldest || stamp <= anyShard);
        var ticket = new Ticket(kept, anyShard < oldest ? 0 : anyShard);
        return kept.size() > SURELY_SHORT_SHARDS && ticket.toString().length() > LENGTH_MAX
                ? new Ticket(Map.of(), newest(stamps, anyShard))
                : ticket;
    }

    /**
     * Returns a ticket for whatever is written at about one time, on any shard. Reads that carry it are {@code latest}
     * for ten minutes.
     *
     * @param now the time
     * @return the ticket
     */
    public static Ticket everythingAt(Instant now) {
        return new Ticket(Map.of(), now.toEpochMilli() * 1000);
    }

    /**
     * Reads one ticket, or several joined with commas.
     *
     * @param text what {@link #toString} or a {@code Tao-Ticket} header gave
     * @return the ticket; {@link #NONE} for empty text
     */
    public static Ticket parse(String text) {
        Map<Integer, Long> stamps = new HashMap<>();
        long anyShard = 0;
        for (String part : text.split(",", -1)) {
            try {
                anyShard = Math.max(
                        anyShard,
                        part.isBlank()
                                ? 0
                                : read(new ByteReader(Base64.getUrlDecoder().decode(part.strip())), stamps));
            } catch (IllegalArgumentException | MalformedException e) {
                throw TaoException.invalid(
                        TaoException.quote(part) + " is not a ticket; send back what a write answered with, unchanged");
            }
        }
        return of(stamps, anyShard);
    }

    /**
     * Combines two tickets.
     *
     * @param other the other ticket
     * @return a ticket for the writes of both
     */
    public Ticket and(Ticket other) {
        if (other.isEmpty() || isEmpty()) {
            return isEmpty() ? other : this;
        }
        return of(stampsWith(other), Math.max(anyShard, other.anyShard));
    }

    /** Returns this ticket with a write that has just been made, and without those that no longer matter. */
    Ticket after(Ticket write, long nowMicros) {
        return isEmpty() ? write : recent(stampsWith(write), anyShard, nowMicros);
    }

    /**
     * Returns the stamp up to which this covers a shard's writes.
     *
     * @param shard the shard's number
     * @return 0 if it covers none there
     */
    public long stampOn(int shard) {
        return Math.max(anyShard, stamps.getOrDefault(shard, 0L));
    }

    /** {@return whether it covers no write} */
    public boolean isEmpty() {
        return stamps.isEmpty() && anyShard == 0;
    }

    /** Returns URL-safe text of at most {@link #LENGTH_MAX} characters. */
    @Override
    public String toString() {
        if (isEmpty()) {
            return "";
        }
        long newest = newest();
        var out = new ByteWriter()
                .u8(FORMAT)
                .varint(newest)
                .varint(anyShard)
                .list(
                        stamps.entrySet(),
                        (write, to) -> to.varint(write.getKey()).varint(newest - write.getValue()));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(out.toArray());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Ticket ticket && stamps.equals(ticket.stamps) && anyShard == ticket.anyShard;
    }

    @Override
    public int hashCode() {
        return stamps.hashCode() + Long.hashCode(anyShard);
    }

    Map<Integer, Long> stamps() {
        return stamps;
    }

    long anyShard() {
        return anyShard;
    }

    long newest() {
        return newest(stamps, anyShard);
    }

    private Map<Integer, Long> stampsWith(Ticket other) {
        Map<Integer, Long> merged = new HashMap<>(stamps);
        other.stamps.forEach((shard, stamp) -> merged.merge(shard, stamp, Math::max));
        return merged;
    }

    private static long newest(Map<Integer, Long> stamps, long anyShard) {
        long newest = anyShard;
        for (long stamp : stamps.values()) {
            newest = Math.max(newest, stamp);
        }
        return newest;
    }

    /** Adds the named shards to {@code stamps}, and returns the stamp for any shard. */
    private static long read(ByteReader in, Map<Integer, Long> stamps) {
        boolean known = in.u8() == FORMAT;
        long newest = in.natural();
        long anyShard = in.natural();
        for (int left = in.small(); left > 0; left--) {
            int shard = in.small();
            long stamp = newest - in.natural();
            known &= shard < Limits.SHARDS && stamp > 0;
            stamps.merge(shard, stamp, Math::max);
        }
        if (!known || in.hasMore()) {
            throw new MalformedException("not a ticket");
        }
        return anyShard;
    }
}
