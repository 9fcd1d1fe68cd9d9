package dev.tao.node.commit;

import dev.tao.protocol.shard.Position;
import dev.tao.sql.ShardRow;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Sorts a commit's shards by their locked rows. A write is decided, or even refused, only on a shard that this leader
 * owns and that is at its cache's position.
 *
 * @param passed the shards that may be written, by number
 * @param skipped those that a cautious commit found locked by another session. {@link CommitResult} describes the rest.
 */
record Fence(
        Map<Integer, LockedShard> passed,
        Set<Integer> skipped,
        Set<Integer> lost,
        Set<Integer> diverged,
        Set<Integer> unsupported,
        boolean schemaIsOld) {
    static Fence check(GroupCommit commit, Map<Integer, ShardRow> locked) {
        Map<Integer, LockedShard> passed = new HashMap<>();
        Set<Integer> skipped = new TreeSet<>();
        Set<Integer> lost = new TreeSet<>();
        Set<Integer> diverged = new TreeSet<>();
        Set<Integer> unsupported = new TreeSet<>();
        boolean schemaIsOld = false;
        int schemaVersion = commit.cluster().schema().version();
        for (Map.Entry<Integer, Position> expected : commit.expected().entrySet()) {
            int shard = expected.getKey();
            ShardRow row = locked.get(shard);
            if (row == null && commit.knownLocks() != null) {
                skipped.add(shard);
            } else if (row == null || row.owner() != commit.leaderId()) {
                lost.add(shard);
            } else if (!row.position().equals(expected.getValue())) {
                diverged.add(shard);
            } else if (row.gates().unknown().anyRequired()) {
                unsupported.add(shard);
            } else if (row.gates().schemaVersion() > schemaVersion) {
                schemaIsOld = true;
            } else {
                passed.put(shard, new LockedShard(row, schemaVersion));
            }
        }
        return new Fence(passed, skipped, lost, diverged, unsupported, schemaIsOld);
    }
}
