package dev.tao.protocol.job;

import java.util.List;

/**
 * The unfinished jobs of one database, for the status. Any token may read it, so it has nothing that narrows down whom
 * an erasure is of: no id, no shard and no cursor.
 *
 * @param listed the first few of the {@code count}
 * @param failure why they could not be read, in which case nothing else is known; empty if they could
 */
public record JobBacklog(String database, long count, List<Entry> listed, String failure) {
    /**
     * One job, as it was last stored.
     *
     * @param kind such as "erase" or "backfill"; "unknown" if only a later release knows it
     * @param description such as "the backfill of liked_by"
     * @param phase empty until it has stored a step
     * @param shardsDone how many shards the phase is through with; 0 also for a phase that does not go through them
     * @param rows how many it has written or deleted. Nothing knows how many are left.
     * @param idleMs since it last advanced
     * @param waitsFor what has held it up for long, if that is known; otherwise empty
     */
    public record Entry(
            String kind, String description, String phase, int shardsDone, long rows, long idleMs, String waitsFor) {}

    public static JobBacklog unread(String database, String failure) {
        return new JobBacklog(database, 0, List.of(), failure);
    }
}
