package dev.tao.node.job;

import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Queues a job for each type or index that the schema says needs filling or clearing, so no crash can leave one without.
 * Both jobs have the type's number, so a clearing begins only once the type's backfill has ended.
 */
final class SchemaJobs {
    private static final int SHARD = 0;

    private final ClusterHolder cluster;
    private final WriteRouter leaders;
    private final IntPredicate leads;
    /** The numbers under which a job is known to be queued. */
    private final Set<Long> queued = new HashSet<>();

    SchemaJobs(ClusterHolder cluster, WriteRouter leaders, IntPredicate leads) {
        this.cluster = cluster;
        this.leaders = leaders;
        this.leads = leads;
    }

    /** A restore may have lost the jobs that were queued. */
    void onTakenOver(int shard) {
        if (shard == SHARD) {
            queued.clear();
        }
    }

    void onEnded(EdgeKey job) {
        if (job.id() == SHARD) {
            queued.remove(job.id2());
        }
    }

    void queueMissing() {
        if (leads.test(SHARD)) {
            Schema schema = cluster.schema();
            schema.filling().forEach(type -> queue(type, JobState.backfilling(type)));
            schema.clearing().forEach(type -> queue(type, JobState.clearing(type)));
        }
    }

    private void queue(long number, JobState job) {
        if (queued.add(number)) {
            var key = new EdgeKey(SHARD, SystemTypes.JOBS, number);
            leaders.route(
                    new WriteRequest(
                            null,
                            Write.JobSteps.of(
                                    job.put(cluster.schema(), key, OptionalLong.empty(), new Condition(null, false)))),
                    Callback.of(stored -> {}, failure -> queued.remove(number)));
        }
    }
}
