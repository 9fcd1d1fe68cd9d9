package dev.tao.protocol.read;

import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a scan of a shard, in key order and up to about {@link Limits#PAGE_BYTES}.
 *
 * @param position the shard's position when the page was read
 * @param next where to resume, or null at the end; a page with no rows can have one
 */
public record ScanPage(
        Position position, List<KeyedRow> rows, @Nullable ScanCursor next) {
    public void write(ByteWriter out) {
        position.write(out);
        out.list(rows, KeyedRow::write).bool(next != null);
        if (next != null) {
            next.write(out);
        }
    }

    public static ScanPage read(ByteReader in) {
        return new ScanPage(Position.read(in), in.list(KeyedRow::read), in.bool() ? ScanCursor.read(in) : null);
    }
}
