package dev.tao.protocol.write;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Where a write's derived rows are.
 *
 * @param stored the shards that have theirs, each with a stamp at which it does
 * @param pendingShards the shards whose rows may still be in the outbox
 */
public record DerivedStamps(List<ShardStamp> stored, List<Integer> pendingShards) {
    public static final DerivedStamps NONE = new DerivedStamps(List.of(), List.of());

    /** A shard, and a stamp that it has reached. */
    public record ShardStamp(int shard, long stamp) {
        void write(ByteWriter out) {
            out.varint(shard).varint(stamp);
        }

        static ShardStamp read(ByteReader in) {
            return new ShardStamp(in.small(), in.natural());
        }
    }

    public static DerivedStamps pendingOn(List<Integer> shards) {
        return shards.isEmpty() ? NONE : new DerivedStamps(List.of(), shards);
    }

    /** Returns the status from before any shard had its rows. */
    public DerivedStamps asPending() {
        return pendingOn(Stream.concat(stored.stream().map(ShardStamp::shard), pendingShards.stream())
                .distinct()
                .toList());
    }

    /** Returns the stamps and the pending shards of both. */
    public DerivedStamps and(DerivedStamps other) {
        return new DerivedStamps(
                Stream.concat(stored.stream(), other.stored.stream()).distinct().toList(),
                Stream.concat(pendingShards.stream(), other.pendingShards.stream())
                        .distinct()
                        .toList());
    }

    public Inverse status() {
        return !pendingShards.isEmpty() ? Inverse.PENDING : stored.isEmpty() ? Inverse.NONE : Inverse.DONE;
    }

    /**
     * Returns these stamps once some pending shards have stored their rows.
     *
     * @param arrivals returns the stamps that cover a shard's rows and any derived from them, or none while it is pending
     */
    public DerivedStamps after(IntFunction<Collection<ShardStamp>> arrivals) {
        if (pendingShards.isEmpty()) {
            return this;
        }
        List<ShardStamp> nowStored = new ArrayList<>(stored);
        List<Integer> stillPending = new ArrayList<>(0);
        for (int shard : pendingShards) {
            if (!nowStored.addAll(arrivals.apply(shard))) {
                stillPending.add(shard);
            }
        }
        return new DerivedStamps(nowStored, stillPending);
    }

    void write(ByteWriter out) {
        out.list(stored, ShardStamp::write);
        out.list(pendingShards, (shard, to) -> to.varint(shard));
    }

    static DerivedStamps read(ByteReader in) {
        return new DerivedStamps(in.list(ShardStamp::read), in.list(ByteReader::small));
    }
}
