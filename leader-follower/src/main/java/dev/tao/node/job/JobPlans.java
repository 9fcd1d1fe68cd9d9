package dev.tao.node.job;

import dev.tao.node.inspect.AuditReader;
import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.inspect.Repairer;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The phases of each kind of job, in order. */
final class JobPlans {
    private final Map<JobState.Kind, List<JobPhase>> plans = new EnumMap<>(JobState.Kind.class);

    JobPlans(Databases databases, Loop loop, Timings timings, SchemaManager schemas, WriteRouter leaders) {
        ClusterHolder cluster = databases.cluster();
        var reader = new ClusterReader(databases, loop);
        var walker = new ShardWalker(databases, loop, leaders, new PacedWrites(leaders, loop));
        var outboxes = new OutboxDrain(reader);
        var intents = new IntentDrain(reader, walker);
        var lists = new ListWalker(databases, loop);
        var erase = new EraseJob(
                cluster,
                reader,
                walker,
                new ErasedEdges(cluster, walker, lists),
                new Referrers(databases, reader, walker, lists, timings),
                intents,
                outboxes);
        var purge = new PurgeJob(reader, walker, outboxes, leaders);
        for (JobState.Kind kind : JobState.Kind.values()) {
            plans.put(
                    kind,
                    switch (kind) {
                        case ERASE -> erase.phases();
                        case CASCADE -> erase.phasesForCascade();
                        case BACKFILL -> new BackfillJob(cluster, reader, walker, intents, outboxes, schemas).phases();
                        case CLEAR -> new ClearJob(cluster, walker, intents, outboxes, schemas).phases();
                        case RECLAIM -> new ReclaimJob(databases, loop, reader, walker, purge).phases();
                        case PURGE_TOMBSTONES -> purge.phases();
                        case ANTI_ENTROPY ->
                            new AntiEntropyJob(
                                            databases.cluster(),
                                            reader,
                                            new AuditReader(databases, loop, true),
                                            new Repairer(leaders, loop),
                                            walker,
                                            intents,
                                            outboxes)
                                    .phases();
                        case DROP_MARKERS -> purge.phasesForMarkers();
                    });
        }
    }

    /** Returns a job's phases from its present one on, or none if only a later release knows its kind or that phase. */
    List<JobPhase> remaining(JobState job) {
        String present = job.progress().phase();
        return plans.getOrDefault(job.kind(), List.of()).stream()
                .dropWhile(phase -> !present.isEmpty() && !phase.name().equals(present))
                .toList();
    }
}
