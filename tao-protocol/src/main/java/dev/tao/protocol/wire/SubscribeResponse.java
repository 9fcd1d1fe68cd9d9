package dev.tao.protocol.wire;

import dev.tao.protocol.shard.LogPage;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * A page of a shard's log for a cache.
 *
 * @param ageNanos how long before it was asked for its head is known to have been current; 0 unless it is from a replica
 */
public record SubscribeResponse(LogPage log, long ageNanos) {
    void write(ByteWriter out) {
        log.write(out.varint(ageNanos));
    }

    static SubscribeResponse read(ByteReader in) {
        long ageNanos = in.natural();
        return new SubscribeResponse(LogPage.read(in), ageNanos);
    }
}
