package dev.tao.node.job;

import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.job.JobState;
import java.util.function.Predicate;

/**
 * One phase of a job. Its steps must be safe to repeat, even much later.
 *
 * @param name what a job's row stores, so a released name must never change
 * @param storesItsEnd whether the next phase must wait until this one's end is stored. That stops a deposed leader, so
 *     it is needed wherever a phase fixes what later ones may delete.
 */
record JobPhase(String name, Callbacks.Step<JobState, StepResult> step, boolean storesItsEnd) {
    JobPhase(String name, Callbacks.Step<JobState, StepResult> step) {
        this(name, step, true);
    }

    /** Returns a phase that the next follows at once, unless its last step has written rows. */
    static JobPhase unstored(String name, Callbacks.Step<JobState, StepResult> step) {
        return new JobPhase(name, step, false);
    }

    /** Returns the same phase, which ends without a step for a job that does not need it. */
    JobPhase onlyIf(Predicate<JobState> isNeeded) {
        return new JobPhase(
                name,
                (job, done) -> {
                    if (isNeeded.test(job)) {
                        step.run(job, done);
                    } else {
                        done.succeed(StepResult.phaseEnded(job));
                    }
                },
                storesItsEnd);
    }
}
