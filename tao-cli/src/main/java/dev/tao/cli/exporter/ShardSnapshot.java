package dev.tao.cli.exporter;

import dev.tao.cli.bulk.RowStream;
import dev.tao.cli.bulk.TempRowTable;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.commons.io.function.IOConsumer;

/**
 * A snapshot of one shard's rows of one type, taken with no long transaction. Each page is read at whatever position
 * the shard has reached, and the log's changes from the first page's position to the last's are applied on top. A row
 * that none of those changes touch was the same throughout.
 */
record ShardSnapshot(int shard, Type type, Function<ScanCursor, ScanPage> pageAfter, LongFunction<LogPage> logAfter) {
    private static final int ATTEMPTS_MAX = 3;

    /** Passes the live rows to {@code out} in order of key, and returns how many there were. */
    long copyTo(IOConsumer<KeyedRow> out) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
            try (var rows = new TempRowTable(key -> shard)) {
                if (addChanges(addPages(rows), rows)) {
                    return emitLatest(rows.sorted(), out);
                }
            }
        }
        throw TaoException.unavailable("shard " + shard + "'s log broke off " + ATTEMPTS_MAX
                + " times while it was read, as after a restore; export again once its database is steady");
    }

    /** Returns the positions that the pages were read at, without repeats. */
    private Deque<Position> addPages(TempRowTable rows) {
        Deque<Position> positions = new ArrayDeque<>();
        for (ScanCursor after = ScanCursor.START; after != null; ) {
            ScanPage page = pageAfter.apply(after);
            page.rows().forEach(rows::add);
            if (!page.position().equals(positions.peekLast())) {
                positions.add(page.position());
            }
            after = page.next();
        }
        return positions;
    }

    /**
     * Returns false unless the log passes through every one of the positions, which proves that no history was lost
     * between them.
     */
    private boolean addChanges(Deque<Position> positions, TempRowTable rows) {
        Position at = positions.remove();
        while (!positions.isEmpty()) {
            List<LogEntry> entries = logAfter.apply(at.stamp()).entries();
            if (entries.isEmpty()) {
                return false;
            }
            for (LogEntry entry : entries) {
                if (!entry.previous().equals(at)
                        || entry.position().stamp() > positions.element().stamp()) {
                    return false;
                }
                for (Change.OfRow change : entry.rowChanges()) {
                    if (change.key().type() == type.number()) {
                        rows.add(new KeyedRow(change.key(), change.row()));
                    }
                }
                at = entry.position();
                if (at.equals(positions.element())) {
                    positions.remove();
                    if (positions.isEmpty()) {
                        break;
                    }
                }
            }
        }
        return true;
    }

    private static long emitLatest(RowStream rows, IOConsumer<KeyedRow> out) throws IOException {
        long count = 0;
        while (rows.hasNext()) {
            KeyedRow row = rows.next();
            if (!rows.isAt(row.key()) && !row.row().deleted()) {
                out.accept(row);
                count++;
            }
        }
        return count;
    }
}
