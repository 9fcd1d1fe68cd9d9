package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** Decides writes, one at a time, against the draft. Each that changes anything takes one stamp of its own. */
final class WriteExecutor {
    /** How long after its last row an import still keeps a purge of tombstones waiting. */
    private static final long IMPORT_LEASE_MICROS = TimeUnit.SECONDS.toMicros(10);

    private final Cluster cluster;
    private final long clockMicros;
    private final Map<Integer, ShardWrites> shards;
    private final WriteBatch draft;
    private final IdAllocator ids;
    private final InverseWriter halves;

    WriteExecutor(
            Cluster cluster, long clockMicros, Map<Integer, ShardWrites> shards, WriteBatch draft, IdAllocator ids) {
        this.cluster = cluster;
        this.clockMicros = clockMicros;
        this.shards = shards;
        this.draft = draft;
        this.ids = ids;
        this.halves = new InverseWriter(cluster, clockMicros, shards, draft);
    }

    /** Gives nothing if the write must wait for a later batch. */
    Optional<WriteDecision> decide(WriteRequest call) {
        Write write = call.change();
        Key key = write.key();
        ShardWrites shard = shardOf(key);

        long floor = Math.max(clockMicros, call.after() + 1);
        if (write instanceof Write.Import imported) {
            return Optional.of(importRow(imported, shard, floor));
        }
        if (write instanceof Write.Deliver delivery) {
            return Optional.of(halves.receive(delivery));
        }
        if (write instanceof Write.Resend) {
            return Optional.of(halves.resend(
                    new WriteResult(Outcome.UNCHANGED, key, null, shard.stamp()).withInverse(Inverse.PENDING, 0),
                    List.of(key)));
        }
        if (write instanceof Write.Recount) {
            shard.tick(floor);
            draft.recount(shard, key);
            return Optional.of(unwritten(Outcome.REPLACED, key));
        }
        if (write instanceof Write.Gate gate) {
            shard.tick(floor);
            shard.raise(gate.gates());
            return Optional.of(unwritten(Outcome.REPLACED, key));
        }
        return SharedIdCheck.otherOwner(write, cluster, draft)
                .map(other -> unwritten(Outcome.AMBIGUOUS_ID, other))
                .or(() -> ordinary(write, shard, floor));
    }

    /** Answers a retry with its first result. */
    WriteDecision replay(Write write, WriteResult first) {
        return first.inverse() == Inverse.PENDING ? halves.replay(write, first) : new WriteDecision(first, List.of());
    }

    WriteDecision unwritten(Outcome outcome, Key key) {
        return new WriteDecision(
                new WriteResult(outcome, key, null, shardOf(key).stamp()), List.of());
    }

    private Optional<WriteDecision> ordinary(Write write, ShardWrites shard, long floor) {
        if (!ids.hasTicksFor(shard, write.allocations())) {
            return Optional.empty();
        }
        long version = nextStamp(write, shard, floor);
        var steps = new TransactionExecutor(cluster, draft, shard, version, clockMicros);
        List<WriteResult> results = new ArrayList<>(1);
        for (Write step : write.steps()) {
            OptionalLong id = step instanceof Write.Allocate
                    ? ids.next(shard)
                    : OptionalLong.of(step.key().id());
            if (id.isEmpty()) {
                return Optional.empty();
            }
            WriteResult result =
                    step instanceof Write.Allocate creation ? steps.create(id.getAsLong(), creation) : steps.run(step);
            result = steps.isRefused() ? result : steps.withinLimit(result);
            if (steps.isRefused()) {
                return Optional.of(new WriteDecision(result, List.of()));
            }
            results.add(result);
        }
        shard.tick(version);
        steps.near().forEach((key, row) -> draft.put(shard, key, row));
        return Optional.of(halves.send(
                write instanceof Write.Transaction ? WriteResult.committed(results) : results.get(0),
                steps.far(),
                true));
    }

    private WriteDecision importRow(Write.Import write, ShardWrites shard, long floor) {
        Key key = write.key();
        // One that pauses for longer than its lease is not waited for, and what it still has to send is from before the
        // purge.
        if (write.begunAt() != 0 && write.begunAt() <= shard.gates().purgeBegun()) {
            return unwritten(Outcome.PURGED_MEANWHILE, key);
        }
        if (shard.gates().isPurging()) {
            return unwritten(Outcome.PURGING, key);
        }
        if (shard.gates().importingUntil() < clockMicros + IMPORT_LEASE_MICROS / 2) {
            shard.raise(Gates.importing(clockMicros + IMPORT_LEASE_MICROS));
        }
        Row old = draft.live(key);
        Row present = old == null ? draft.latest(key) : old;
        if ((present != null && (!present.imported() || present.time() > write.time()))
                || (key.isEdge() && halves.touchesErased(key))) {
            return unwritten(Outcome.SUPERSEDED, key);
        }
        if (old != null && old.time() == write.time() && draft.data(key).equals(write.data())) {
            return unwritten(Outcome.UNCHANGED, key);
        }
        var row = new Row(
                false, true, write.time(), shard.tick(nextStamp(write, shard, floor)), shard.shard(), write.data());
        draft.put(shard, key, row);
        var result = new WriteResult(old == null ? Outcome.CREATED : Outcome.REPLACED, key, null, shard.stamp());
        if (!key.isEdge() || !cluster.schema().assocType(key.type()).hasInverse()) {
            return new WriteDecision(result, List.of());
        }
        Key inverse = key.inverse(cluster.schema());
        return halves.send(
                result.withInverse(Inverse.PENDING, 0),
                inverse == null ? List.of() : List.of(new KeyedRow(inverse, row)),
                false);
    }

    /** It also passes the clocks of the locked shards at the edges' other ends, so that it is sure to win there. */
    private long nextStamp(Write write, ShardWrites shard, long floor) {
        long stamp = Math.max(floor, shard.stamp() + 1);
        for (Write step : write.steps()) {
            ShardWrites far =
                    step.key().isEdge() ? shards.get(cluster.shardOf(step.key().id2())) : null;
            stamp = far == null ? stamp : Math.max(stamp, far.stamp() + 1);
        }
        return stamp;
    }

    private ShardWrites shardOf(Key key) {
        return requireNonNull(shards.get(cluster.shardOf(key.id())));
    }
}
