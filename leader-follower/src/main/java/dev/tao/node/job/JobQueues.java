package dev.tao.node.job;

import static dev.tao.protocol.job.JobState.queueOf;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/**
 * Finds the jobs of the shards that a leader leads. The shards take turns, and so do the jobs of each, so one that waits
 * holds up no other. A job that only a later release understands is passed over, and reported.
 */
final class JobQueues {
    private final Databases databases;
    private final Loop loop;
    private final JobPlans plans;
    private final IntPredicate leads;
    /** Shards that may have a job, in the order of their turns. */
    private final Set<Integer> candidates = new LinkedHashSet<>();
    /** By shard, the last job that had a turn, unless that was at the end of the queue. */
    private final Map<Integer, EdgeCursor> cursors = new HashMap<>();

    private final Set<Integer> shardsWithUnknownJobs = new TreeSet<>();

    JobQueues(Databases databases, Loop loop, JobPlans plans, IntPredicate leads) {
        this.databases = databases;
        this.loop = loop;
        this.plans = plans;
        this.leads = leads;
    }

    void onChanged(int shard) {
        candidates.add(shard);
    }

    boolean areEmpty() {
        candidates.removeIf(shard -> !leads.test(shard));
        return candidates.isEmpty();
    }

    Optional<Integer> shardWithUnknownJob() {
        return shardsWithUnknownJobs.stream().filter(leads::test).findFirst();
    }

    /** Reads up to {@code jobsMax} jobs whose turn has come, from one database. The queues must not be empty. */
    void next(int jobsMax, Callback<List<QueuedJob>> done) {
        Store store = databases.storeOf(candidates.iterator().next());
        List<Integer> shards = candidates.stream()
                .filter(shard -> databases.storeOf(shard).equals(store))
                .toList();
        shards.forEach(candidates::remove);
        Callback<List<QueuedJob>> keepingShards = Callback.of(done::succeed, failure -> {
            candidates.addAll(shards);
            done.fail(failure);
        });
        loop.when(
                store.inspector().counts(shards.stream().map(JobState::queueOf).toList()),
                keepingShards.after(counts -> {
                    List<Integer> busy = new ArrayList<>();
                    for (int shard : shards) {
                        if (counts.containsKey(queueOf(shard))) {
                            busy.add(shard);
                        } else {
                            shardsWithUnknownJobs.remove(shard);
                            cursors.remove(shard);
                        }
                    }
                    List<Integer> due = busy.stream().limit(jobsMax).toList();
                    candidates.addAll(busy.subList(due.size(), busy.size()));
                    candidates.addAll(due);
                    Callbacks.<Integer, List<QueuedJob>>all(
                            due,
                            (shard, read) -> read(store, shard, jobsMax / due.size(), read),
                            keepingShards.mapping(
                                    each -> each.stream().flatMap(List::stream).toList()));
                }));
    }

    private void read(Store store, int shard, int jobsMax, Callback<List<QueuedJob>> done) {
        var window = new Window(Long.MAX_VALUE, Long.MIN_VALUE, true, cursors.remove(shard), 0, jobsMax);
        loop.when(store.read(new Read.Range(queueOf(shard), window)), done.mapping(snapshot -> {
            var page = (Answer.Edges) snapshot.answer();
            List<QueuedJob> jobs = new ArrayList<>();
            for (Edge row : page.edges()) {
                decodeIfKnown(row)
                        .ifPresentOrElse(
                                state ->
                                        jobs.add(new QueuedJob(queueOf(shard).edgeTo(row.id2()), row.version(), state)),
                                () -> shardsWithUnknownJobs.add(shard));
                if (page.more()) {
                    cursors.put(shard, row.cursor());
                }
            }
            return jobs;
        }));
    }

    private Optional<JobState> decodeIfKnown(Edge row) {
        try {
            return Optional.of(JobState.of(databases.cluster().schema(), row.data()))
                    .filter(job -> !plans.remaining(job).isEmpty());
        } catch (MalformedException e) {
            // Otherwise one row would stop every leader that takes its shard.
            return Optional.empty();
        }
    }
}
