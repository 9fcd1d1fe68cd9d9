package dev.tao.node.job;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SumIndex;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Adds up each list of a new sum. The scan only finds the lists: it skips to the end of one as soon as it has seen an
 * edge of it, and the list's own total records how far that has been added up.
 */
record SumBackfill(SumIndex sum, ClusterHolder cluster, ShardWalker walker) {
    private static final int STEP_EDGES = 1000;
    /** Fewer than a step's usual rows, since a commit reads each list by itself. */
    private static final int STEP_LISTS = 100;
    /** How many commits a long list gets in one step. */
    private static final int STEP_COMMITS = 10;

    void step(JobState job, Callback<StepResult> done) {
        walker.read(job, walker.lastShard(), ScanFilter.ofType(sum.source(), STEP_EDGES), done.after(page -> {
            List<ListKey> lists = page.rows().stream()
                    .map(row -> ((EdgeKey) row.key()).list())
                    .distinct()
                    .limit(STEP_LISTS)
                    .toList();
            extend(lists, STEP_COMMITS, done.mapping(incomplete -> {
                JobState next = placeAfter(page, lists, incomplete);
                return new StepResult(
                        next.plusRows(lists.size()), next.progress().shard() > walker.lastShard());
            }));
        }));
    }

    /** Yields the lists that still have edges to add. */
    private void extend(List<ListKey> lists, int commitsLeft, Callback<List<ListKey>> done) {
        if (lists.isEmpty() || commitsLeft == 0) {
            done.succeed(lists);
            return;
        }
        walker.writeAll(
                lists.stream()
                        .<Write>map(list -> new IndexRepair.Sum(list, sum.number(), false))
                        .toList(),
                0,
                done.after(results -> extend(
                        IntStream.range(0, lists.size())
                                .filter(i -> results.get(i).outcome() == Outcome.UNFINISHED)
                                .mapToObj(lists::get)
                                .toList(),
                        commitsLeft - 1,
                        done)));
    }

    private JobState placeAfter(JobPage page, List<ListKey> lists, List<ListKey> incomplete) {
        if (!incomplete.isEmpty()) {
            return at(page.reached(), incomplete.get(0), -1);
        }
        if (lists.isEmpty()) {
            return page.reached();
        }
        ListKey last = lists.get(lists.size() - 1);
        ScanCursor reached = page.reached().progress().after();
        return lists.size() == STEP_LISTS || last.equals(new ListKey(reached.id(), reached.type()))
                ? at(page.reached(), last, Long.MAX_VALUE)
                : page.reached();
    }

    private JobState at(JobState job, ListKey list, long afterId2) {
        return job.at(cluster.shardOf(list.id()), new ScanCursor(list.id(), list.typeIndex(), afterId2));
    }
}
