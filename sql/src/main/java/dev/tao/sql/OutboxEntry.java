package dev.tao.sql;

import dev.tao.protocol.shard.KeyedRow;
import java.util.List;

/**
 * An outbox row: the inverses that one commit on one shard owes to shards elsewhere.
 *
 * @param firstStamp the stamp of the earliest write in it; the id has the latest
 */
public record OutboxEntry(Id id, long firstStamp, List<KeyedRow> inverses) {
    /**
     * The shard that owes the inverses, and a stamp of its own.
     *
     * @param token drawn for each commit. A restored shard can reach a stamp again, and the delivery of the parcel that
     *     was lost must not remove the new one.
     */
    public record Id(int shard, long stamp, long token) {
        public static final Id BEFORE_ALL = after(-1, 0);

        /** Where a walk through the outbox goes on. */
        public static Id after(int shard, long stamp) {
            return new Id(shard, stamp, Long.MAX_VALUE);
        }
    }
}
