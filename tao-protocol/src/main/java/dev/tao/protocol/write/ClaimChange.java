package dev.tao.protocol.write;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** An object takes a unique value, or gives one up. */
public record ClaimChange(EdgeKey claim, long owner, boolean takes) {
    public void write(ByteWriter out) {
        claim.write(out);
        out.varint(owner).bool(takes);
    }

    public static ClaimChange read(ByteReader in) {
        return new ClaimChange(EdgeKey.read(in), in.natural(), in.bool());
    }
}
