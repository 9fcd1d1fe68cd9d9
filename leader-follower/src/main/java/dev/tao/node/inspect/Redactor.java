package dev.tao.node.inspect;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Inspector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes erased fields out of log entries and stored results on their way to a client. The stored ones stay whole, since caches
 * and moves replay the log.
 *
 * <p>A row is erased if a marker at least as new covers it or one of its ends, and it has since been replaced or deleted.
 * The second part means that the feed never leaves out a row's last change, so a consumer converges even if the job
 * spares the row.
 */
public record Redactor(ClusterHolder cluster, ClusterReader reader) {
    /**
     * Yields the page with its erased changes redacted, which clients skip. They are not removed, because a
     * cursor may stand on one. It throws {@code unknown_type} if the page is of a newer schema.
     */
    void redact(LogPage stored, Callback<LogPage> done) {
        var page = new LogPage(
                stored.head(),
                stored.entries().stream().map(this::withoutOwnRows).toList());
        List<KeyedRow> puts = new ArrayList<>();
        for (LogEntry entry : page.entries()) {
            for (Change.OfRow change : entry.rowChanges()) {
                if (!change.row().deleted()) {
                    puts.add(new KeyedRow(change.key(), change.row()));
                }
            }
        }
        findErased(
                puts,
                done.mapping(erased -> erased.isEmpty()
                        ? page
                        : new LogPage(
                                page.head(),
                                page.entries().stream()
                                        .map(entry -> without(erased, entry))
                                        .toList())));
    }

    /** Yields a retried write's result, with no fields in those of the given rows that are erased. */
    public void redact(WriteResult result, List<KeyedRow> rows, Callback<WriteResult> done) {
        findErased(
                rows,
                done.mapping(erased ->
                        result.map(step -> isIn(erased, step.key(), step.row()) ? step.withData(Blob.EMPTY) : step)));
    }

    /** Intents hold fields and claims are made from them, so clients get neither these nor the cluster's other records, not even their keys. */
    private LogEntry withoutOwnRows(LogEntry entry) {
        Schema schema = cluster.schema();
        return new LogEntry(
                entry.shard(),
                entry.previous(),
                entry.position(),
                entry.changes().stream()
                        .map(change -> change instanceof Change.OfRow written && isOwn(written, schema)
                                ? new Change.Redacted(
                                        written.stamp(), new ObjectKey(entry.shard(), SystemTypes.INTENTS))
                                : change)
                        .toList());
    }

    private static boolean isOwn(Change.OfRow change, Schema schema) {
        int type = change.key().type();
        // It throws for a type of a newer schema.
        schema.type(type);
        return change.row().isAbsent()
                || SystemTypes.has(type)
                || (Schema.isInDeclaredRange(type) && !schema.declares(type));
    }

    /** Yields the erased rows without their fields. */
    private void findErased(List<KeyedRow> rows, Callback<Set<KeyedRow>> done) {
        Map<Key, List<Key>> markerKeys = new LinkedHashMap<>();
        for (KeyedRow row : rows) {
            if (cluster.schema().declares(row.key().type())) {
                markerKeys.computeIfAbsent(row.key(), key -> ErasureRows.markersOver(cluster.current(), key));
            }
        }
        List<Key> wanted =
                markerKeys.values().stream().flatMap(List::stream).distinct().toList();
        reader.byKey(
                wanted,
                Inspector::markers,
                done.after(markers -> findChanged(
                        rows.stream()
                                .filter(row -> markerKeys.getOrDefault(row.key(), List.of()).stream()
                                        .anyMatch(key -> covers(markers.get(key), row.row())))
                                .map(row -> withoutFields(row.key(), row.row()))
                                .toList(),
                        done)));
    }

    private void findChanged(List<KeyedRow> rows, Callback<Set<KeyedRow>> done) {
        reader.byKey(
                rows.stream().map(KeyedRow::key).distinct().toList(),
                Inspector::rowsWithoutFields,
                done.mapping(present -> rows.stream()
                        .filter(row -> !row.row().equals(present.get(row.key())))
                        .collect(Collectors.toSet())));
    }

    /** An import can be stored after the marker, until its inverse reaches the marker's shard and is deleted. */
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
        return row != null && erased.contains(withoutFields(key, row));
    }

    private static KeyedRow withoutFields(Key key, Row row) {
        return new KeyedRow(key, row.withData(Blob.EMPTY));
    }
}
