package dev.tao.node.job;

import dev.tao.protocol.job.JobState;
import org.jspecify.annotations.Nullable;

/**
 * What one step of a job has achieved.
 *
 * @param job the state to store; if it is unchanged and the phase goes on, the job is waiting for something
 * @param cascade if present, the job goes through this state's phases first, and then returns to {@code job}
 */
record StepResult(JobState job, boolean endsPhase, @Nullable JobState cascade) {
    StepResult(JobState job, boolean endsPhase) {
        this(job, endsPhase, null);
    }

    static StepResult phaseEnded(JobState job) {
        return new StepResult(job, true);
    }

    static StepResult phaseContinues(JobState job) {
        return new StepResult(job, false);
    }
}
