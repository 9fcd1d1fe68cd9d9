package dev.tao.node.job;

import dev.tao.protocol.job.JobState;
import java.util.concurrent.CompletableFuture;

/** A part of a job. A step gives the state to store; the same state again means that it is waiting for something. */
interface JobPhase {
    CompletableFuture<JobState> step(JobState job);
}
