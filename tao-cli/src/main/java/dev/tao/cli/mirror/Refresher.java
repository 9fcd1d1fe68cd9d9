package dev.tao.cli.mirror;

import dev.tao.cli.bulk.Batches;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.AssocType;
import dev.tao.schema.ObjectType;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes rows in tao equal to what their tables hold now, and follows InnoDB's cascades from those that are gone. An object is
 * deleted only after its children, since they are found through it, and a crash must not lose the way to them.
 */
final class Refresher {
    /** InnoDB cascades no deeper. A longer chain of missing rows was deleted by several statements. */
    static final int DEPTH_MAX = 16;

    private static final int LOOKUPS_AT_ONCE = 64;
    private static final int PAGE_ROWS = 256;

    private final SourceView source;
    private final Destination destination;
    private final MirrorWriter writer;
    private final RunState state;
    private final Changes changes;

    /** The objects that wait for their children to be dealt with. Rows can refer to each other in a cycle. */
    private final Set<Key> beingDeleted = new HashSet<>();

    Refresher(SourceView source, Destination destination, MirrorWriter writer, RunState state, Changes changes) {
        this.source = source;
        this.destination = destination;
        this.writer = writer;
        this.state = state;
        this.changes = changes;
    }

    /** Returns once all is stored. */
    void apply() {
        destination.lookUp(
                changes.reinserted.stream().filter(key -> key.id() >= 0).toList(), (key, stored) -> {
                    MirroredTable table = source.model().of(key.type());
                    if (stored != null && table != null) {
                        changes.addDeleted(table.name(), key.id());
                        changes.hasReusedId = true;
                    }
                });
        changes.rows.forEach((type, keys) ->
                Optional.ofNullable(source.model().of(type)).ifPresent(table -> refresh(table, keys, 0)));
        // What is left was deleted from a table that is no object's, or has been inserted again.
        changes.deleted.forEach((table, ids) -> cascade(table, List.copyOf(ids), 0));
        writer.drain();
    }

    private void refresh(MirroredTable table, Collection<Key> keys, int depth) {
        Set<Key> gone = new LinkedHashSet<>(keys);
        gone.removeAll(beingDeleted);
        for (List<Key> part : Batches.of(gone, TableReader.KEYS_MAX)) {
            source.readerOf(table).read(part, (key, row) -> {
                gone.remove(key);
                writer.put(key, row);
            });
        }
        gone.removeIf(key -> key.id() < 0 || (key instanceof EdgeKey edge && edge.id2() < 0));
        if (table.type() instanceof ObjectType && source.cascades().followDeletesOf(table.name())) {
            List<Long> ids = gone.stream().map(Key::id).toList();
            beingDeleted.addAll(gone);
            cascade(table.name(), ids, depth);
            beingDeleted.removeAll(gone);
            Optional.ofNullable(changes.deleted.get(table.name())).ifPresent(logged -> ids.forEach(logged::remove));
        }
        gone.forEach(key -> writer.put(key, Row.ABSENT));
    }

    private void cascade(Name parent, List<Long> ids, int depth) {
        if (ids.isEmpty()) {
            return;
        }
        writer.drain();
        requestCopies(parent, depth == DEPTH_MAX);
        if (depth == DEPTH_MAX) {
            return;
        }

        List<Cascades.Lookup> lookups = source.cascades().lookupsOf(parent);
        for (Cascades.Lookup lookup : lookups) {
            if (lookup.list() == null) {
                refresh(
                        lookup.child(),
                        ids.stream().map(id -> lookup.child().keyOf(id, 0)).toList(),
                        depth + 1);
            }
        }
        List<Integer> lists = lookups.stream()
                .flatMap(lookup -> Stream.ofNullable(lookup.list()))
                .map(AssocType::number)
                .distinct()
                .toList();
        var scan = new StoredScan(
                destination,
                LOOKUPS_AT_ONCE,
                (lists.isEmpty() ? List.<Long>of() : ids)
                        .stream()
                                .map(id -> new ClientCall.ScanStored(
                                        destination.cluster().shardOf(id),
                                        ScanFilter.edgesFrom(id, lists, PAGE_ROWS),
                                        ScanCursor.START)));
        while (scan.hasNext()) {
            List<Key> entries = scan.next();
            for (Cascades.Lookup lookup : lookups) {
                AssocType list = lookup.list();
                refresh(
                        lookup.child(),
                        entries.stream()
                                .filter(entry -> list != null && entry.type() == list.number())
                                .map(entry -> lookup.childOf((EdgeKey) entry))
                                .toList(),
                        depth + 1);
            }
        }
        writer.drain();
    }

    /** Asks for the tables whose rows no lookup will find. That is stored at once, since the deleted rows that led here will be gone after a crash. */
    private void requestCopies(Name parent, boolean isTooDeep) {
        Cascades cascades = source.cascades();
        boolean isNew = false;
        for (MirroredTable table : isTooDeep
                ? cascades.dependentsOf(parent)
                : cascades.copiedOnDelete().getOrDefault(parent, Set.of())) {
            isNew |= state.copyAgain(
                    table.type(),
                    TableCopy.Cause.CASCADE,
                    isTooDeep
                            ? "a long chain of rows was deleted"
                            : "a row of " + parent + " was deleted, and no list leads to its children");
        }
        for (Cascades.Lookup lookup : cascades.lookupsOf(parent)) {
            TableCopy copy = state.copies().of(lookup.child().type().number());
            if (copy != null && copy.mayLackRows()) {
                // The copy mends the children themselves, but not what InnoDB did beyond those that tao lacks.
                for (MirroredTable table : cascades.dependentsOf(lookup.child().name())) {
                    isNew |= copy.behindSince == null
                            ? state.compareAgain(table.type(), TableCopy.Cause.CASCADE)
                            : state.copyAgain(
                                    table.type(),
                                    TableCopy.Cause.CASCADE,
                                    "a row of " + parent + " was deleted while its children were being copied");
                }
            }
        }
        if (isNew) {
            state.store(source.model());
        }
    }
}
