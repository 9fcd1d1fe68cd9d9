package dev.tao.protocol.write;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * A write on its way to its shard's leader.
 *
 * @param requestId null only for a write that is safe to repeat
 * @param firstAttempt whether no earlier attempt can have applied, which spares the leader looking the request id up
 * @param seenStamp a recent stamp of any shard, or 0. It must be the same in every attempt, because it tells a retry
 *     where in the log the first attempt's result is.
 * @param after a stamp that the write's own must pass
 */
public record WriteRequest(
        @Nullable RequestId requestId, boolean firstAttempt, long seenStamp, long after, Write change) {
    public WriteRequest(@Nullable RequestId requestId, Write change) {
        this(requestId, false, 0, 0, change);
    }

    /** Returns the request as it must be sent once an attempt may have applied. */
    public WriteRequest again() {
        return new WriteRequest(requestId, false, seenStamp, after, change);
    }

    public WriteRequest after(long stamp) {
        return new WriteRequest(requestId, firstAttempt, seenStamp, stamp, change);
    }

    public void write(ByteWriter out) {
        out.bool(requestId != null);
        if (requestId != null) {
            requestId.write(out);
        }
        change.write(out.bool(firstAttempt).varint(seenStamp).varint(after));
    }

    public static WriteRequest read(ByteReader in) {
        return new WriteRequest(
                in.bool() ? RequestId.read(in) : null, in.bool(), in.natural(), in.natural(), Write.read(in));
    }
}
