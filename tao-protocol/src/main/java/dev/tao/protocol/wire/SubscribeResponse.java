package dev.tao.protocol.wire;

import dev.tao.protocol.shard.LogPage;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;

/**
 * A page of a shard's log for a subscribing cache.
 *
 * @param ageNanos how long before the call the page's head was known to be current; 0 unless it is from a replica
 */
public record SubscribeResponse(LogPage log, long ageNanos) {
    private static final int AGE = 1;

    void write(ByteWriter out) {
        log.write(out);
        new TaggedWriter(out).required().varint(AGE, ageNanos).end();
    }

    static SubscribeResponse read(ByteReader in) {
        return new SubscribeResponse(
                LogPage.read(in), Frames.readFields(in, AGE).natural(AGE));
    }
}
