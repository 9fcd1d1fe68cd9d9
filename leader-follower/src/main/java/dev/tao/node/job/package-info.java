/**
 * Durable jobs: erasure, filling and clearing types and indexes, repair after lost commits, and deleting tombstones. The leader of a job's shard runs it
 * in small steps that are safe to repeat, and stores its progress after each. Start at {@link dev.tao.node.job.JobRunner}.
 */
@NullMarked
package dev.tao.node.job;

import org.jspecify.annotations.NullMarked;
