package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.CachedList;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of the transaction that commits a batch of writes. It shares nothing with the leader's loop.
 *
 * @param expected the shards to lock, each with the position that the leader's cache has for it
 * @param held lists as the cache has them at those positions, which the fence makes as good as reading them
 * @param delivered outbox rows whose inverses have all arrived
 * @param token tells the outbox rows that it adds from those of any other commit
 * @param avoided null for an ordinary commit. A cautious one waits for no lock: it looks for them first, on these rows too.
 */
public record GroupCommit(
        Cluster cluster,
        long leaderId,
        Map<Integer, Position> expected,
        Map<Key, CachedList> held,
        List<WriteRequest> writes,
        List<OutboxEntry.Id> delivered,
        long token,
        CommitClock clock,
        @Nullable LockedRows avoided)
        implements Function<Transaction, CommitResult> {
    /** Past this a batch takes no more writes, which keeps each log entry well inside a frame and a packet. */
    public static final int BYTES_MAX = 2 << 20;

    @Override
    public CommitResult apply(Transaction transaction) {
        Map<Integer, ShardWrites> shards = new HashMap<>();
        Set<Integer> lost = new TreeSet<>();
        Set<Integer> moved = new TreeSet<>();
        Set<Integer> skipped = new TreeSet<>();
        Set<Integer> unsupported = new TreeSet<>();
        boolean schemaIsOld = false;
        int schemaVersion = cluster.schema().version();
        long nowMicros = clock.nowMicros(transaction.clockMicros());
        // The fence. Nothing is decided, not even a refusal, on a shard that is not ours and where we think it is.
        for (Map.Entry<Integer, Position> wanted : expected.entrySet()) {
            int shard = wanted.getKey();
            ShardRow row = transaction.shards().get(shard);
            if (row == null && avoided != null) {
                skipped.add(shard);
            } else if (row == null || row.owner() != leaderId) {
                lost.add(shard);
            } else if (!row.position().equals(wanted.getValue())) {
                moved.add(shard);
            } else if (row.gates().unknown().anyRequired()) {
                unsupported.add(shard);
            } else if (row.gates().schemaVersion() > schemaVersion) {
                schemaIsOld = true;
            } else {
                shards.put(shard, new ShardWrites(row, schemaVersion));
            }
        }
        LockedRows locks = avoided == null
                ? LockedRows.NONE
                : new LockedRows(lockedRows(transaction, avoided, shards.keySet()), skipped);
        Predicate<WriteRequest> passed =
                call -> shards.containsKey(cluster.shardOf(call.change().key().id()))
                        && locks.blocking(call.change(), cluster).isEmpty();
        List<WriteRequest> admitted = writes.stream().filter(passed).toList();

        Set<Key> keys = new HashSet<>();
        Set<Key> ranked = new HashSet<>();
        Map<ShardWrites, Integer> allocations = new LinkedHashMap<>();
        for (WriteRequest call : admitted) {
            Write write = call.change();
            List<Key> touched = new ArrayList<>(WriteSet.named(write));
            WriteSet.inverses(write, cluster.schema()).stream()
                    .filter(key -> shards.containsKey(cluster.shardOf(key.id())))
                    .forEach(touched::add);
            keys.addAll(touched);
            if (write instanceof Write.Import || write instanceof Write.Deliver || write instanceof Write.Resend) {
                ranked.addAll(touched);
                touched.stream()
                        .filter(key -> key.isEdge()
                                && requireNonNull(shards.get(cluster.shardOf(key.id())))
                                        .gates()
                                        .hasErasures())
                        .forEach(edge -> Collections.addAll(
                                ranked,
                                ErasureRows.markerOfSource(cluster, edge),
                                ErasureRows.markerOfTarget(cluster, edge)));
            } else if (write.allocations() > 0) {
                allocations.merge(
                        requireNonNull(shards.get(cluster.shardOf(write.key().id()))),
                        write.allocations(),
                        Integer::sum);
            }
        }
        // A repair is called for when the tables were changed behind the cache's back.
        boolean repairing = writes.stream().anyMatch(call -> call.change() instanceof Write.Resend);
        var draft = new WriteBatch(transaction, keys, ranked, repairing ? Map.of() : held);
        var rules = new WriteExecutor(
                cluster,
                nowMicros,
                shards,
                draft,
                new IdAllocator(transaction, nowMicros, cluster.shardCount(), allocations, keys));
        var deduplicator = new Deduplicator(transaction, cluster, rules, admitted);

        List<Optional<WriteDecision>> decisions = new ArrayList<>();
        long replyBytes = 0;
        for (WriteRequest call : writes) {
            boolean fits = draft.bytes() < BYTES_MAX && replyBytes < BYTES_MAX;
            Optional<WriteDecision> decision =
                    fits && passed.test(call) ? deduplicator.decideOnce(call) : Optional.empty();
            replyBytes += decision.map(made -> made.result().bytes()).orElse(0);
            decisions.add(decision);
        }

        var mutations = new Mutations(
                draft.rows(),
                draft.counts(),
                new ArrayList<>(),
                delivered,
                deduplicator.issued(),
                new ArrayList<>(),
                new ArrayList<>(),
                clock.latestMicros());
        mutations
                .idempotencyRecords()
                .forEach(idempotencyRecord -> requireNonNull(
                                shards.get(idempotencyRecord.id().shard()))
                        .onIdempotencyRecord(nowMicros));
        shards.values().forEach(shard -> shard.addTo(mutations, token));
        transaction.write(mutations);
        // With the rows that need it, so that no restore or outage of the catalog leaves them unreadable.
        if (schemaVersion > 1
                && shards.keySet().stream()
                        .anyMatch(shard -> requireNonNull(transaction.shards().get(shard))
                                        .gates()
                                        .schemaVersion()
                                < schemaVersion)) {
            transaction.storeSchemaIfNewer(cluster.schema());
        }
        return new CommitResult(
                decisions,
                mutations.log(),
                mutations.outboxEntries(),
                draft.countsRead(),
                lost,
                moved,
                unsupported,
                schemaIsOld,
                locks);
    }

    private Set<Key> lockedRows(Transaction transaction, LockedRows known, Set<Integer> shards) {
        return transaction.lockedByOthers(Stream.concat(
                        known.rows().stream(),
                        writes.stream()
                                .flatMap(call -> WriteSet.locked(call.change(), cluster.schema()))
                                .filter(key -> shards.contains(cluster.shardOf(key.id()))))
                .collect(Collectors.toSet()));
    }
}
