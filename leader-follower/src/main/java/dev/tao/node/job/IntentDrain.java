package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.sql.Inspector;

/**
 * The step that waits until every intent that existed when its phase began has been resolved. Such an intent was decided
 * under the schema and against the rows of its own time, and a scan does not see the rows that it will write.
 */
record IntentDrain(ClusterReader reader, ShardWalker walker) implements Drain {
    @Override
    public void check(JobState job, Callback<StepResult> done) {
        long awaited = job.progress().awaited();
        reader.fromEveryShard(
                store -> store.inspector().pendingIntents(), Inspector.Backlog::shards, done.after(pending -> {
                    if (pending.stream().allMatch(each -> each.count() == 0 || each.oldestStamp() > awaited)) {
                        done.succeed(StepResult.phaseEnded(job));
                    } else {
                        // On a busy shard whose stamps are behind, new intents would otherwise keep passing for old
                        // ones.
                        walker.pass(awaited, job, done.mapping(passed -> StepResult.phaseContinues(passed.job())));
                    }
                }));
    }
}
