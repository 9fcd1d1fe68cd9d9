package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * How recent a read's answer must be.
 *
 * @param minStamp the least stamp to answer at
 * @param latest whether it must have every write that was acknowledged before the read began, which no cache knows by itself
 * @param staleMsMax how far behind the cache may be; if the caller names no limit, the node adds its own
 */
public record FreshnessBound(long minStamp, boolean latest, OptionalLong staleMsMax) {
    /** The greatest limit on staleness: a century, which still fits in nanoseconds. */
    public static final long UNLIMITED_MS = TimeUnit.DAYS.toMillis(36_500);

    public static final FreshnessBound NONE = new FreshnessBound(0, false, OptionalLong.empty());
    public static final FreshnessBound LATEST = new FreshnessBound(0, true, OptionalLong.empty());

    private static final int HAS_STAMP = 1;
    private static final int IS_LATEST = 2;
    private static final int HAS_STALENESS = 4;

    public static FreshnessBound atLeast(long stamp) {
        return stamp == 0 ? NONE : new FreshnessBound(stamp, false, OptionalLong.empty());
    }

    /** Returns this bound with a limit on staleness, or with its own if that is lower. */
    public FreshnessBound noStalerThan(long ms) {
        return new FreshnessBound(minStamp, latest, OptionalLong.of(Math.min(ms, staleMsMax.orElse(UNLIMITED_MS))));
    }

    public boolean allows(long ageNanos) {
        return ageNanos <= staleMsMax.orElse(UNLIMITED_MS) * 1_000_000;
    }

    ByteWriter write(ByteWriter out) {
        out.u8((minStamp == 0 ? 0 : HAS_STAMP) | (latest ? IS_LATEST : 0) | (staleMsMax.isEmpty() ? 0 : HAS_STALENESS));
        if (minStamp != 0) {
            out.varint(minStamp);
        }
        return staleMsMax.isEmpty() ? out : out.varint(staleMsMax.getAsLong());
    }

    static FreshnessBound read(ByteReader in) {
        int flags = in.u8();
        if (flags == 0) {
            return NONE;
        }
        if (flags > (HAS_STAMP | IS_LATEST | HAS_STALENESS)) {
            throw new MalformedException("no freshness has the flags " + flags);
        }
        return new FreshnessBound(
                (flags & HAS_STAMP) == 0 ? 0 : in.natural(),
                (flags & IS_LATEST) != 0,
                (flags & HAS_STALENESS) == 0
                        ? OptionalLong.empty()
                        : OptionalLong.of(Math.min(UNLIMITED_MS, in.natural())));
    }
}
