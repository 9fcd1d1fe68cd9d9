package dev.tao.node.job;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.sql.Store;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the jobs of the shards that a leader leads, one step at a time: each shard's oldest job, and the shards in turn.
 * It rests at least as long as it works, so a job slows down as the cluster does.
 */
public final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final long IDLE_MS = 100;
    private static final long RETRY_MS = 500;
    private static final long REST_MS_MAX = 2000;
    private static final int FAILURES_PER_WARNING = 20;
    static final Window OLDEST = new Window(Long.MAX_VALUE, Long.MIN_VALUE, true, null, 0, 1);

    /** Filling an inverse is this shard's job. */
    private static final int FIRST_SHARD = 0;

    private final JobContext bench;
    private final IntPredicate leads;

    /** Shards that may have a job, in the order of their turns. */
    private final Set<Integer> suspects = new LinkedHashSet<>();

    private final Set<Integer> inversesQueued = new HashSet<>();
    private long failuresInARow;

    public JobRunner(JobContext bench, IntPredicate leads) {
        this.bench = bench;
        this.leads = leads;
    }

    public void start() {
        new MarkerExpiry(bench, leads).start();
        idle();
    }

    private void idle() {
        bench.loop().schedule(IDLE_MS, this::turn);
    }

    /** Sees from the log when to look for work, so that an idle cluster is not polled. */
    public void notice(LogEntry entry) {
        boolean takenOver = entry.position().epoch() != entry.previous().epoch();
        if (takenOver
                || entry.rowChanges().stream().anyMatch(change -> change.key().type() == SystemTypes.JOBS)) {
            suspects.add(entry.shard());
        }
        if (takenOver && entry.shard() == FIRST_SHARD) {
            // A restore may have lost the jobs that were queued.
            inversesQueued.clear();
        }
    }

    private void turn() {
        suspects.removeIf(shard -> !leads.test(shard));
        queueInverses();
        if (suspects.isEmpty()) {
            idle();
            return;
        }
        Store store = bench.databases().storeOf(suspects.iterator().next());
        List<Integer> shards = suspects.stream()
                .filter(shard -> bench.databases().storeOf(shard).equals(store))
                .toList();
        shards.forEach(suspects::remove);
        long beganNanos = bench.loop().nanoTime();
        bench.loop().when(runOne(store, shards), moved -> rest(moved, beganNanos), failure -> retry(shards, failure));
    }

    private void rest(boolean moved, long beganNanos) {
        failuresInARow = 0;
        long workedMs = TimeUnit.NANOSECONDS.toMillis(bench.loop().nanoTime() - beganNanos);
        bench.loop().schedule(moved ? Math.min(REST_MS_MAX, workedMs) : IDLE_MS, this::turn);
    }

    private void retry(List<Integer> shards, TaoException failure) {
        // A change of leader fails a few steps, and is no news.
        if (++failuresInARow % FAILURES_PER_WARNING == 0) {
            LOG.warn("jobs are held up, and will be tried again: {}", failure.getMessage());
        }
        // The shard that failed goes last, so that it does not hold up the others.
        shards.stream().skip(1).forEach(suspects::add);
        suspects.add(shards.get(0));
        bench.loop().schedule(RETRY_MS, this::turn);
    }

    /** Gives whether anything moved. */
    private CompletableFuture<Boolean> runOne(Store store, List<Integer> shards) {
        return bench.onLoop(store.inspector()
                        .counts(shards.stream().map(JobRunner::queueOf).toList()))
                .thenCompose(counts -> {
                    List<Integer> busy = shards.stream()
                            .filter(shard -> counts.getOrDefault(queueOf(shard), 0L) > 0)
                            .toList();
                    if (busy.isEmpty()) {
                        return CompletableFuture.completedFuture(true);
                    }
                    busy.stream().skip(1).forEach(suspects::add);
                    int shard = busy.get(0);
                    suspects.add(shard);
                    return bench.onLoop(store.read(new Read.Range(queueOf(shard), OLDEST)))
                            .thenCompose(queue -> withItsSchema().thenCompose(schema -> step(shard, queue)));
                });
    }

    /** A job must know every type that has rows, which a schema from half a second ago may not. */
    private CompletableFuture<Schema> withItsSchema() {
        var known = new CompletableFuture<Schema>();
        bench.schemas().refresh(Callback.completing(known));
        return known;
    }

    private CompletableFuture<Boolean> step(int shard, Snapshot snapshot) {
        var queue = (Answer.Edges) snapshot.answer();
        if (queue.edges().isEmpty()) {
            return CompletableFuture.completedFuture(false);
        }
        Edge row = queue.edges().get(0);
        var key = new EdgeKey(shard, SystemTypes.JOBS, row.id2());
        JobState stored = JobState.of(bench.schema(), row.data());
        JobState job = stored.horizon() == 0 ? stored.upTo(row.version()) : stored;
        List<JobPhase> phases = switch (job.kind()) {
            case ERASE -> new EraseJob(bench).phases();
            case FILL_INVERSE -> new BackfillJob(bench).phases();
            case PURGE_TOMBSTONES -> new PurgeJob(bench).phases();
            case DROP_MARKERS -> new PurgeJob(bench).phasesForMarkers();
            case RESEND -> new AntiEntropyJob(bench).phases();
        };
        // Only one runner's step counts, should a deposed leader be at it too.
        var unchanged = new Condition(row.version(), null);
        // Erasures do not wait behind a long job of an operator's, which goes to the back after each step.
        OptionalLong place = job.kind() != JobState.Kind.ERASE && queue.more()
                ? OptionalLong.of(snapshot.position().stamp() / 1000 + 1)
                : OptionalLong.empty();
        return phases.get(job.phase()).step(job).thenCompose(next -> {
            boolean moved = !next.equals(job);
            if (!moved && place.isEmpty()) {
                return CompletableFuture.completedFuture(false);
            }
            Write save = next.phase() == phases.size()
                    ? finish(key, next, unchanged)
                    : Write.JobSteps.of(next.put(bench.schema(), key, place, unchanged));
            return bench.write(save, 0).thenApply(saved -> moved);
        });
    }

    private Write finish(EdgeKey key, JobState job, Condition unchanged) {
        var finished = new EdgeKey(key.id(), SystemTypes.FINISHED_JOBS, key.id2());
        return new Write.JobSteps(List.of(
                new Write.Delete(key, unchanged),
                job.finished().put(bench.schema(), finished, OptionalLong.empty(), Condition.NONE)));
    }

    /** The schema itself says that an inverse needs filling, so no crash can leave one without its job. */
    private void queueInverses() {
        for (int type : bench.schema().filling()) {
            if (leads.test(FIRST_SHARD) && inversesQueued.add(type)) {
                Write job = Write.JobSteps.of(JobState.backfilling(type)
                        .put(
                                bench.schema(),
                                new EdgeKey(FIRST_SHARD, SystemTypes.JOBS, type),
                                OptionalLong.empty(),
                                new Condition(null, false)));
                bench.loop().when(bench.write(job, 0), queued -> {}, failure -> inversesQueued.remove(type));
            }
        }
    }

    private static ListKey queueOf(int shard) {
        return new ListKey(shard, SystemTypes.JOBS);
    }
}
