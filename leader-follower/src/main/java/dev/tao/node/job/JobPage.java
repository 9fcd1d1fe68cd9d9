package dev.tao.node.job;

import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.KeyedRow;
import java.util.List;

/**
 * The rows that a step has read.
 *
 * @param reached the job, at the place after them
 * @param isLast whether nothing is left to read
 */
record JobPage(List<KeyedRow> rows, JobState reached, boolean isLast) {}
