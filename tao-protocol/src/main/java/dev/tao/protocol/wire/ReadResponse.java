package dev.tao.protocol.wire;

import dev.tao.protocol.read.Answer;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * An answer, and the stamp at which it was its shard's exact state.
 *
 * @param staleMs how long before the read the cache was last known to be current; 0 for up to {@link #FRESH_MS}
 */
public record ReadResponse(long stamp, long staleMs, Answer answer) {
    public static final long FRESH_MS = 1000;

    /** Returns an age as replies report it. */
    public static long staleMs(long ageNanos) {
        return ageNanos > FRESH_MS * 1_000_000 ? (ageNanos + 999_999) / 1_000_000 : 0;
    }

    public void write(ByteWriter out) {
        answer.write(out.i64(stamp).varint(staleMs));
    }

    public static ReadResponse read(ByteReader in) {
        return new ReadResponse(in.i64(), in.natural(), Answer.read(in));
    }
}
