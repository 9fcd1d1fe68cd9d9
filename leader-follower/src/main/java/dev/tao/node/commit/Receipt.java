package dev.tao.node.commit;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/**
 * What is stored under a write's request id: its result, and what a retry needs to finish the write.
 *
 * @param formerEntries the list entries that it removed or reordered
 * @param resolutions one for each shard of a transaction across shards
 */
record Receipt(WriteResult result, List<Key> formerEntries, List<Resolution> resolutions) {
    static Receipt read(Blob stored) {
        var in = new ByteReader(stored);
        WriteResult result = WriteResult.read(in);
        return in.hasMore()
                ? new Receipt(result, in.list(Key::read), in.list(Resolution::read))
                : new Receipt(result, List.of(), List.of());
    }

    void write(ByteWriter out) {
        result.write(out);
        if (!formerEntries.isEmpty() || !resolutions.isEmpty()) {
            out.list(formerEntries, Key::write).list(resolutions, Resolution::write);
        }
    }

    Receipt with(WriteResult other) {
        return new Receipt(other, formerEntries, resolutions);
    }
}
