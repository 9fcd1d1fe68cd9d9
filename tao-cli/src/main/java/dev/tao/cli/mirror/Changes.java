package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.shard.Key;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What the binary log says has changed, and the mirror has yet to read. A row that changes many times is here once. */
final class Changes {
    /** By their types' numbers. */
    final Map<Integer, Set<Key>> rows = new TreeMap<>();

    /** By table, the ids of deleted rows whose children InnoDB may have changed. */
    final Map<Name, Set<Long>> deleted = new HashMap<>();

    /** Inserted objects that may stand in place of one which a cascade deleted, with its children. */
    final Set<Key> reinserted = new HashSet<>();

    /** The types that must be copied again, for any cause, each with the first reason. */
    final Map<Integer, String> copies = new TreeMap<>();

    /** Whether one of the reinserted objects has turned out to be stored already. */
    boolean hasReusedId;

    private int size;

    void addRow(Key key) {
        size += rows.computeIfAbsent(key.type(), first -> new LinkedHashSet<>()).add(key) ? 1 : 0;
    }

    void addDeleted(Name table, long id) {
        size += deleted.computeIfAbsent(table, first -> new LinkedHashSet<>()).add(id) ? 1 : 0;
    }

    void addCopies(Collection<MirroredTable> tables, String reason) {
        tables.forEach(table -> copies.putIfAbsent(table.type().number(), reason));
    }

    void addAll(Changes other) {
        other.rows.values().forEach(keys -> keys.forEach(this::addRow));
        other.deleted.forEach((table, ids) -> ids.forEach(id -> addDeleted(table, id)));
        reinserted.addAll(other.reinserted);
        other.copies.forEach(copies::putIfAbsent);
    }

    /** Returns the number of rows. */
    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0 && copies.isEmpty();
    }
}
