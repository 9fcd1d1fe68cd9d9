package dev.tao.node.job;

import static java.util.Objects.requireNonNullElse;

import dev.tao.node.commit.CommitClock;
import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps by which a job goes through the shards, a few at a time. Each ends its phase after the last shard. */
record ShardWalker(Databases databases, Loop loop, WriteRouter leaders, PacedWrites paced) {
    /** Few enough that other writers hardly notice a step. */
    static final int STEP_ROWS = 200;

    private static final int STEP_SCANNED_SHARDS = 32;
    private static final int STEP_WRITTEN_SHARDS = 256;

    /** Deletes the next page of a shard's tombstones. */
    interface PageDeleter {
        CompletableFuture<Store.Purged> delete(Store store, int shard, ScanCursor after);
    }

    /** How many rows a page had, and where its shard's next page starts, if it has one. */
    record PageEnd(long rows, @Nullable ScanCursor next) {}

    int lastShard() {
        return databases.cluster().shardCount() - 1;
    }

    /** Returns the step that raises every shard's gates. */
    Callbacks.Step<JobState, StepResult> raising(Function<JobState, Gates> gates) {
        return (job, done) -> writeToEach(job, shard -> new Write.Gate(shard, gates.apply(job)), done);
    }

    /** Returns the step that binds every shard to the present schema. */
    Callbacks.Step<JobState, StepResult> raisingSchema() {
        return raising(job -> Gates.schema(databases.cluster().schema().version()));
    }

    /** Makes sure that later writes pass one of the job's stamps. It writes to the shards only if some clock is behind that. */
    void pass(long stamp, JobState job, Callback<StepResult> done) {
        new ClusterReader(databases, loop).states(done.after(states -> {
            if (job.progress().shard() > lastShard() || states.stream().allMatch(state -> isPast(stamp, state))) {
                done.succeed(StepResult.phaseEnded(job));
            } else {
                raising(same -> Gates.NONE).run(job, done);
            }
        }));
    }

    /** A database's clock says where its stamps will be only while it agrees with the leaders'. */
    private boolean isPast(long stamp, DatabaseState state) {
        return state.clockMicros() > stamp
                && Math.abs(state.clockMicros() - loop.wallMicros()) <= CommitClock.TOLERANCE_MICROS;
    }

    /** Writes to the next shards, which also moves their stamps past the job's horizon, its cutoff and what it awaits. */
    void writeToEach(JobState job, IntFunction<Write> write, Callback<StepResult> done) {
        int first = job.progress().shard();
        int end = Math.min(first + STEP_WRITTEN_SHARDS, lastShard() + 1);
        long afterStamp =
                Math.max(Math.max(job.horizon(), job.cutoff()), job.progress().awaited());
        // Gates and markers need no pacing, since a commit reads and writes them together.
        Callbacks.<WriteRequest, WriteResult>all(
                requestsOf(IntStream.range(first, end).mapToObj(write), afterStamp),
                leaders::route,
                done.mapping(results -> new StepResult(job.at(end, ScanCursor.START), end > lastShard())));
    }

    /** Scans on, up to {@code lastShard}, and makes the writes that {@code plan} gives for the rows found. */
    void scan(
            JobState job,
            int lastShard,
            ScanFilter filter,
            Callbacks.Step<List<KeyedRow>, List<Write>> plan,
            Callback<StepResult> done) {
        read(
                job,
                lastShard,
                filter,
                done.after(page -> plan.run(page.rows(), done.after(writes -> write(writes, page, done)))));
    }

    /** Scans every shard in the same way, with a plan that reads nothing. */
    void scan(
            JobState job,
            ScanFilter filter,
            Function<Stream<KeyedRow>, Stream<Write>> plan,
            Callback<StepResult> done) {
        read(
                job,
                lastShard(),
                filter,
                done.after(page -> write(plan.apply(page.rows().stream()).toList(), page, done)));
    }

    /** Reads the next rows of a scan that ends with {@code lastShard}. */
    void read(JobState job, int lastShard, ScanFilter filter, Callback<JobPage> done) {
        if (filter.types().isEmpty()) {
            done.succeed(new JobPage(List.of(), job, true));
            return;
        }
        List<KeyedRow> rows = new ArrayList<>();
        Callbacks.Step<JobState.Progress, PageEnd> readPage = (at, read) -> loop.when(
                databases.storeOf(at.shard()).inspector().scan(at.shard(), filter, at.after()), read.mapping(page -> {
                    rows.addAll(page.rows());
                    return new PageEnd(page.rows().size(), page.next());
                }));
        walk(job, job, lastShard, filter.limit(), readPage, done.mapping(reached -> {
            JobState.Progress at = reached.progress();
            return new JobPage(rows, job.at(at.shard(), at.after()), at.shard() > lastShard);
        }));
    }

    /** Makes the writes that a page calls for. The job counts the rows that it wrote, not those that it read. */
    void write(List<Write> writes, JobPage page, Callback<StepResult> done) {
        writeAll(
                writes,
                0,
                done.mapping(results -> new StepResult(
                        page.reached()
                                .plusRows(results.stream()
                                        .filter(result -> result.outcome() != Outcome.CONDITION_FAILED)
                                        .count()),
                        page.isLast())));
    }

    /** Takes the next pages of every shard, until their rows reach {@code rowsMax}. The job counts those. */
    void takePages(
            JobState job, int rowsMax, Callbacks.Step<JobState.Progress, PageEnd> takePage, Callback<StepResult> done) {
        walk(
                job,
                job,
                lastShard(),
                rowsMax,
                takePage,
                done.mapping(next -> new StepResult(next, next.progress().shard() > lastShard())));
    }

    /** Deletes the next pages of tombstones, straight from the databases. */
    void deletePages(JobState job, PageDeleter deleter, Callback<StepResult> done) {
        takePages(
                job,
                ScanFilter.WINDOW_ROWS,
                (at, deleted) -> loop.when(
                        deleter.delete(databases.storeOf(at.shard()), at.shard(), at.after()),
                        deleted.mapping(page -> new PageEnd(page.rows(), page.next()))),
                done);
    }

    /** Takes a page of each shard in turn, until one has more pages or the step has had its share of shards or rows. */
    private void walk(
            JobState start,
            JobState job,
            int lastShard,
            int rowsMax,
            Callbacks.Step<JobState.Progress, PageEnd> takePage,
            Callback<JobState> done) {
        takePage.run(job.progress(), done.after(page -> {
            ScanCursor next = page.next();
            int shard = job.progress().shard() + (next == null ? 1 : 0);
            JobState moved =
                    job.at(shard, requireNonNullElse(next, ScanCursor.START)).plusRows(page.rows());
            if (next == null
                    && shard <= lastShard
                    && shard - start.progress().shard() < STEP_SCANNED_SHARDS
                    && moved.rows() - start.rows() < rowsMax) {
                walk(start, moved, lastShard, rowsMax, takePage, done);
            } else {
                done.succeed(moved);
            }
        }));
    }

    void writeAll(List<Write> writes, long afterStamp, Callback<List<WriteResult>> done) {
        paced.send(requestsOf(writes.stream(), afterStamp), done);
    }

    private static List<WriteRequest> requestsOf(Stream<Write> writes, long afterStamp) {
        return writes.map(write -> new WriteRequest(null, write).after(afterStamp))
                .toList();
    }
}
