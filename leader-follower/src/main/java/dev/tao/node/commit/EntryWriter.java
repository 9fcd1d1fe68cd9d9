package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.node.derive.ListEntries;
import dev.tao.node.derive.ShardState;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.schema.AssocType;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SumIndex;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives the list entries of the objects that a commit changes, by comparing what each had before with what it has after. All that an entry
 * depends on is on its object's shard, so that shard's stamp orders its versions.
 */
final class EntryWriter {
    /** One object in one list, by the list's number. */
    record Source(int list, long id) {}

    /** What a commit does to one source's entries. */
    private static final class Work {
        /** The written edges of the list that leads to its owners. */
        final Set<EdgeKey> ownerEdges = new HashSet<>();

        /** The owners that get an entry or a tombstone even if nothing has changed. */
        final Set<Long> resent = new TreeSet<>();

        boolean resendsCandidates;
        boolean fills;
        final List<DerivedRow> rows = new ArrayList<>(1);

        /** Each written edge may have left the newest, and so let in one more of the stored. */
        int storedOwnersNeeded() {
            return ListIndex.OWNERS_MAX + 1 + ownerEdges.size();
        }
    }

    private final Cluster cluster;
    private final Map<Integer, LockedShard> shards;
    private final WriteBatch batch;
    private final TombstoneReclaimer tombstones;
    private final Map<Source, Work> work = new LinkedHashMap<>();

    EntryWriter(Cluster cluster, Map<Integer, LockedShard> shards, WriteBatch batch, TombstoneReclaimer tombstones) {
        this.cluster = cluster;
        this.shards = shards;
        this.batch = batch;
        this.tombstones = tombstones;
    }

    /** Returns whether it is new to this commit. The other methods take only sources that were added. */
    boolean add(Source source) {
        if (work.containsKey(source)) {
            return false;
        }
        work.put(source, new Work());
        return true;
    }

    void onWritten(Source source, Key key) {
        ownerEdge(source, key).ifPresent(workOf(source).ownerEdges::add);
    }

    void fill(Source source) {
        workOf(source).fills = true;
    }

    void resend(Source source, long owner) {
        workOf(source).resent.add(owner);
    }

    void resendAll(Source source, Key key) {
        workOf(source).resendsCandidates = true;
        ownerEdge(source, key).ifPresent(edge -> resend(source, edge.id2()));
    }

    /** Stores the entries whose shards are locked, and queues the rest. */
    void finish() {
        load();
        work.forEach(this::derive);
        List<DerivedRow> rows =
                work.values().stream().flatMap(each -> each.rows.stream()).toList();
        batch.load(rows.stream()
                .map(DerivedRow::key)
                .filter(key -> lockedShardOf(key.id()) != null)
                .toList());
        for (DerivedRow row : rows) {
            LockedShard target = lockedShardOf(row.key().id());
            if (target == null) {
                requireNonNull(shards.get(row.row().origin())).addToOutbox(row);
                continue;
            }
            if (!target.addsToLog() || target.stamp() < row.row().version()) {
                target.tick(row.row().version());
            }
            batch.put(target, row.key(), row.row());
            if (row.row().deleted()) {
                tombstones.onDeleted(target, row.key(), row.row());
            }
        }
    }

    /** Makes a write wait for the entries of the sources that it changed on some shards, and name the stamps of those that are stored. */
    WriteDecision addTo(WriteDecision decision, List<Integer> sourceShards, List<Source> sources) {
        Set<Integer> stored = new TreeSet<>(sourceShards);
        Set<Integer> pending = new TreeSet<>();
        List<DerivedRow> queued = new ArrayList<>();
        sources.stream()
                .distinct()
                .flatMap(source -> workOf(source).rows.stream())
                .forEach(row -> {
                    int target = cluster.shardOf(row.key().id());
                    if (shards.containsKey(target)) {
                        stored.add(target);
                    } else {
                        pending.add(target);
                        queued.add(row);
                    }
                });
        if (sources.stream().allMatch(source -> workOf(source).rows.isEmpty())) {
            // "Done" would seem to cover earlier writes' entries. Only an inverse that is on its way can still move
            // any.
            return decision.result().inverse() == Inverse.PENDING
                    ? withEntries(decision, DerivedStamps.pendingOn(sourceShards))
                    : decision;
        }
        var stamps = new DerivedStamps(
                stored.stream()
                        .map(shard -> new DerivedStamps.ShardStamp(
                                shard, requireNonNull(shards.get(shard)).stamp()))
                        .toList(),
                List.copyOf(pending));
        return withEntries(decision, stamps).plusQueued(queued);
    }

    private static WriteDecision withEntries(WriteDecision decision, DerivedStamps more) {
        return decision.with(decision.result()
                .withEntries(decision.result().whole().entries().and(more)));
    }

    private void load() {
        List<Key> rows = new ArrayList<>();
        List<ListKey> lists = new ArrayList<>();
        for (Source source : work.keySet()) {
            ListIndex list = indexOf(source);
            rows.add(new ObjectKey(source.id(), list.source().number()));
            Stream.ofNullable(list.bySum()).forEach(sum -> rows.add(Total.keyOf(sum, source.id())));
            Stream.of(list.byList(), list.perList())
                    .filter(Objects::nonNull)
                    .forEach(type -> lists.add(new ListKey(source.id(), type.number())));
        }
        batch.load(rows);
        batch.loadCounts(lists);
        loadOwners();
    }

    /** One query for each object would hold the shards' locks for as many round trips. */
    private void loadOwners() {
        Map<ListKey, Integer> limits = new HashMap<>();
        work.forEach((source, wanted) -> {
            AssocType perList = indexOf(source).perList();
            if (perList != null) {
                var owners = new ListKey(source.id(), perList.number());
                if (batch.countBefore(owners) > 0 && needsOwners(source, wanted)) {
                    limits.merge(owners, wanted.storedOwnersNeeded(), Math::max);
                }
            }
        });
        batch.loadNewest(limits);
    }

    private boolean needsOwners(Source source, Work wanted) {
        ListIndex list = indexOf(source);
        return wanted.resendsCandidates
                || ListEntries.needsOwners(list, source.id(), new View(false, wanted))
                || ListEntries.needsOwners(list, source.id(), new View(true, wanted));
    }

    private void derive(Source source, Work wanted) {
        ListIndex list = indexOf(source);
        var after = new View(true, wanted);
        Map<EdgeKey, Long> old = ListEntries.of(list, source.id(), new View(false, wanted));
        Map<EdgeKey, Long> now = ListEntries.of(list, source.id(), after);

        Set<EdgeKey> keys = new TreeSet<>(old.keySet());
        keys.addAll(now.keySet());
        keys.removeIf(key -> !wanted.fills && Objects.equals(old.get(key), now.get(key)));
        wanted.resent.forEach(owner -> keys.add(ListEntries.keyOf(list, owner, source.id())));
        if (wanted.resendsCandidates) {
            keys.addAll(ListEntries.candidates(list, source.id(), after));
        }

        LockedShard shard = requireNonNull(lockedShardOf(source.id()));
        for (EdgeKey key : keys) {
            Long time = now.get(key);
            wanted.rows.add(new DerivedRow(
                    DerivedRow.Kind.ENTRY,
                    key,
                    time == null
                            ? Row.tombstone(shard.stamp(), shard.shard())
                            : new Row(false, false, time, shard.stamp(), shard.shard(), Blob.EMPTY)));
        }
    }

    private Optional<EdgeKey> ownerEdge(Source source, Key key) {
        AssocType perList = indexOf(source).perList();
        return perList != null && key.type() == perList.number() ? Optional.of((EdgeKey) key) : Optional.empty();
    }

    private Work workOf(Source source) {
        return requireNonNull(work.get(source));
    }

    private ListIndex indexOf(Source source) {
        return (ListIndex) requireNonNull(cluster.schema().indexes().get(source.list()));
    }

    private @Nullable LockedShard lockedShardOf(long id) {
        return shards.get(cluster.shardOf(id));
    }

    /** A source's shard before the commit, or after it. */
    private final class View implements ShardState {
        private final boolean isAfter;
        private final Work wanted;

        View(boolean isAfter, Work wanted) {
            this.isAfter = isAfter;
            this.wanted = wanted;
        }

        @Override
        public @Nullable Blob data(ObjectKey object) {
            Row row = rowOf(object);
            return row == null ? null : row.data();
        }

        @Override
        public long count(ListKey list) {
            return isAfter ? batch.count(list) : batch.countBefore(list);
        }

        @Override
        public long sum(SumIndex sum, long id1) {
            Row row = rowOf(Total.keyOf(sum, id1));
            return row == null ? 0 : row.time();
        }

        @Override
        public List<Long> newestTargets(ListKey list) {
            List<Edge> edges = new ArrayList<>(
                    batch.countBefore(list) == 0 ? List.of() : batch.newestBefore(list, wanted.storedOwnersNeeded()));
            if (isAfter) {
                edges.removeIf(edge -> wanted.ownerEdges.contains(list.edgeTo(edge.id2())));
                wanted.ownerEdges.forEach(key ->
                        Optional.ofNullable(batch.live(key)).ifPresent(row -> edges.add(Edge.of(key.id2(), row))));
                edges.sort(Edge.NEWEST_FIRST);
            }
            return edges.stream().limit(ListIndex.OWNERS_MAX + 1).map(Edge::id2).toList();
        }

        private @Nullable Row rowOf(Key key) {
            return isAfter ? batch.now(key) : batch.before(key);
        }
    }
}
