package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/** What one commit did to one shard, in order of stamp. A takeover is an entry with a new epoch and no changes. */
public record LogEntry(int shard, Position previous, Position position, List<Change> changes) {
    private static final int OVERHEAD_BYTES = 40;

    /** About how much it takes, encoded. */
    public int bytes() {
        return OVERHEAD_BYTES + changes.stream().mapToInt(Change::bytes).sum();
    }

    public void write(ByteWriter out) {
        previous.write(out.varint(shard));
        position.write(out);
        out.list(changes, Change::write);
    }

    public static LogEntry read(ByteReader in) {
        return new LogEntry(in.small(), Position.read(in), Position.read(in), in.list(Change::read));
    }
}
