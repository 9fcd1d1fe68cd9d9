package dev.tao.protocol.write;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Where a write's derived rows are.
 *
 * @param stored the shards that have theirs, each with a stamp at which it does
 * @param pendingShards the shards whose rows may still be in the outbox
 */
public record DerivedStamps(List<ShardStamp> stored, List<Integer> pendingShards) {
    public static final DerivedStamps NONE = new DerivedStamps(List.of(), List.of());

    /** A shard, and a stamp that it has reached. */
    public record ShardStamp(int shard, long stamp) {}

    public static DerivedStamps pendingOn(List<Integer> shards) {
        return shards.isEmpty() ? NONE : new DerivedStamps(List.of(), shards);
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
        out.list(stored, (reached, to) -> to.varint(reached.shard()).varint(reached.stamp()));
        out.list(pendingShards, (shard, to) -> to.varint(shard));
    }

    static DerivedStamps read(ByteReader in) {
        return new DerivedStamps(
                in.list(from -> new ShardStamp(from.small(), from.natural())), in.list(ByteReader::small));
    }
}
