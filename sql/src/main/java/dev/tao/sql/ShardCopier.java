package dev.tao.sql;

import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies a shard's rows from one database to another in short steps, with no long snapshot. A step replays the source's
 * log on the copy, and then makes one more range of rows equal to the source's at that same position. So one kind of
 * step both copies and verifies.
 *
 * <p>Each change takes the shard's row as the caller last saw it, and fails as {@code unavailable} if the row has
 * changed.
 */
public interface ShardCopier {
    /** The tables that a pass covers. */
    enum Part {
        /** Objects, edges, counts, tombstones, request ids and the log. */
        ROWS,
        /** The log does not record changes to the outbox, so it is copied only once the source is sealed. */
        OUTBOX
    }

    /** The log entries and rows from one snapshot of the source. Only a store of the same kind can write it. */
    interface Chunk {
        ShardRow source();

        LogPage log();

        /** How many rows it carries beside its log entries. */
        int pageRows();

        /** How many rows and changes it carries. */
        default int rows() {
            return pageRows()
                    + log().entries().stream()
                            .mapToInt(entry -> entry.changes().size())
                            .sum();
        }

        /**
         * Returns the next cursor, or null at the end of the pass. The cursor does not advance until the log has caught
         * up.
         */
        @Nullable
        Blob next();

        /** Returns the row of a copy once it has stored this chunk. */
        default ShardRow advance(ShardRow copy, MoveState state) {
            List<LogEntry> entries = log().entries();
            return source().copyAt(
                            entries.isEmpty()
                                    ? copy.position()
                                    : entries.get(entries.size() - 1).position(),
                            state);
        }
    }

    /**
     * Reads the log past a stamp with its idempotency records and, if that reaches the log's end, the rows past a
     * cursor.
     */
    CompletableFuture<Chunk> readChunk(int shard, long afterStamp, Part part, Blob cursor);

    /** Stores a chunk that follows the copy's position. {@code next} gets the number of rows that differed. */
    CompletableFuture<ShardRow> writeChunk(ShardRow copy, Chunk chunk, IntFunction<MoveState> next);

    /** Deletes the next rows of a copy that is being cleared. After the last, the copy's state is {@code GONE}. */
    CompletableFuture<ShardRow> clear(ShardRow copy);

    /**
     * Rewrites a shard's row, and adds a log entry if the copy begins to serve. A serving copy's position may have
     * advanced since it was seen.
     */
    CompletableFuture<ShardRow> change(ShardRow seen, UnaryOperator<ShardRow> edit);

    static void requireUnchanged(ShardRow seen, ShardRow locked) {
        if (!seen.moveState().equals(locked.moveState())
                || !(locked.moveState().serves() || seen.position().equals(locked.position()))) {
            throw TaoException.unavailable("the copy of shard " + seen.shard() + " has changed meanwhile");
        }
    }

    /**
     * Returns the entry that {@link #change} adds to the log. For a shard that restarts empty, it follows {@link
     * Position#START}.
     */
    static Optional<LogEntry> entryFor(ShardRow before, ShardRow after) {
        return after.moveState().serves() && !after.position().equals(before.position())
                ? Optional.of(new LogEntry(
                        after.shard(),
                        before.moveState().isWhole() ? before.position() : Position.START,
                        after.position(),
                        List.of()))
                : Optional.empty();
    }

    /** Applies log entries to a copy's rows and counts, with the same result as the commits that made them. */
    static void replay(List<LogEntry> entries, BiConsumer<Map<Key, Row>, Map<ListKey, Long>> write) {
        Map<Key, Row> tombstones = new HashMap<>();
        Map<Key, Row> live = new HashMap<>();
        Map<ListKey, Long> counts = new HashMap<>();
        for (LogEntry entry : entries) {
            // A commit stores only the last state of each row, but a tombstone outlives later commits.
            Map<Key, Row> stored = new HashMap<>();
            for (Change change : entry.changes()) {
                change.accept(
                        written -> {
                            stored.put(written.key(), written.row());
                            if (written.key() instanceof EdgeKey edge) {
                                counts.put(edge.list(), written.count());
                            }
                        },
                        recount -> counts.put(recount.list(), recount.count()));
            }
            stored.forEach((key, row) -> {
                live.remove(key);
                (row.deleted() ? tombstones : live).put(key, row);
            });
        }
        write.accept(tombstones, Map.of());
        write.accept(live, counts);
    }
}
