package dev.tao.protocol.wire;

import dev.tao.protocol.job.JobBacklog;
import java.util.List;

/**
 * The live nodes, the databases, and the shards that are moving or unsettled.
 *
 * @param problems a sentence for each shard that needs {@code tao recover}
 * @param lastKnown the ids of those nodes that are listed from memory or by a lapsed heartbeat, and may be dead
 * @param jobs those of each database
 */
public record ClusterStatus(
        List<Member> nodes,
        List<Database> databases,
        List<Move> moves,
        List<String> problems,
        List<Long> lastKnown,
        List<JobBacklog> jobs) {
    /** A message or an intent that has waited longer is a problem. */
    public static final long OVERDUE_MS = 5000;
    /**
     * A live node.
     *
     * @param role "leader", "follower", "replica-leader", or "stand-in" for a follower that leads while no leader is alive
     * @param leads its shards, in order
     */
    public record Member(long id, String role, String address, String tier, String region, List<Integer> leads) {
        public int shards() {
            return leads.size();
        }

        public boolean standsIn() {
            return role.equals("stand-in");
        }
    }

    /**
     * One database.
     *
     * @param holds its shards, in order
     * @param leaderless how many of them have no live leader
     * @param pendingInverses the messages in its outbox: inverses, list entries and the outcomes of transactions
     * @param intents the parts of transactions that are prepared on its shards and not resolved
     * @param overdueIntents the oldest few of those that have waited over {@link #OVERDUE_MS}
     * @param failure why it could not be read, in which case only {@code holds} is known; empty if it could
     */
    public record Database(
            String name,
            List<Integer> holds,
            int leaderless,
            long pendingInverses,
            long oldestPendingMs,
            long intents,
            long oldestIntentMs,
            List<OverdueIntent> overdueIntents,
            String failure) {
        public int shards() {
            return holds.size();
        }
    }

    /**
     * A part of a transaction that waits for its coordinator.
     *
     * @param coordinator the shard that decides the transaction
     * @param rows the first few that it holds, as users would write them
     */
    public record OverdueIntent(
            int shard, int coordinator, String coordinatorDatabase, long ageMs, List<String> rows, int rowCount) {}

    /**
     * A move under way, or the deletion of a copy that is no longer needed.
     *
     * @param stage "starting", "copying", "verifying", "switching", and once {@code to} serves the shard, "keeping" and "clearing"
     * @param rows how many the stage has handled
     */
    public record Move(int shard, String from, String to, String stage, long rows) {
        public boolean hasArrived() {
            return stage.equals("keeping") || stage.equals("clearing");
        }
    }

    public boolean isLastKnown(Member node) {
        return lastKnown.contains(node.id);
    }
}
