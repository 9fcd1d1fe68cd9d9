package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * A point in one shard's history.
 *
 * @param epoch drawn at random at each takeover, so that two histories never share a position
 * @param stamp the shard's hybrid logical clock, in microseconds
 */
public record Position(long epoch, long stamp) {
    /** The position of a shard that has never had a leader. */
    public static final Position START = new Position(0, 0);

    public void write(ByteWriter out) {
        out.i64(epoch).i64(stamp);
    }

    public static Position read(ByteReader in) {
        return new Position(in.i64(), in.i64());
    }
}
