package dev.tao.node.job;

import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;

/** A job as its row in a queue has it. */
record QueuedJob(EdgeKey key, long version, JobState state) {
    int shard() {
        return (int) key.id();
    }
}
