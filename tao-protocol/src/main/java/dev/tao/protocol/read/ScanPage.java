package dev.tao.protocol.read;

import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a walk through a shard, in key order and up to about {@link Limits#PAGE_BYTES}.
 *
 * @param position where the shard stood
 * @param next the key to go on after, or null at the end; there can be one though no row was kept
 */
public record ScanPage(
        Position position, List<KeyedRow> rows, @Nullable Key next) {
    public void write(ByteWriter out) {
        position.write(out);
        out.list(rows, KeyedRow::write).bool(next != null);
        if (next != null) {
            next.write(out);
        }
    }

    public static ScanPage read(ByteReader in) {
        return new ScanPage(Position.read(in), in.list(KeyedRow::read), in.bool() ? Key.read(in) : null);
    }
}
