package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives one job a turn: it takes steps until one has something to store, and stores that unless the job's row has changed. */
record JobStepper(ClusterHolder cluster, JobPlans plans, ClusterReader reader, WriteRouter leaders) {
    /** Nobody asks for the status of these, and some come every minute. */
    private static final Set<JobState.Kind> LEAVE_NO_RECORD = EnumSet.of(JobState.Kind.CLEAR, JobState.Kind.RECLAIM);

    /**
     * How a turn ended.
     *
     * @param advanced false if the job is only waiting
     * @param stored the job, if this turn has stored it and it is not finished
     */
    record Turn(boolean advanced, @Nullable QueuedJob stored) {
        static final Turn WAITED = new Turn(false, null);
    }

    void takeTurn(QueuedJob job, Callback<Turn> done) {
        JobState state = job.state();
        JobState named = state.progress().phase().isEmpty()
                ? state.atStartOf(plans.remaining(state).get(0).name())
                : state;
        JobState first = named.horizon() == 0 ? named.withHorizon(job.version()) : named;
        step(new QueuedJob(job.key(), job.version(), first), first, done);
    }

    private void step(QueuedJob job, JobState before, Callback<Turn> done) {
        List<JobPhase> phases = plans.remaining(before);
        if (phases.isEmpty()) {
            done.fail(TaoException.unavailable(
                    "a job on shard " + job.shard() + " waits for a newer tao than its leader"));
            return;
        }
        try {
            phases.get(0).step().run(before, done.after(result -> goOn(job, before, phases, result, done)));
        } catch (TaoException refusal) {
            // The job names a type that the catalog has lost in a restore, and that another node may yet put back.
            done.fail(refusal);
        }
    }

    private void goOn(QueuedJob job, JobState before, List<JobPhase> phases, StepResult result, Callback<Turn> done) {
        JobState after = result.job();
        if (result.cascade() != null) {
            suspend(job, after, result.cascade(), done);
        } else if (!result.endsPhase()) {
            if (after.equals(job.state())) {
                done.succeed(Turn.WAITED);
            } else {
                save(job, after, List.of(), done);
            }
        } else if (phases.size() > 1) {
            JobState next = after.atStartOf(phases.get(1).name());
            if (phases.get(0).storesItsEnd() || after.rows() != before.rows()) {
                save(job, next, List.of(), done);
            } else {
                step(job, next, done);
            }
        } else if (after.cascade().caller() != 0) {
            resume(job, after, done);
        } else {
            finish(job, after, done);
        }
    }

    /** No two writes of a shard have one version, so that of the job's row makes a key of its own. */
    private void suspend(QueuedJob job, JobState caller, JobState cascade, Callback<Turn> done) {
        save(
                job,
                cascade.withCascade(cascade.cascade().calledBy(job.version())),
                List.of(caller.put(
                        cluster.schema(), suspended(job, job.version()), OptionalLong.empty(), Condition.NONE)),
                done);
    }

    private void resume(QueuedJob job, JobState ended, Callback<Turn> done) {
        EdgeKey key = suspended(job, ended.cascade().caller());
        reader.rows(List.of(key), Long.MAX_VALUE, done.after(rows -> {
            Row caller = rows.get(key);
            if (caller == null) {
                // Another leader has resumed it.
                done.succeed(Turn.WAITED);
            } else {
                save(
                        job,
                        JobState.of(cluster.schema(), caller.data()).after(ended),
                        List.of(new Write.Delete(key, Condition.NONE)),
                        done);
            }
        }));
    }

    private void save(QueuedJob job, JobState next, List<Write.Step> alongside, Callback<Turn> done) {
        List<Write.Step> steps =
                new ArrayList<>(List.of(next.put(cluster.schema(), job.key(), OptionalLong.empty(), unchanged(job))));
        steps.addAll(alongside);
        leaders.route(
                new WriteRequest(null, new Write.JobSteps(steps)),
                done.mapping(result -> new Turn(
                        true,
                        result.outcome() == Outcome.COMMITTED
                                ? new QueuedJob(job.key(), result.stamp(), next)
                                : null)));
    }

    private void finish(QueuedJob job, JobState last, Callback<Turn> done) {
        List<Write.Step> steps = new ArrayList<>(List.of(new Write.Delete(job.key(), unchanged(job))));
        if (!LEAVE_NO_RECORD.contains(last.kind())) {
            var finished = new EdgeKey(
                    job.shard(), SystemTypes.FINISHED_JOBS, job.key().id2());
            steps.add(last.finished().put(cluster.schema(), finished, OptionalLong.empty(), Condition.NONE));
        }
        leaders.route(new WriteRequest(null, new Write.JobSteps(steps)), done.mapping(result -> new Turn(true, null)));
    }

    /** If a deposed leader is taking the same step, only one of the two is stored. */
    private static Condition unchanged(QueuedJob job) {
        return new Condition(job.version(), null);
    }

    private static EdgeKey suspended(QueuedJob job, long number) {
        return new EdgeKey(job.shard(), SystemTypes.SUSPENDED_JOBS, number);
    }
}
