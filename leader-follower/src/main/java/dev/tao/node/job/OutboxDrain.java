package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;

/** The step that waits until every message that was in an outbox when its phase began has been delivered. */
record OutboxDrain(ClusterReader reader) implements Drain {
    @Override
    public void check(JobState job, Callback<StepResult> done) {
        reader.oldestMessage(done.mapping(
                oldest -> new StepResult(job, oldest > job.progress().awaited())));
    }
}
