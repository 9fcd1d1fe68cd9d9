package dev.tao.node.derive;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import org.jspecify.annotations.Nullable;

/**
 * What one write did to one row.
 *
 * @param old the live row that it replaced, perhaps without its fields; null if there was none
 * @param row the new row or tombstone
 */
public record RowChange(Key key, @Nullable Row old, Row row) {
    /** Returns the change from which a stored row's derived rows can be made again. */
    public static RowChange restating(Key key, Row row) {
        return new RowChange(key, null, row);
    }
}
