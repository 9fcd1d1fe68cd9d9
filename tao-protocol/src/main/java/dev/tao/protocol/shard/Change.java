package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What one write did to one row: a versioned invalidation with enough in it to move a cached copy forward.
 *
 * @param row the new state; null when a repair recounted the list {@code key}, which caches must then forget
 * @param oldTime the time of the live row that was replaced, if there was one
 * @param count for an edge or a list, the list's length afterwards
 */
public record Change(long stamp, Key key, @Nullable Row row, OptionalLong oldTime, long count) {
    private static final int OVERHEAD_BYTES = 64;

    /** About how much it takes, encoded. */
    public int bytes() {
        return OVERHEAD_BYTES + (row == null ? 0 : row.data().size());
    }

    public void write(ByteWriter out) {
        key.write(out.varint(stamp));
        out.u8((row == null ? 0 : 1) | (oldTime.isPresent() ? 2 : 0));
        if (row != null) {
            row.write(out);
        }
        oldTime.ifPresent(out::signed);
        out.varint(count);
    }

    public static Change read(ByteReader in) {
        long stamp = in.natural();
        Key key = Key.read(in);
        int flags = in.u8();
        Row row = (flags & 1) == 0 ? null : Row.read(in);
        OptionalLong oldTime = (flags & 2) == 0 ? OptionalLong.empty() : OptionalLong.of(in.signed());
        return new Change(stamp, key, row, oldTime, in.natural());
    }
}
