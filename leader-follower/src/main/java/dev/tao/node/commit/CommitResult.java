package dev.tao.node.commit;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.sql.OutboxEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The result of committing a batch.
 *
 * @param decisions one for each write, in order; empty where the write was left for a later batch
 * @param countsRead the counts that the cache lacked, as they were before the batch
 * @param lost shards that another leader, or another database, now has
 * @param diverged shards that this leader still owns but that are not at its cache's position
 * @param unsupported shards that were skipped because of a gate that only a later release knows
 * @param schemaIsOld whether a shard was skipped because it has been written under a newer schema
 * @param parked by their place in the batch, the writes that wait for an intent, with its key
 * @param locks what a cautious commit found locked, and so skipped
 */
public record CommitResult(
        List<Optional<WriteDecision>> decisions,
        List<LogEntry> log,
        List<OutboxEntry> outboxEntries,
        Map<ListKey, Long> countsRead,
        Set<Integer> lost,
        Set<Integer> diverged,
        Set<Integer> unsupported,
        boolean schemaIsOld,
        LockedRows locks,
        Map<Integer, EdgeKey> parked) {}
