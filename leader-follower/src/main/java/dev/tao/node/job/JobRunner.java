package dev.tao.node.job;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.Store;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the jobs of the shards that a leader leads, one step at a time: each shard's oldest job, and the shards in turn.
 * It rests at least as long as it works, so a job slows down as the cluster does. A job that only a later release
 * understands is passed over, and reported.
 */
public final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final int FAILURES_PER_WARNING = 20;

    /** The shard whose queue takes the backfills. */
    private static final int FIRST_SHARD = 0;

    /**
     * A job as it was read from its queue.
     *
     * @param phases its present phase and those that follow
     * @param newTime if present, the job goes to the back of its queue after this step
     */
    private record QueuedJob(EdgeKey key, long version, JobState state, List<JobPhase> phases, OptionalLong newTime) {}

    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final SchemaManager schemas;
    private final WriteRouter leaders;
    private final IntPredicate leads;
    private final JobPlans plans;

    /** Shards that may have a job, in the order of their turns. */
    private final Set<Integer> candidates = new LinkedHashSet<>();

    private final Set<Integer> shardsWithUnknownJobs = new TreeSet<>();
    private final Set<Integer> backfillsQueued = new HashSet<>();
    private long failuresInARow;

    public JobRunner(
            Databases databases,
            Loop loop,
            Timings timings,
            SchemaManager schemas,
            WriteRouter leaders,
            IntPredicate leads) {
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        this.schemas = schemas;
        this.leaders = leaders;
        this.leads = leads;
        this.plans = new JobPlans(databases, loop, schemas, leaders);
    }

    public void start() {
        new MarkerExpiry(databases, loop, timings, leaders, leads).start();
        new Periodic(loop, this::runRound).startAfter(timings.ms(Timing.JOB_IDLE));
    }

    /** Learns from the log when to look for work, so that an idle cluster is not polled. */
    public void notice(LogEntry entry) {
        boolean takenOver = entry.position().epoch() != entry.previous().epoch();
        if (takenOver
                || entry.rowChanges().stream().anyMatch(change -> change.key().type() == SystemTypes.JOBS)) {
            candidates.add(entry.shard());
        }
        if (takenOver && entry.shard() == FIRST_SHARD) {
            // A restore may have lost the jobs that were queued.
            backfillsQueued.clear();
        }
    }

    public Optional<NodeProblem> problem() {
        return shardsWithUnknownJobs.stream()
                .filter(leads::test)
                .findFirst()
                .map(shard -> new NodeProblem(
                        NodeProblem.JOB,
                        "",
                        "",
                        "a job on shard " + shard + " waits for a newer tao than its leader; upgrade tao"));
    }

    /** Returns the window of the one oldest edge of a list, or of the one that follows a cursor. */
    static Window oldestAfter(@Nullable EdgeCursor cursor) {
        return new Window(Long.MAX_VALUE, Long.MIN_VALUE, true, cursor, 0, 1);
    }

    private void runRound(Periodic.Round round) {
        candidates.removeIf(shard -> !leads.test(shard));
        queueBackfills();
        if (candidates.isEmpty()) {
            round.repeatAfter(timings.ms(Timing.JOB_IDLE));
            return;
        }
        Store store = databases.storeOf(candidates.iterator().next());
        List<Integer> shards = candidates.stream()
                .filter(shard -> databases.storeOf(shard).equals(store))
                .toList();
        shards.forEach(candidates::remove);
        long beganNanos = loop.nanoTime();
        stepOneOf(
                store,
                shards,
                Callback.of(
                        advanced -> {
                            failuresInARow = 0;
                            long workedMs = TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos);
                            round.repeatAfter(
                                    advanced
                                            ? Math.min(timings.ms(Timing.JOB_REST_MAX), workedMs)
                                            : timings.ms(Timing.JOB_IDLE));
                        },
                        failure -> {
                            onFailure(shards, failure);
                            round.repeatAfter(timings.ms(Timing.JOB_RETRY));
                        }));
    }

    private void onFailure(List<Integer> shards, TaoException failure) {
        // Every change of leader fails a few steps.
        if (++failuresInARow % FAILURES_PER_WARNING == 0) {
            LOG.warn("jobs are held up, and will be tried again: {}", failure.getMessage());
        }
        // The shard that failed goes last, so that it does not hold up the others.
        shards.stream().skip(1).forEach(candidates::add);
        candidates.add(shards.get(0));
    }

    /** Takes a step on the first of these shards that has a job. Yields false if that job is only waiting. */
    private void stepOneOf(Store store, List<Integer> shards, Callback<Boolean> done) {
        loop.when(
                store.inspector().counts(shards.stream().map(JobRunner::queueOf).toList()), done.after(counts -> {
                    List<Integer> busy = shards.stream()
                            .filter(shard -> counts.getOrDefault(queueOf(shard), 0L) > 0)
                            .toList();
                    shardsWithUnknownJobs.removeIf(shard -> shards.contains(shard) && !busy.contains(shard));
                    if (busy.isEmpty()) {
                        done.succeed(true);
                        return;
                    }
                    busy.stream().skip(1).forEach(candidates::add);
                    stepOldestKnownJob(store, busy.get(0), null, done);
                }));
    }

    private void stepOldestKnownJob(Store store, int shard, @Nullable EdgeCursor after, Callback<Boolean> done) {
        loop.when(store.read(new Read.Range(queueOf(shard), oldestAfter(after))), done.after(snapshot -> {
            var queue = (Answer.Edges) snapshot.answer();
            if (queue.edges().isEmpty()) {
                done.succeed(true);
                return;
            }
            Edge row = queue.edges().get(0);
            Optional<JobState> known = decodeIfKnown(row);
            if (known.isEmpty()) {
                shardsWithUnknownJobs.add(shard);
                stepOldestKnownJob(store, shard, new EdgeCursor(row.time(), row.id2()), done);
                return;
            }
            candidates.add(shard);
            JobState state = known.get();
            // A long job goes to the back after each step, so that erasures do not wait behind it.
            OptionalLong newTime = state.kind() != JobState.Kind.ERASE && queue.more()
                    ? OptionalLong.of(snapshot.position().stamp() / 1000 + 1)
                    : OptionalLong.empty();
            var job = new QueuedJob(
                    new EdgeKey(shard, SystemTypes.JOBS, row.id2()),
                    row.version(),
                    state,
                    plans.remaining(state),
                    newTime);
            // A job must know every type that has rows, which a schema from half a second ago may not.
            schemas.refresh(done.after(schema -> step(job, done)));
        }));
    }

    private Optional<JobState> decodeIfKnown(Edge row) {
        try {
            return Optional.of(JobState.of(schema(), row.data()))
                    .filter(job -> !plans.remaining(job).isEmpty());
        } catch (MalformedException e) {
            // Otherwise one row would stop every leader that takes its shard.
            return Optional.empty();
        }
    }

    private void step(QueuedJob job, Callback<Boolean> done) {
        JobPhase phase = job.phases().get(0);
        JobState named = job.state().progress().phase().isEmpty() ? job.state().atStartOf(phase.name()) : job.state();
        JobState before = named.horizon() == 0 ? named.withHorizon(job.version()) : named;
        Callback<StepResult> saving =
                done.after(result -> save(job, result, !result.equals(StepResult.phaseContinues(before)), done));
        try {
            phase.step().run(before, saving);
        } catch (TaoException refusal) {
            // The job names a type that the catalog has lost in a restore, and that another node may yet put back.
            done.fail(refusal);
        }
    }

    private void save(QueuedJob job, StepResult result, boolean advanced, Callback<Boolean> done) {
        if (!advanced && job.newTime().isEmpty()) {
            done.succeed(false);
            return;
        }
        // If a deposed leader is taking the same step, only one of the two is stored.
        var unchanged = new Condition(job.version(), null);
        Write write;
        if (result.endsPhase() && job.phases().size() == 1) {
            var finished = new EdgeKey(
                    job.key().id(), SystemTypes.FINISHED_JOBS, job.key().id2());
            write = Write.JobSteps.of(
                    new Write.Delete(job.key(), unchanged),
                    result.job().finished().put(schema(), finished, OptionalLong.empty(), Condition.NONE));
        } else {
            JobState next = result.endsPhase()
                    ? result.job().atStartOf(job.phases().get(1).name())
                    : result.job();
            write = Write.JobSteps.of(next.put(schema(), job.key(), job.newTime(), unchanged));
        }
        leaders.route(new WriteRequest(null, write), done.mapping(saved -> advanced));
    }

    /** The schema itself says which types need filling, so no crash can leave one without its job. */
    private void queueBackfills() {
        for (int type : schema().filling()) {
            if (leads.test(FIRST_SHARD) && backfillsQueued.add(type)) {
                var key = new EdgeKey(FIRST_SHARD, SystemTypes.JOBS, type);
                Write job = Write.JobSteps.of(JobState.backfilling(type)
                        .put(schema(), key, OptionalLong.empty(), new Condition(null, false)));
                leaders.route(
                        new WriteRequest(null, job),
                        Callback.of(queued -> {}, failure -> backfillsQueued.remove(type)));
            }
        }
    }

    private Schema schema() {
        return databases.cluster().schema();
    }

    private static ListKey queueOf(int shard) {
        return new ListKey(shard, SystemTypes.JOBS);
    }
}
