package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the jobs of the shards that a leader leads, in rounds. A round gives a turn each to some jobs from the queues, and
 * to some that advanced in the last round, so that those are not slowed down by any number that only wait. It rests at
 * least as long as it works, so jobs slow down as the cluster does.
 */
public final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final int FAILURES_PER_WARNING = 20;
    private static final int FROM_QUEUES_MAX = 16;
    private static final int KEPT_MAX = 16;

    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final SchemaManager schemas;
    private final WriteRouter leaders;
    private final IntPredicate leads;
    private final JobQueues queues;
    private final JobStepper stepper;
    private final SchemaJobs schemaJobs;
    private final JobFailures failing;

    private List<QueuedJob> kept = List.of();
    private long waitedMs;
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
        var plans = new JobPlans(databases, loop, timings, schemas, new JobWrites(leaders, loop, timings));
        this.queues = new JobQueues(databases, loop, plans, leads);
        this.stepper = new JobStepper(databases.cluster(), plans, new ClusterReader(databases, loop), leaders);
        this.schemaJobs = new SchemaJobs(databases.cluster(), leaders, leads);
        this.failing = new JobFailures(loop, leads);
    }

    public void start() {
        new MarkerExpiry(databases, loop, timings, leaders, leads).start();
        new ReclaimTrigger(databases, loop, timings, leaders, leads).start();
        new Periodic(loop, this::runRound).startAfter(timings.ms(Timing.JOB_IDLE));
    }

    /** Learns from the log when to look for work, so that an idle cluster is not polled. */
    public void notice(LogEntry entry) {
        if (entry.position().epoch() != entry.previous().epoch()) {
            queues.onChanged(entry.shard());
            schemaJobs.onTakenOver(entry.shard());
            failing.onTakenOver(entry.shard());
        }
        for (Change.OfRow change : entry.rowChanges()) {
            if (change.key().type() == SystemTypes.JOBS) {
                queues.onChanged(entry.shard());
                failing.forget((EdgeKey) change.key());
                if (change.row().deleted()) {
                    schemaJobs.onEnded((EdgeKey) change.key());
                }
            }
        }
    }

    public Optional<NodeProblem> problem() {
        return queues.shardWithUnknownJob()
                .map(shard -> "a job on shard " + shard + " waits for a newer tao than its leader; upgrade tao")
                .or(() -> failing.describeOldest(databases.cluster().schema()))
                .map(message -> new NodeProblem(NodeProblem.JOB, "", "", message));
    }

    private void runRound(Periodic.Round round) {
        schemaJobs.queueMissing();
        if (queues.areEmpty()) {
            kept = List.of();
            waitedMs = 0;
            round.repeatAfter(timings.ms(Timing.JOB_IDLE));
            return;
        }
        long beganNanos = loop.nanoTime();
        Callback<Boolean> done = Callback.of(advanced -> round.repeatAfter(pauseMs(advanced, beganNanos)), failure -> {
            // Every change of leader fails a few steps.
            if (++failuresInARow % FAILURES_PER_WARNING == 0) {
                LOG.warn("jobs are held up, and will be tried again: {}", failure.getMessage());
            }
            round.repeatAfter(timings.ms(Timing.JOB_RETRY));
        });
        queues.next(FROM_QUEUES_MAX, done.after(found -> {
            Map<EdgeKey, QueuedJob> jobs = new LinkedHashMap<>();
            kept.stream().filter(job -> leads.test(job.shard())).forEach(job -> jobs.put(job.key(), job));
            found.forEach(job -> jobs.put(job.key(), job));
            if (jobs.isEmpty()) {
                done.succeed(false);
            } else {
                // A job must know every type that has rows, which a schema from half a second ago may not.
                schemas.refresh(Callback.of(schema -> takeTurns(jobs.values(), done), failure -> {
                    jobs.values().forEach(job -> failing.onFailed(job, failure));
                    done.fail(failure);
                }));
            }
        }));
    }

    /** Yields whether any job advanced. It fails only if none did, so that a job which cannot run holds up no other. */
    private void takeTurns(Collection<QueuedJob> jobs, Callback<Boolean> done) {
        List<TaoException> failures = new ArrayList<>(0);
        Callbacks.<QueuedJob, JobStepper.Turn>all(
                jobs,
                (job, ended) -> stepper.takeTurn(
                        job,
                        Callback.of(
                                turn -> {
                                    failing.forget(job.key());
                                    ended.succeed(turn);
                                },
                                failure -> {
                                    failing.onFailed(job, failure);
                                    failures.add(failure);
                                    ended.succeed(JobStepper.Turn.WAITED);
                                })),
                done.after(turns -> {
                    kept = turns.stream()
                            .flatMap(turn -> Stream.ofNullable(turn.stored()))
                            .limit(KEPT_MAX)
                            .toList();
                    boolean advanced = turns.stream().anyMatch(JobStepper.Turn::advanced);
                    if (advanced || failures.isEmpty()) {
                        failuresInARow = 0;
                        done.succeed(advanced);
                    } else {
                        done.fail(failures.get(0));
                    }
                }));
    }

    /** Most waits are for a commit that is already on its way, so the first pauses are short. */
    private long pauseMs(boolean advanced, long beganNanos) {
        waitedMs = advanced
                ? 0
                : Math.min(timings.ms(Timing.JOB_IDLE), Math.max(timings.ms(Timing.JOB_FIRST_WAIT), 2 * waitedMs));
        long workedMs = TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos);
        return Math.max(waitedMs, Math.min(timings.ms(Timing.JOB_REST_MAX), workedMs));
    }
}
