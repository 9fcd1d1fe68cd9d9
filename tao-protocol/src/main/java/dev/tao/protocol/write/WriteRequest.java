package dev.tao.protocol.write;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * A write on its way to its shard's leader.
 *
 * @param requestId null only for a write that is safe to repeat
 * @param firstAttempt whether the request id has never been sent before, which spares the leader looking it up
 * @param after a stamp that the write's own must pass
 */
public record WriteRequest(@Nullable RequestId requestId, boolean firstAttempt, long after, Write change) {
    public WriteRequest(@Nullable RequestId requestId, Write change) {
        this(requestId, false, 0, change);
    }

    /** Returns the request as it must be sent on a later attempt. */
    public WriteRequest again() {
        return new WriteRequest(requestId, false, after, change);
    }

    public void write(ByteWriter out) {
        out.bool(requestId != null);
        if (requestId != null) {
            requestId.write(out);
        }
        change.write(out.bool(firstAttempt).varint(after));
    }

    public static WriteRequest read(ByteReader in) {
        return new WriteRequest(in.bool() ? RequestId.read(in) : null, in.bool(), in.natural(), Write.read(in));
    }
}
