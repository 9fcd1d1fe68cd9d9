package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Increments;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The private view that a transaction's steps work on. Each step sees those before it, and nothing reaches the batch
 * until its {@linkplain #toDraft draft} is written, so a refused transaction leaves no trace.
 */
final class TransactionView {
    private final CommitContext commit;
    private final LockedShard shard;
    private final long version;
    private final Iterator<Long> newIds;

    /** The last state of each row written on this shard. It includes derived rows, since later steps must see them. */
    private final Map<Key, Row> localRows = new LinkedHashMap<>();

    /** What the running step has derived. */
    private final List<DerivedRow> derivedByStep = new ArrayList<>(0);

    private boolean refused;

    /** A row counts each time that it is written, because each step's result carries it. */
    private long resultBytes;

    private long replacedBytes;

    TransactionView(CommitContext commit, LockedShard shard, long version, Iterator<Long> newIds) {
        this.commit = commit;
        this.shard = shard;
        this.version = version;
        this.newIds = newIds;
    }

    /** Tests a step's condition and makes the step. Check {@link #isRefused} afterwards. */
    WriteResult run(StepHandler step) {
        Condition condition = step.write().condition();
        if (!condition.equals(Condition.NONE)) {
            Key key = step.rows().get(0);
            Row old = live(key);
            if (!condition.holdsFor(old)) {
                refused = true;
                return new WriteResult(
                        Outcome.CONDITION_FAILED, key, old == null ? null : old.withData(Blob.EMPTY), shard.stamp());
            }
        }
        derivedByStep.clear();
        WriteResult result = step.apply(this);
        // Updates and changes of type can make rows larger than the request was.
        if (!refused && (resultBytes > Limits.TRANSACTION_BYTES || replacedBytes > Limits.REPLACED_BYTES)) {
            return refuse(Outcome.TRANSACTION_TOO_LARGE, result.key());
        }
        return derivedByStep.isEmpty()
                ? result
                : result.withDerived(commit.writer().pending(derivedByStep));
    }

    boolean isRefused() {
        return refused;
    }

    /** Returns one net change for each row, all at one stamp. */
    Draft toDraft(WriteResult result) {
        return Draft.of(commit, result, localRows, version, Draft.InverseRule.OUTRANK_ALL);
    }

    Schema schema() {
        return commit.cluster().schema();
    }

    long nowMillis() {
        return commit.nowMicros() / 1000;
    }

    long newId() {
        return newIds.next();
    }

    /** Returns the row if it exists, perhaps without its fields; {@link #data} has them. */
    @Nullable
    Row live(Key key) {
        Row written = localRows.get(key);
        return written == null ? commit.batch().live(key) : written.deleted() ? null : written;
    }

    /** Returns the fields of a row that exists. */
    Blob data(Key key) {
        Row written = localRows.get(key);
        if (written != null) {
            return written.data();
        }
        return schema().indexes().dependOn(key.type())
                ? commit.batch().data(key)
                : commit.batch().dataOnce(key);
    }

    WriteResult put(Outcome outcome, Key key, long time, Blob data) {
        resultBytes += data.size();
        return write(outcome, key, new Row(false, false, time, version, shard.shard(), data));
    }

    /** Patches a row that must exist. With no time, it keeps its own. */
    WriteResult patch(Key key, OptionalLong time, Blob patch) {
        Row old = live(key);
        return old == null ? refuse(Outcome.NOT_FOUND, key) : patch(key, time.orElse(old.time()), data(key), patch);
    }

    /** Patches a row that must exist, and adds to its numbers. One with no value and no default starts from 0. */
    WriteResult add(Key key, Blob patch, Blob amounts) {
        Row old = live(key);
        if (old == null) {
            return refuse(Outcome.NOT_FOUND, key);
        }
        Blob fields = data(key);
        Optional<Blob> sums = Increments.apply(key.typeIn(schema()), fields, amounts);
        if (sums.isEmpty()) {
            return refuse(Outcome.OVERFLOW, key);
        }
        byte[] both =
                new ByteWriter().raw(patch.array()).raw(sums.get().array()).toArray();
        return patch(key, old.time(), fields, Blob.wrap(both));
    }

    private WriteResult patch(Key key, long time, Blob fields, Blob patch) {
        Blob data = FieldCodec.patch(fields, patch);
        return data.size() > key.typeIn(schema()).bytesMax()
                ? refuse(Outcome.TOO_LARGE, key)
                : put(Outcome.REPLACED, key, time, data);
    }

    WriteResult delete(Key key) {
        // No delivery or import can bring a job back, so it needs no tombstone.
        boolean isJob = key.type() == SystemTypes.JOBS || key.type() == SystemTypes.SUSPENDED_JOBS;
        return write(
                live(key) == null ? Outcome.ABSENT : Outcome.DELETED,
                key,
                isJob ? Row.ABSENT : Row.tombstone(version, shard.shard()));
    }

    WriteResult unchanged(Key key) {
        return new WriteResult(live(key) == null ? Outcome.ABSENT : Outcome.UNCHANGED, key, null, version);
    }

    /** Fails the whole transaction. */
    WriteResult refuse(Outcome outcome, Key key) {
        refused = true;
        return new WriteResult(outcome, key, null, shard.stamp());
    }

    private WriteResult write(Outcome outcome, Key key, Row row) {
        // Indexes are kept from the old fields, so even a delete reads them.
        if (key instanceof ObjectKey
                && schema().indexes().dependOn(key.type())
                && !localRows.containsKey(key)
                && live(key) != null) {
            replacedBytes += data(key).size();
        }

        localRows.put(key, row);
        for (DerivedRow derived : Inverses.of(key, row, schema())) {
            derivedByStep.add(derived);
            if (commit.cluster().shardOf(derived.key().id()) == shard.shard()) {
                localRows.put(derived.key(), derived.row());
            }
        }
        return new WriteResult(outcome, key, row.deleted() ? null : row, version);
    }
}
