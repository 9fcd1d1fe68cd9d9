package dev.tao.node.inspect;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Inspector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes erased fields out of log entries and receipts on their way to a client. The stored ones stay whole, since caches
 * and moves replay the log.
 *
 * <p>A row is erased if a marker at least as new covers it or one of its ends, and it has since been replaced or deleted.
 * The second part means that the feed never leaves out a row's last change, so a consumer converges even if the job
 * spares the row.
 */
public record Redactor(Databases databases) {
    /**
     * Returns the page with its erased changes redacted, which clients skip. They are not removed, because a
     * cursor may stand on one. It throws {@code unknown_type} if the page is of a newer schema.
     */
    public CompletableFuture<LogPage> of(LogPage page) {
        List<KeyedRow> puts = new ArrayList<>();
        for (LogEntry entry : page.entries()) {
            for (Change.OfRow change : entry.rowChanges()) {
                if (!change.row().deleted()) {
                    puts.add(new KeyedRow(change.key(), change.row()));
                }
            }
        }
        return erasedAmong(puts)
                .thenApply(erased -> erased.isEmpty()
                        ? page
                        : new LogPage(
                                page.head(),
                                page.entries().stream()
                                        .map(entry -> without(erased, entry))
                                        .toList()));
    }

    /** A retried write's result, with no fields in those of the given rows that are erased. */
    public CompletableFuture<WriteResult> of(WriteResult result, List<KeyedRow> rows) {
        return erasedAmong(rows)
                .thenApply(erased ->
                        result.map(step -> isIn(erased, step.key(), step.row()) ? step.withData(Blob.EMPTY) : step));
    }

    /** Gives them without their fields. */
    private CompletableFuture<Set<KeyedRow>> erasedAmong(List<KeyedRow> rows) {
        Map<Key, List<Key>> markerKeys = new LinkedHashMap<>();
        for (KeyedRow half : rows) {
            if (Schema.isDeclared(half.key().type())) {
                markerKeys.computeIfAbsent(
                        half.key(),
                        key -> ErasureRows.markersOver(databases.cluster().current(), key));
            }
        }
        List<Key> wanted =
                markerKeys.values().stream().flatMap(List::stream).distinct().toList();
        return UncachedReads.fromEach(databases, wanted, Inspector::markers)
                .thenCompose(markers -> changedAmong(rows.stream()
                        .filter(half -> markerKeys.getOrDefault(half.key(), List.of()).stream()
                                .anyMatch(key -> covers(markers.get(key), half.row())))
                        .map(half -> bare(half.key(), half.row()))
                        .toList()));
    }

    private CompletableFuture<Set<KeyedRow>> changedAmong(List<KeyedRow> rows) {
        return UncachedReads.fromEach(
                        databases, rows.stream().map(KeyedRow::key).distinct().toList(), Inspector::rowsWithoutFields)
                .thenApply(present -> rows.stream()
                        .filter(half -> !half.row().equals(present.get(half.key())))
                        .collect(Collectors.toSet()));
    }

    /** An import can be stored after the marker, until its inverse meets that. */
    private static boolean covers(@Nullable Row marker, Row row) {
        return marker != null && (row.imported() || row.version() <= marker.version());
    }

    private static LogEntry without(Set<KeyedRow> erased, LogEntry entry) {
        return new LogEntry(
                entry.shard(),
                entry.previous(),
                entry.position(),
                entry.changes().stream()
                        .map(change -> change instanceof Change.OfRow put && isIn(erased, put.key(), put.row())
                                ? new Change.Redacted(put.stamp(), put.key())
                                : change)
                        .toList());
    }

    private static boolean isIn(Set<KeyedRow> erased, Key key, @Nullable Row row) {
        return row != null && erased.contains(bare(key, row));
    }

    private static KeyedRow bare(Key key, Row row) {
        return new KeyedRow(key, row.withData(Blob.EMPTY));
    }
}
