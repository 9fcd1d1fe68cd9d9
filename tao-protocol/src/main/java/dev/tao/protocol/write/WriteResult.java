package dev.tao.protocol.write;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.write.Inverse;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a write came to.
 *
 * @param key the row written: with the new id after an allocation, with the new type after a change of type
 * @param row its new state; after a failed condition, its present state without fields, if it exists
 * @param stamp where the key's shard stood after the write
 * @param inverse for a transaction, the least advanced of its steps'
 * @param inverseStamp where the shard of {@code id2} stood once it had the inverse; 0 unless that is done
 * @param steps the results of a transaction that committed
 */
public record WriteResult(
        Outcome outcome,
        Key key,
        @Nullable Row row,
        long stamp,
        Inverse inverse,
        long inverseStamp,
        List<WriteResult> steps) {
    private static final List<Outcome> OUTCOMES = List.of(Outcome.values());
    private static final List<Inverse> INVERSES = List.of(Inverse.values());

    public WriteResult(Outcome outcome, Key key, @Nullable Row row, long stamp) {
        this(outcome, key, row, stamp, Inverse.NONE, 0, List.of());
    }

    public static WriteResult committed(List<WriteResult> steps) {
        WriteResult first = steps.get(0);
        return new WriteResult(
                Outcome.COMMITTED,
                first.key,
                null,
                first.stamp,
                Collections.max(steps.stream().map(WriteResult::inverse).toList()),
                0,
                steps);
    }

    /** Changes each step of a transaction, or else the result itself. */
    public WriteResult map(UnaryOperator<WriteResult> change) {
        return steps.isEmpty()
                ? change.apply(this)
                : committed(steps.stream().map(change).toList());
    }

    public WriteResult withInverse(Inverse state, long at) {
        return new WriteResult(outcome, key, row, stamp, state, at, steps);
    }

    public WriteResult withData(Blob data) {
        return new WriteResult(
                outcome, key, row == null ? null : row.withData(data), stamp, inverse, inverseStamp, steps);
    }

    /** The size of all the fields that it carries. */
    public int bytes() {
        return steps.isEmpty()
                ? (row == null ? 0 : row.data().size())
                : steps.stream().mapToInt(WriteResult::bytes).sum();
    }

    /** For each shard that is known to have the write or one of its inverses, a stamp from which it does. */
    public Map<Integer, Long> stamps(Cluster cluster) {
        Map<Integer, Long> stamps = new HashMap<>(4);
        stamps.put(cluster.shardOf(key.id()), stamp);
        for (WriteResult step : steps.isEmpty() ? List.of(this) : steps) {
            if (step.inverse == Inverse.DONE) {
                stamps.merge(cluster.shardOf(step.key.id2()), step.inverseStamp, Math::max);
            }
        }
        return stamps;
    }

    public void write(ByteWriter out) {
        if (outcome == Outcome.COMMITTED) {
            out.numbered(outcome).list(steps, WriteResult::write);
            return;
        }
        key.write(out.numbered(outcome));
        out.bool(row != null);
        if (row != null) {
            row.write(out);
        }
        out.varint(stamp).numbered(inverse).varint(inverseStamp);
    }

    public static WriteResult read(ByteReader in) {
        Outcome outcome = in.numbered(OUTCOMES);
        return outcome == Outcome.COMMITTED
                ? committed(Write.readSteps(in, step -> read(step.numbered(OUTCOMES), step)))
                : read(outcome, in);
    }

    private static WriteResult read(Outcome outcome, ByteReader in) {
        if (outcome == Outcome.COMMITTED) {
            throw new MalformedException("a transaction cannot hold another");
        }
        return new WriteResult(
                outcome,
                Key.read(in),
                in.bool() ? Row.read(in) : null,
                in.natural(),
                in.numbered(INVERSES),
                in.natural(),
                List.of());
    }
}
