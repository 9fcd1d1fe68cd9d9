package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SystemTypes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Deletes the tombstones that only guard against late deliveries, those of list entries and of expired edges, up to a
 * horizon. Commits list them in edges of {@link SystemTypes#RECLAIMABLE}, so it scans no table.
 */
record ReclaimJob(Databases databases, Loop loop, ClusterReader reader, ShardWalker walker, PurgeJob purge) {
    /** Each edge counts as one row, and as one more for about every tombstone that it lists. */
    private static final int STEP_ROWS = 1000;

    private static final int TOMBSTONE_BYTES = 20;

    List<JobPhase> phases() {
        List<JobPhase> phases = new ArrayList<>();
        phases.add(JobPhase.unstored("fix_horizon", this::fixHorizon));
        phases.add(JobPhase.unstored("pass_horizon", (job, done) -> walker.pass(job.horizon(), job, done)));
        phases.addAll(purge.phasesAgainstLateDeliveries());
        phases.add(new JobPhase("reclaim", this::reclaim));
        return phases;
    }

    private void fixHorizon(JobState job, Callback<StepResult> done) {
        reader.highestStamp(done.mapping(stamp -> StepResult.phaseEnded(job.withHorizon(stamp))));
    }

    private void reclaim(JobState job, Callback<StepResult> done) {
        List<Write> writes = new ArrayList<>();
        walker.takePages(
                job,
                STEP_ROWS,
                (at, read) -> planOldest(at.shard(), job.horizon(), writes, read),
                done.after(result -> walker.writeAll(writes, 0, done.mapping(written -> result))));
    }

    /** A shard's next page starts where this one did, since these edges are gone by then. */
    private void planOldest(int shard, long horizon, List<Write> writes, Callback<ShardWalker.PageEnd> done) {
        var list = new ListKey(shard, SystemTypes.RECLAIMABLE);
        var oldest = new Read.Range(list, new Window(horizon, Long.MIN_VALUE, true, null, 0, STEP_ROWS / 2));
        loop.when(databases.storeOf(shard).read(oldest), done.mapping(snapshot -> {
            var page = (Answer.Edges) snapshot.answer();
            Iterator<Edge> edges = page.edges().iterator();
            long rows = 0;
            while (rows < STEP_ROWS && edges.hasNext()) {
                Edge edge = edges.next();
                writes.add(new CleanUp.Reclaim(list.edgeTo(edge.id2())));
                rows += 1 + edge.data().size() / TOMBSTONE_BYTES;
            }
            return new ShardWalker.PageEnd(rows, edges.hasNext() || page.more() ? ScanCursor.START : null);
        }));
    }
}
