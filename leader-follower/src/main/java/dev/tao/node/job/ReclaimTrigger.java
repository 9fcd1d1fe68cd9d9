package dev.tao.node.job;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.Store;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntPredicate;

/** Queues a {@link ReclaimJob} now and then, if any shard has work for one. A schema with no table that never had an index costs no query. */
record ReclaimTrigger(Databases databases, Loop loop, Timings timings, WriteRouter leaders, IntPredicate leads) {
    /** There is one such job at a time. Its number is above that of every type, and below those that clients may pick. */
    private static final EdgeKey JOB = new EdgeKey(0, SystemTypes.JOBS, Short.MAX_VALUE);

    void start() {
        long periodMs = timings.ms(Timing.RECLAIM_POLL);
        new Periodic(loop, round -> check(round.thenRepeatAfter(periodMs))).startAfter(periodMs);
    }

    /** Yields whether there is work. */
    private void check(Callback<Boolean> done) {
        Schema schema = databases.cluster().schema();
        if (!leads.test((int) JOB.id())
                || (!schema.hasHadIndexes() && schema.tables().isEmpty())) {
            done.succeed(false);
            return;
        }
        Callbacks.<Store, Map<ListKey, Long>>all(
                databases.stores(),
                (store, read) -> loop.when(
                        store.inspector()
                                .counts(databases
                                        .shardsOf(store)
                                        .mapToObj(shard -> new ListKey(shard, SystemTypes.RECLAIMABLE))
                                        .toList()),
                        read),
                done.after(counts -> {
                    if (counts.stream().allMatch(Map::isEmpty)) {
                        done.succeed(false);
                        return;
                    }
                    Write.Put job = JobState.start(JobState.Kind.RECLAIM)
                            .put(schema, JOB, OptionalLong.empty(), new Condition(null, false));
                    leaders.route(new WriteRequest(null, Write.JobSteps.of(job)), done.mapping(queued -> true));
                }));
    }
}
