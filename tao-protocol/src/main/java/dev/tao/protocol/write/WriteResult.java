package dev.tao.protocol.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.write.Inverse;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The result of a write.
 *
 * @param target the row written, with the new id after an allocation and the new type after a change of type; null if
 *     the result is about no row
 * @param row its new state; after a failed condition, its current state without fields, if it exists
 * @param stamp the stamp of the write's shard afterwards
 * @param derived where the rows derived from it are; a transaction has them in its steps
 * @param steps the results of a transaction that committed
 * @param whole what is said once for the write, and not for each step
 */
public record WriteResult(
        Outcome outcome,
        @Nullable Key target,
        @Nullable Row row,
        long stamp,
        DerivedStamps derived,
        List<WriteResult> steps,
        Whole whole) {
    private static final List<Outcome> OUTCOMES = List.of(Outcome.values());

    /** Encodes a null target. No type is numbered 0. */
    private static final Key NO_TARGET = new ObjectKey(0, 0);

    /** Added to an outcome's number when a {@link Whole} follows the result. */
    private static final int HAS_WHOLE = 0x80;

    /**
     * What concerns a write as a whole.
     *
     * @param failedStep the lowest step of a transaction that was refused
     * @param entries where the list entries that it moved are
     * @param participants the stamps at which the shards of a transaction resolved their intents
     */
    public record Whole(OptionalInt failedStep, DerivedStamps entries, List<DerivedStamps.ShardStamp> participants) {
        public static final Whole NONE = new Whole(OptionalInt.empty(), DerivedStamps.NONE, List.of());

        private void write(ByteWriter out) {
            entries.write(out.varint(failedStep.orElse(-1) + 1L));
            out.list(participants, DerivedStamps.ShardStamp::write);
        }

        private static Whole read(ByteReader in) {
            int stepPlusOne = in.small();
            return new Whole(
                    stepPlusOne == 0 ? OptionalInt.empty() : OptionalInt.of(stepPlusOne - 1),
                    DerivedStamps.read(in),
                    in.list(DerivedStamps.ShardStamp::read));
        }
    }

    public WriteResult(Outcome outcome, @Nullable Key target, @Nullable Row row, long stamp) {
        this(outcome, target, row, stamp, DerivedStamps.NONE, List.of(), Whole.NONE);
    }

    public static WriteResult committed(List<WriteResult> steps) {
        WriteResult first = steps.get(0);
        return new WriteResult(
                Outcome.COMMITTED, first.target, null, first.stamp, DerivedStamps.NONE, steps, Whole.NONE);
    }

    /** Returns the target of a result that has one. */
    public Key key() {
        return requireNonNull(target, "the result is about no row");
    }

    /** Returns the id at the other end of the edge that was written. */
    public long id2() {
        return ((EdgeKey) key()).id2();
    }

    /** Returns the results of a committed transaction's steps, or else this result alone. */
    public List<WriteResult> stepsOrSelf() {
        return steps.isEmpty() ? List.of(this) : steps;
    }

    /** Transforms each step of a transaction, or else the result itself. */
    public WriteResult map(UnaryOperator<WriteResult> change) {
        return steps.isEmpty()
                ? change.apply(this)
                : committed(steps.stream().map(change).toList()).with(whole);
    }

    /** Returns whether the derived rows are stored. For a transaction it is the least advanced status of any step. */
    public Inverse inverse() {
        return steps.isEmpty()
                ? derived.status()
                : Collections.max(steps.stream().map(WriteResult::inverse).toList());
    }

    /** Returns whether the list entries that the write moved are stored. An inverse that has not arrived may move more. */
    public Inverse entries() {
        Inverse own = whole.entries.status();
        return own == Inverse.DONE && inverse() == Inverse.PENDING ? Inverse.PENDING : own;
    }

    public WriteResult withDerived(DerivedStamps stamps) {
        return new WriteResult(outcome, target, row, stamp, stamps, steps, whole);
    }

    public WriteResult withEntries(DerivedStamps stamps) {
        return with(new Whole(whole.failedStep, stamps, whole.participants));
    }

    public WriteResult withParticipants(List<DerivedStamps.ShardStamp> stamps) {
        return with(new Whole(whole.failedStep, whole.entries, stamps));
    }

    public WriteResult withFailedStep(OptionalInt step) {
        return with(new Whole(step, whole.entries, whole.participants));
    }

    /** Returns the result of a prepared part as a transaction's decision stamps it. */
    public WriteResult withVersion(long version, int origin) {
        return map(step -> new WriteResult(
                step.outcome,
                step.target,
                step.row == null ? null : step.row.withVersion(version, origin),
                version,
                step.derived,
                List.of(),
                step.whole));
    }

    private WriteResult with(Whole other) {
        return new WriteResult(outcome, target, row, stamp, derived, steps, other);
    }

    /** Applies {@link DerivedStamps#after} to each step. */
    public WriteResult afterArrivals(IntFunction<Collection<DerivedStamps.ShardStamp>> arrivals) {
        return inverse() == Inverse.PENDING ? map(step -> step.withDerived(step.derived.after(arrivals))) : this;
    }

    public WriteResult withData(Blob data) {
        return new WriteResult(outcome, target, row == null ? null : row.withData(data), stamp, derived, steps, whole);
    }

    /** Returns the size of all the fields in the result. */
    public int bytes() {
        return steps.isEmpty()
                ? (row == null ? 0 : row.data().size())
                : steps.stream().mapToInt(WriteResult::bytes).sum();
    }

    /**
     * Returns, for each shard known to have the write or a row derived from it, a stamp at which it has it.
     *
     * @param routedBy the write's {@link Write#routedBy}, which gives the shard of a result with no target
     */
    public Map<Integer, Long> stamps(Cluster cluster, long routedBy) {
        Map<Integer, Long> stamps = new HashMap<>(4);
        stamps.put(cluster.shardOf(target == null ? routedBy : target.id()), stamp);
        for (WriteResult step : stepsOrSelf()) {
            raise(stamps, step.derived.stored(), cluster);
        }
        raise(stamps, whole.entries.stored(), cluster);
        raise(stamps, whole.participants, cluster);
        return stamps;
    }

    private static void raise(Map<Integer, Long> stamps, List<DerivedStamps.ShardStamp> more, Cluster cluster) {
        for (DerivedStamps.ShardStamp reached : more) {
            cluster.requireShard(reached.shard());
            stamps.merge(reached.shard(), reached.stamp(), Math::max);
        }
    }

    public void write(ByteWriter out) {
        boolean hasWhole = !whole.equals(Whole.NONE);
        out.u8(outcome.number() | (hasWhole ? HAS_WHOLE : 0));
        if (outcome == Outcome.COMMITTED) {
            out.list(steps, WriteResult::write);
        } else {
            requireNonNullElse(target, NO_TARGET).write(out);
            out.bool(row != null);
            if (row != null) {
                row.write(out);
            }
            derived.write(out.varint(stamp));
        }
        if (hasWhole) {
            whole.write(out);
        }
    }

    public static WriteResult read(ByteReader in) {
        int first = in.u8();
        Outcome outcome = outcomeOf(first & ~HAS_WHOLE);
        WriteResult result = outcome == Outcome.COMMITTED
                ? committed(WriteDecoder.readSteps(in, step -> read(outcomeOf(step.u8()), step)))
                : read(outcome, in);
        return (first & HAS_WHOLE) == 0 ? result : result.with(Whole.read(in));
    }

    private static WriteResult read(Outcome outcome, ByteReader in) {
        if (outcome == Outcome.COMMITTED) {
            throw new MalformedException("a transaction cannot hold another");
        }
        Key target = Key.read(in);
        return new WriteResult(
                outcome,
                target.equals(NO_TARGET) ? null : target,
                in.bool() ? Row.read(in) : null,
                in.natural(),
                DerivedStamps.read(in),
                List.of(),
                Whole.NONE);
    }

    private static Outcome outcomeOf(int number) {
        Outcome outcome = Numbered.find(OUTCOMES, number);
        if (outcome == null) {
            throw new MalformedException("no Outcome is numbered " + number);
        }
        return outcome;
    }
}
