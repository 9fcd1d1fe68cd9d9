package dev.tao.node.leader;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.expiry.ExpiryPoller;
import dev.tao.node.job.JobRunner;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.Subscribers;
import dev.tao.protocol.shard.LogEntry;

/** Passes each change of a leader's cache to the parts that follow the log. */
record LeaderCacheListener(
        LedShards ledShards, JobRunner jobs, ExpiryPoller expiry, Subscribers subscribers, RepairTrigger repair)
        implements GraphCache.Listener {
    @Override
    public boolean keepsFresh(int shard) {
        return ledShards.leads(shard);
    }

    @Override
    public void onApplied(LogEntry entry) {
        ledShards.onApplied(entry);
        jobs.notice(entry);
        expiry.notice(entry);
        subscribers.push(entry);
    }

    /** History may have been lost, so the shard needs a new epoch before it takes another write. */
    @Override
    public void onDropped(int shard) {
        ledShards.resign(shard);
    }

    @Override
    public void onHistoryLost() {
        repair.raise();
    }
}
