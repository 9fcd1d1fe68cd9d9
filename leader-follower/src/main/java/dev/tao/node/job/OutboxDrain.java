package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.sql.Inspector;

/** The step that waits until every message that was in an outbox when its phase began has been delivered. */
record OutboxDrain(ClusterReader reader) implements Drain {
    @Override
    public void check(JobState job, Callback<StepResult> done) {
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
