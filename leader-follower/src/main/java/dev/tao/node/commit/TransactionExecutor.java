package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.write.Inverse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out one ordinary write, or the steps of a transaction, without touching the draft. Each step sees those before
 * it, and what is left is one net change for each row, all at one version.
 */
final class TransactionExecutor {
    private final Cluster cluster;
    private final WriteBatch draft;
    private final ShardWrites shard;
    private final long version;
    private final long clockMicros;
    private final Map<Key, Row> near = new LinkedHashMap<>();
    private final Map<Key, Row> far = new LinkedHashMap<>();
    private boolean refused;

    /** A row counts each time that it is written, since every step's result carries it to the reply and the receipt. */
    private long resultBytes;

    TransactionExecutor(Cluster cluster, WriteBatch draft, ShardWrites shard, long version, long clockMicros) {
        this.cluster = cluster;
        this.draft = draft;
        this.shard = shard;
        this.version = version;
        this.clockMicros = clockMicros;
    }

    /** The rows to write on this shard, inverses among them. */
    Map<Key, Row> near() {
        return near;
    }

    /** The inverses that live on other shards. */
    List<KeyedRow> far() {
        return far.entrySet().stream()
                .map(half -> new KeyedRow(half.getKey(), half.getValue()))
                .toList();
    }

    /** Whether the last step failed, so that nothing may be written. */
    boolean isRefused() {
        return refused;
    }

    WriteResult create(long id, Write.Allocate write) {
        return store(Outcome.CREATED, Key.of(id, write.key().type()), 0, write.data());
    }

    WriteResult run(Write step) {
        Key key = step.key();
        Row old = live(key);
        if (!step.condition().holdsFor(old)) {
            return refuse(Outcome.CONDITION_FAILED, key, old == null ? null : old.withData(Blob.EMPTY));
        }
        if (step instanceof Write.Require) {
            return new WriteResult(old == null ? Outcome.ABSENT : Outcome.UNCHANGED, key, null, version);
        }
        if (step instanceof Write.Put put) {
            long time = key.isEdge() ? put.time().orElse(old == null ? clockMicros / 1000 : old.time()) : 0;
            return store(old == null ? Outcome.CREATED : Outcome.REPLACED, key, time, put.data());
        }
        if (step instanceof Write.Delete) {
            return result(
                    old == null ? Outcome.ABSENT : Outcome.DELETED,
                    key,
                    null,
                    put(key, Row.tombstone(version, shard.shard())));
        }
        if (old == null) {
            return refuse(Outcome.NOT_FOUND, key, null);
        }
        return step instanceof Write.ChangeType change ? changeType(change, old) : update(key, step.data());
    }

    /** Refuses a transaction whose rows have grown past its limit, as updates and changes of type can make them. */
    WriteResult withinLimit(WriteResult last) {
        return resultBytes > Limits.TRANSACTION_BYTES ? refuse(Outcome.TRANSACTION_TOO_LARGE, last.key(), null) : last;
    }

    private WriteResult update(Key key, Blob patch) {
        Blob data = FieldCodec.patch(data(key), patch);
        return data.size() > ObjectType.BYTES_MAX
                ? refuse(Outcome.TOO_LARGE, key, null)
                : store(Outcome.REPLACED, key, 0, data);
    }

    private WriteResult changeType(Write.ChangeType change, Row old) {
        Schema schema = cluster.schema();
        Blob data =
                FieldCodec.convert(schema.type(change.key().type()), schema.type(change.toType()), data(change.key()));
        if (data.size() > AssocType.BYTES_MAX) {
            return refuse(Outcome.TOO_LARGE, change.target(), null);
        }
        boolean twoWay = put(change.key(), Row.tombstone(version, shard.shard()));
        WriteResult stored = store(Outcome.REPLACED, change.target(), old.time(), data);
        return twoWay ? stored.withInverse(Inverse.PENDING, 0) : stored;
    }

    private WriteResult store(Outcome outcome, Key key, long time, Blob data) {
        var row = new Row(false, false, time, version, shard.shard(), data);
        resultBytes += data.size();
        return result(outcome, key, row, put(key, row));
    }

    private WriteResult result(Outcome outcome, Key key, @Nullable Row row, boolean twoWay) {
        return new WriteResult(outcome, key, row, version, twoWay ? Inverse.PENDING : Inverse.NONE, 0, List.of());
    }

    private WriteResult refuse(Outcome outcome, Key key, @Nullable Row row) {
        refused = true;
        return new WriteResult(outcome, key, row, shard.stamp());
    }

    /** Returns whether the row's type has an inverse. */
    private boolean put(Key key, Row row) {
        near.put(key, row);
        Key inverse = key.inverse(cluster.schema());
        if (inverse != null) {
            (cluster.shardOf(inverse.id()) == shard.shard() ? near : far).put(inverse, row);
        }
        return key.isEdge() && cluster.schema().assocType(key.type()).hasInverse();
    }

    private @Nullable Row live(Key key) {
        Row written = near.get(key);
        return written == null ? draft.live(key) : written.deleted() ? null : written;
    }

    private Blob data(Key key) {
        Row written = near.get(key);
        return written == null ? draft.data(key) : written.data();
    }
}
