package dev.tao.protocol.mirror;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * A point in time as a mirror saw it.
 *
 * @param nanos a reading of the monotonic clock of that generation's mirror, counted from when it took charge
 * @param stamp one that the cluster had given out by then, for a reader that cannot relate that clock to its own
 */
public record Moment(long generation, long nanos, long stamp) {
    /** Stands for a type that has never been copied whole. */
    public static final Moment NEVER = new Moment(0, 0, 0);

    public void write(ByteWriter out) {
        out.varint(generation).varint(nanos).varint(stamp);
    }

    public static Moment read(ByteReader in) {
        return new Moment(in.natural(), in.natural(), in.natural());
    }
}
