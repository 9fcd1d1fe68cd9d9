package dev.tao.node.job;

import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.job.JobState;

/**
 * One phase of a job. Its steps must be safe to repeat, even much later.
 *
 * @param name what a job's row stores, so a released name must never change
 */
record JobPhase(String name, Callbacks.Step<JobState, StepResult> step) {}
