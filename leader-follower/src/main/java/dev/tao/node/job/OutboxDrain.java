package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.job.JobState;
import dev.tao.sql.Inspector;

/** The step that waits until every message that was in an outbox when its phase began has been delivered. */
record OutboxDrain(ClusterReader reader) implements Callbacks.Step<JobState, StepResult> {
    @Override
    public void run(JobState job, Callback<StepResult> done) {
        if (job.progress().awaited() == 0) {
            reader.highestStamp(done.after(stamp -> check(job.awaiting(stamp), done)));
        } else {
            check(job, done);
        }
    }

    private void check(JobState job, Callback<StepResult> done) {
        long awaited = job.progress().awaited();
        reader.fromEveryShard(
                store -> store.inspector().pendingInverses(),
                Inspector.Backlog::shards,
                done.mapping(backlogs -> new StepResult(
                        job,
                        backlogs.stream()
                                .allMatch(backlog -> backlog.inverses() == 0 || backlog.oldestStamp() > awaited))));
    }
}
