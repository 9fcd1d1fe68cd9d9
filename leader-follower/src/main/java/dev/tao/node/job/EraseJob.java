package dev.tao.node.job;

import dev.tao.node.commit.CommitClock;
import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.SharedEdges;
import dev.tao.sql.DatabaseState;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Deletes the edges of an erased object. Those that start at it are on its own shard, and deleting them deletes their
 * derived rows too. One-way edges that point at it can be on any shard. Each edge is deleted only at the version that was
 * seen, so one that is written anew stays, and a step that a deposed leader repeats later deletes nothing.
 */
record EraseJob(ClusterHolder cluster, ClusterReader reader, ShardWalker walker, OutboxDrain outboxes, Loop loop) {
    List<JobPhase> phases() {
        return List.of(
                new JobPhase("delete_own_edges", this::deleteOwnEdges),
                new JobPhase("fix_horizon", this::fixHorizon),
                new JobPhase("mark_shards", this::markShards),
                new JobPhase("delete_pointing_edges", this::deletePointingEdges),
                new JobPhase("drain", outboxes),
                // For the tombstones that the markers send back.
                new JobPhase("drain_again", outboxes));
    }

    /** In this phase the horizon is the stamp of the erasure itself. */
    private void deleteOwnEdges(JobState job, Callback<StepResult> done) {
        int home = cluster.shardOf(job.subject().id());
        var filter = ScanFilter.edgesFrom(
                job.subject().id(), types(job, AssocType::from, type -> true), ShardWalker.STEP_ROWS);
        deleteOld(job.at(home, job.progress().after()), home, filter, done);
    }

    /** Other shards have other clocks, so every edge that they hold by now counts as older than the erasure. */
    private void fixHorizon(JobState job, Callback<StepResult> done) {
        reader.highestStamp(done.mapping(stamp -> StepResult.phaseEnded(job.withHorizon(stamp))));
    }

    private void markShards(JobState job, Callback<StepResult> done) {
        if (pointingTypes(job).isEmpty()) {
            passHorizon(job, done);
            return;
        }
        JobState.Subject erased = job.subject();
        walker.writeToEach(
                job,
                shard -> shard == cluster.shardOf(erased.id())
                        ? ErasureRows.markHomeAgain(cluster.current(), erased.object(), erased.sharedEdges())
                        : ErasureRows.mark(cluster.current(), shard, erased.object(), erased.sharedEdges()),
                done);
    }

    /** On a database whose clock is behind, a later write would otherwise look older than the erasure. */
    private void passHorizon(JobState job, Callback<StepResult> done) {
        reader.states(done.after(states -> {
            if (states.stream().allMatch(state -> isPast(job.horizon(), state))) {
                done.succeed(StepResult.phaseEnded(job));
            } else {
                walker.raising(same -> Gates.NONE).run(job, done);
            }
        }));
    }

    /** A database's clock says where its stamps will be only while it agrees with the leaders'. */
    private boolean isPast(long stamp, DatabaseState state) {
        return state.clockMicros() > stamp
                && Math.abs(state.clockMicros() - loop.wallMicros()) <= CommitClock.TOLERANCE_MICROS;
    }

    private void deletePointingEdges(JobState job, Callback<StepResult> done) {
        var filter = ScanFilter.edgesTo(job.subject().id(), pointingTypes(job), ShardWalker.STEP_ROWS);
        deleteOld(job, walker.lastShard(), filter, done);
    }

    private void deleteOld(JobState job, int lastShard, ScanFilter filter, Callback<StepResult> done) {
        walker.scan(
                job,
                lastShard,
                filter,
                (edges, planned) -> planned.succeed(edges.stream()
                        .filter(edge -> edge.row().imported() || edge.row().version() <= job.horizon())
                        .map(EraseJob::deleteIfUnchanged)
                        .toList()),
                done);
    }

    private static Write deleteIfUnchanged(KeyedRow edge) {
        return Write.JobSteps.of(
                new Write.Delete(edge.key(), new Condition(edge.row().version(), null)));
    }

    /** Returns the types whose edges to the object can be found only by scanning every shard: those with no inverse, or not yet a whole one. */
    private List<Integer> pointingTypes(JobState job) {
        return types(
                job,
                AssocType::to,
                type -> !type.hasInverse() || cluster.schema().filling().contains(type.inverse()));
    }

    private List<Integer> types(JobState job, Function<AssocType, String> end, Predicate<AssocType> wanted) {
        String own = cluster.schema().type(job.subject().type()).name();
        List<String> ends =
                job.subject().sharedEdges() == SharedEdges.KEEP ? List.of(own) : List.of(own, AssocType.ANY);
        return cluster.schema().assocTypes().stream()
                .filter(type -> ends.contains(end.apply(type)) && wanted.test(type))
                .map(AssocType::number)
                .toList();
    }
}
