package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.job.JobState;
import java.util.List;

/**
 * Finishes an erasure: it deletes the object's edges, and then deals with the objects that refer to it.
 *
 * <p>Those are taken a batch at a time. The job stores its own state aside, becomes a cascade that does for the whole
 * batch what it has done for one object, and then returns. A cascade can do the same in turn, so one job walks all the
 * descendants, depth first. It never waits for another erasure, and a cycle ends at an object that is already gone.
 */
record EraseJob(
        ClusterHolder cluster,
        ClusterReader reader,
        ShardWalker walker,
        ErasedEdges edges,
        Referrers referrers,
        IntentDrain intents,
        OutboxDrain outboxes) {
    List<JobPhase> phases() {
        return List.of(
                JobPhase.unstored("await_intents", intents),
                // In this phase the horizon is the stamp of the erasure itself.
                JobPhase.unstored("delete_own_edges", edges::deleteOwn),
                new JobPhase("fix_horizon", this::fixHorizon),
                JobPhase.unstored("mark_shards", this::markShards),
                JobPhase.unstored("delete_pointing_edges", edges::deletePointing),
                JobPhase.unstored("drain_referrers", outboxes).onlyIf(referrers::mayExist),
                JobPhase.unstored("find_referrers", referrers::findBatch),
                JobPhase.unstored("delete_pointing_at_gathered", edges::deletePointingAtGathered),
                JobPhase.unstored("pass_cascades", (job, done) -> walker.pass(job.cutoff(), job, done))
                        .onlyIf(job -> job.cutoff() != 0),
                JobPhase.unstored("drain", outboxes),
                // For the tombstones that the markers send back.
                JobPhase.unstored("drain_again", outboxes),
                // For the entries that those move.
                JobPhase.unstored("drain_entries", outboxes)
                        .onlyIf(job -> !cluster.schema().lists().isEmpty()));
    }

    /** A cascade marks its objects on their own shards only, since a marker for each on every shard would cost far more than all the rest. */
    List<JobPhase> phasesForCascade() {
        return List.of(
                new JobPhase("apply_on_erase", referrers::applyOnErase),
                JobPhase.unstored("await_intents", intents)
                        .onlyIf(job -> !job.erased().isEmpty()),
                JobPhase.unstored("delete_own_edges", edges::deleteOwn),
                JobPhase.unstored("delete_pointing_edges", edges::gatherOrDeletePointing),
                JobPhase.unstored("drain_referrers", outboxes).onlyIf(referrers::mayExist),
                JobPhase.unstored("find_referrers", referrers::findBatch));
    }

    /** Other shards have other clocks, so every edge that they hold by now counts as older than the erasure. */
    private void fixHorizon(JobState job, Callback<StepResult> done) {
        reader.highestStamp(done.mapping(stamp -> StepResult.phaseEnded(job.withHorizon(stamp))));
    }

    private void markShards(JobState job, Callback<StepResult> done) {
        if (!edges.isPointedAt(job)) {
            // On a database whose clock is behind, a later write would otherwise look older than the erasure.
            walker.pass(job.horizon(), job, done);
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
}
