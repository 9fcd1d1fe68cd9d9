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
 * Carries a shard's rows from one database to another, a step at a time and with no long snapshot. A step brings the copy to
 * the source's position by the log, and then makes one more range of rows equal to the source's at that very position. So
 * the same step copies and verifies.
 *
 * <p>Each change names the shard's row as it was last seen, and fails as {@code unavailable} if it is no longer so.
 */
public interface ShardCopier {
    /** What a pass goes over. */
    enum Part {
        /** Objects, edges, counts, tombstones, request ids and the log. */
        ROWS,
        /** The log does not tell what becomes of it, so it is right only once the source is sealed. */
        OUTBOX
    }

    /** What one snapshot of the source gave. Only a store of the same kind can unpack it. */
    interface Chunk {
        ShardRow source();

        LogPage log();

        /** How many rows and changes it carries. */
        int rows();

        /** Where the pass goes on, or null at its end. It stays where it was until the log has caught up. */
        @Nullable
        Blob next();
    }

    /** Reads the log past a stamp, with the request ids issued there, and if that reaches the head, the rows past a cursor. */
    CompletableFuture<Chunk> readChunk(int shard, long afterStamp, Part part, Blob cursor);

    /** Stores a load that goes on from the copy's position. {@code next} is told how many rows of the graph differed. */
    CompletableFuture<ShardRow> writeChunk(ShardRow copy, Chunk chunk, IntFunction<MoveState> next);

    /** Takes one step in deleting the rows of a copy that is being cleared. After the last it is gone. */
    CompletableFuture<ShardRow> clear(ShardRow copy);

    /** Rewrites a shard's row, with a log entry if a copy begins to serve. A serving one may have been written meanwhile. */
    CompletableFuture<ShardRow> change(ShardRow seen, UnaryOperator<ShardRow> edit);

    static void requireUnchanged(ShardRow seen, ShardRow locked) {
        if (!seen.moveState().equals(locked.moveState())
                || !(locked.moveState().serves() || seen.position().equals(locked.position()))) {
            throw TaoException.unavailable("the copy of shard " + seen.shard() + " has changed meanwhile");
        }
    }

    /** The entry that {@link #change} adds to the log. For a shard that starts again empty, it follows from nothing. */
    static Optional<LogEntry> entryFor(ShardRow before, ShardRow after) {
        return after.moveState().serves() && !after.position().equals(before.position())
                ? Optional.of(new LogEntry(
                        after.shard(),
                        before.moveState().isWhole() ? before.position() : Position.START,
                        after.position(),
                        List.of()))
                : Optional.empty();
    }

    /** Makes the writes that take a copy's rows and counts along some entries, just as their commits did. */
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
