package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What one commit did to one shard, in order of stamp. A takeover is an entry with a new epoch and no changes. */
public record LogEntry(int shard, Position previous, Position position, List<Change> changes) implements Push {
    private static final int OVERHEAD_BYTES = 40;

    /** Returns the rows that the commit wrote or deleted, in order. */
    public List<Change.OfRow> rowChanges() {
        List<Change.OfRow> rows = new ArrayList<>(changes.size());
        changes.forEach(change -> change.accept(rows::add, recount -> {}));
        return rows;
    }

    /** Returns about how many bytes the entry takes when encoded. */
    public int bytes() {
        return OVERHEAD_BYTES + changes.stream().mapToInt(Change::bytes).sum();
    }

    @Override
    public void accept(Consumer<LogEntry> onEntry, Consumer<CacheDropped> onDropped) {
        onEntry.accept(this);
    }

    @Override
    public void writePush(ByteWriter out) {
        write(out.u8(LOG_ENTRY));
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
