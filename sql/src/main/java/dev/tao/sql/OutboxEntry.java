package dev.tao.sql;

import dev.tao.protocol.write.OutboxMessage;
import java.util.List;

/**
 * An outbox row: the messages that one commit on one shard must still deliver to other shards.
 *
 * @param firstStamp the stamp of the earliest write that it covers; the id has the latest
 */
public record OutboxEntry(Id id, long firstStamp, List<OutboxMessage> messages) {
    /**
     * The sending shard, and the stamp of the commit there.
     *
     * @param token drawn at random for each commit. A restored shard can reach a stamp again, and the late delivery of
     *     an entry that the restore lost must not remove the new entry.
     */
    public record Id(int shard, long stamp, long token) {
        public static final Id BEFORE_ALL = after(-1, 0);

        /** Returns the id from which to read the entries past a stamp. */
        public static Id after(int shard, long stamp) {
            return new Id(shard, stamp, Long.MAX_VALUE);
        }
    }
}
