package dev.tao.node.job;

import dev.tao.protocol.job.JobState;

/**
 * What one step of a job has achieved.
 *
 * @param job the state to store; if it is unchanged and the phase goes on, the job is waiting for something
 */
record StepResult(JobState job, boolean endsPhase) {
    static StepResult phaseEnded(JobState job) {
        return new StepResult(job, true);
    }

    static StepResult phaseContinues(JobState job) {
        return new StepResult(job, false);
    }
}
