package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Duration;
import java.util.List;

/**
 * The next entries of a shard's log, read in one snapshot with the shard's position.
 *
 * @param head the shard's position; the entries stop short of it when the page is full
 */
public record LogPage(Position head, List<LogEntry> entries) {
    public static final int ENTRIES_MAX = 1000;
    public static final Duration KEPT_FOR = Duration.ofHours(24);

    /** False when the log was trimmed past {@code from}, or belongs to another history. */
    public boolean continues(Position from) {
        return from.equals(start());
    }

    /** Whether the database has lost the commit at {@code from}, as opposed to having trimmed it from the log. */
    public boolean hasLost(Position from) {
        return !continues(from) && start().stamp() <= from.stamp();
    }

    private Position start() {
        return entries.isEmpty() ? head : entries.get(0).previous();
    }

    public void write(ByteWriter out) {
        head.write(out);
        out.list(entries, LogEntry::write);
    }

    public static LogPage read(ByteReader in) {
        return new LogPage(Position.read(in), in.list(LogEntry::read));
    }
}
