package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Position;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of the database transaction that commits a batch of writes. It shares no mutable state with the leader's loop.
 *
 * @param expected the shards to lock, each with the position that the leader's cache has for it
 * @param cached what the cache has at those positions
 * @param delivered outbox rows to remove, because their messages have all arrived
 * @param token distinguishes the outbox rows that this commit adds from those of any other
 * @param knownLocks null for an ordinary commit. After a failure a commit is cautious: it waits for no lock, and
 *     first tests these rows and its own.
 */
public record GroupCommit(
        Cluster cluster,
        long leaderId,
        Map<Integer, Position> expected,
        CachedRows cached,
        List<ParsedWrite> writes,
        List<OutboxEntry.Id> delivered,
        long token,
        CommitClock clock,
        @Nullable LockedRows knownLocks)
        implements Function<Transaction, CommitResult> {
    /** Past this a batch takes no more writes, which keeps each log entry well inside a frame and a packet. */
    public static final int BYTES_MAX = 2 << 20;

    @Override
    public CommitResult apply(Transaction transaction) {
        long nowMicros = clock.nowMicros(transaction.clockMicros());
        Fence fence = Fence.check(this, transaction.shards());
        Map<Integer, LockedShard> shards = fence.passed();
        LockedRows locks = knownLocks == null
                ? LockedRows.NONE
                : new LockedRows(lockedRows(transaction, knownLocks, shards.keySet()), fence.skipped());
        Predicate<ParsedWrite> isAdmitted = write ->
                shards.containsKey(write.shard()) && locks.blocking(write).isEmpty();
        List<ParsedWrite> admitted = writes.stream().filter(isAdmitted).toList();
        CommitContext commit = prepare(transaction, admitted, shards, nowMicros);
        WriteBatch batch = commit.batch();
        var deduplicator = new Deduplicator(commit, admitted);

        List<Optional<WriteDecision>> decisions = new ArrayList<>();
        List<UnaryOperator<WriteDecision>> entries = new ArrayList<>();
        Map<Integer, EdgeKey> parked = new HashMap<>();
        long replyBytes = 0;
        for (ParsedWrite write : writes) {
            boolean fits = batch.bytes() < BYTES_MAX && replyBytes < BYTES_MAX;
            boolean isDue = fits && isAdmitted.test(write);
            EdgeKey holder = isDue ? commit.intents().admit(write) : null;
            if (holder != null) {
                parked.put(decisions.size(), holder);
            }
            Optional<WriteDecision> decision =
                    isDue && holder == null ? deduplicator.applyOnce(write) : Optional.empty();
            replyBytes += decision.map(made -> made.result().bytes()).orElse(0);
            decisions.add(decision);
            entries.add(commit.indexes().endWrite());
        }
        commit.indexes().finish();
        for (int i = 0; i < decisions.size(); i++) {
            decisions.set(i, decisions.get(i).map(entries.get(i)));
        }

        Mutations mutations = write(transaction, commit, deduplicator);
        return new CommitResult(
                decisions,
                mutations.log(),
                mutations.outboxEntries(),
                batch.countsRead(),
                fence.lost(),
                fence.diverged(),
                fence.unsupported(),
                fence.schemaIsOld(),
                locks,
                parked);
    }

    private Mutations write(Transaction transaction, CommitContext commit, Deduplicator deduplicator) {
        var mutations = new Mutations(
                commit.batch().rows(),
                commit.batch().counts(),
                new ArrayList<>(),
                delivered,
                new ArrayList<>(),
                new HashMap<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                clock.latestMicros());
        deduplicator.addTo(mutations);
        commit.shards().values().forEach(shard -> shard.addTo(mutations, token));
        transaction.write(mutations);
        // Stored with the rows that need it, so that they stay readable if the catalog is down or restored.
        if (cluster.schema().version() > 1 && commit.shards().values().stream().anyMatch(LockedShard::raisesSchema)) {
            transaction.storeSchemaIfNewer(cluster.schema());
        }
        return mutations;
    }

    /** Reads, in a few statements, all the rows, counts and ids that the writes will need. */
    private CommitContext prepare(
            Transaction transaction, List<ParsedWrite> admitted, Map<Integer, LockedShard> shards, long nowMicros) {
        Set<Key> keys = new HashSet<>();
        Set<Key> ranked = new HashSet<>();
        Map<LockedShard, Integer> allocations = new LinkedHashMap<>();
        boolean trustsCache = true;
        for (ParsedWrite write : admitted) {
            WriteSet set = write.writeSet();
            set.forEachRow(key -> {
                LockedShard shard = shards.get(cluster.shardOf(key.id()));
                if (shard != null) {
                    keys.add(key);
                    if (set.comparesRanks()) {
                        ranked.add(key);
                        if (shard.gates().hasErasures()) {
                            ranked.addAll(ErasureMarkers.keysOver(key, cluster));
                        }
                    }
                }
            });
            if (!set.allocations().isEmpty()) {
                allocations.merge(
                        requireNonNull(shards.get(write.shard())),
                        set.allocations().size(),
                        Integer::sum);
            }
            trustsCache &= !write.handler().distrustsCache();
        }
        CachedRows known = trustsCache ? cached : CachedRows.NONE;
        var batch = new WriteBatch(transaction, keys, ranked, known, trustsCache, delivered);
        var intents = new Intents(cluster, transaction, shards.values(), batch, known, token);
        var indexes = new IndexWriter(cluster, transaction, shards, batch);
        var markers = new ErasureMarkers(cluster, shards, batch);
        return new CommitContext(
                cluster,
                nowMicros,
                Math.min(transaction.clockMicros(), clock.wallMicros()),
                shards,
                batch,
                new IdAllocator(
                        transaction,
                        nowMicros,
                        cluster.shardCount(),
                        allocations,
                        Stream.concat(keys.stream(), intents.heldRows().stream())),
                markers,
                intents,
                indexes,
                new DerivingWriter(cluster, nowMicros, shards, batch, markers, intents, indexes),
                transaction);
    }

    private Set<GraphKey> lockedRows(Transaction transaction, LockedRows known, Set<Integer> shards) {
        return transaction.lockedByOthers(Stream.concat(
                        known.rows().stream(),
                        writes.stream()
                                .flatMap(write -> write.writeSet().locks())
                                .filter(key -> shards.contains(cluster.shardOf(key.id()))))
                .collect(Collectors.toSet()));
    }
}
