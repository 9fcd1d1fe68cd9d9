package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.job.JobState;

/** A step that waits for work up to the highest stamp at its phase's start. Later work cannot keep it waiting. */
interface Drain extends Callbacks.Step<JobState, StepResult> {
    ClusterReader reader();

    /** Ends the phase if nothing up to the job's awaited stamp is left. */
    void check(JobState job, Callback<StepResult> done);

    @Override
    default void run(JobState job, Callback<StepResult> done) {
        if (job.progress().awaited() == 0) {
            reader().highestStamp(done.after(stamp -> check(job.awaiting(stamp), done)));
        } else {
            check(job, done);
        }
    }
}
