package dev.tao.node.transaction;

import dev.tao.node.commit.Decision;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the writes that need rows on several shards, by two-phase commit. An attempt lives only in memory, and only the leader that began it
 * can decide it, within one epoch of its shard. So once an attempt is not running here, it is either in the outbox or aborted.
 */
public final class Coordinator {
    private static final int RECENT_REQUESTS_MAX = 16_384;

    /** The leader that it runs in. */
    public interface Host {
        /** Returns the epoch in which a shard is led here, or null if it is not. */
        @Nullable
        Long epochOf(int shard);

        /** Whether both shards are led here and are in one database. */
        boolean commitsTogether(int shard, int other);

        /** Queues a write on a shard that is led here. */
        void submit(ParsedWrite write, Callback<WriteResult> callback);
    }

    final ClusterHolder cluster;
    final Host host;
    final WriteRouter leaders;
    final Loop loop;
    final Timings timings;
    private final RandomGenerator random;
    private final Set<Long> running = new HashSet<>();
    private final RetryCoalescer retries = new RetryCoalescer(this::resubmit);
    private final Set<RequestId> recentRequests = new LinkedHashSet<>();

    public Coordinator(
            ClusterHolder cluster, Host host, WriteRouter leaders, Loop loop, Timings timings, RandomGenerator random) {
        this.cluster = cluster;
        this.host = host;
        this.leaders = withKnownOutcomes(leaders);
        this.loop = loop;
        this.timings = timings;
        this.random = random;
    }

    /** Commits a valid write on a shard that is led here: by itself if it can, and otherwise with its other shards. */
    public void run(ParsedWrite write, Callback<WriteResult> callback) {
        Write change = write.change();
        if (change instanceof TwoPhase.AskOutcome question && running.contains(question.attempt())) {
            callback.succeed(new WriteResult(Outcome.UNFINISHED, null, null, 0));
        } else if (!isOfOneShard(change)) {
            retries.run(write, callback, done -> coordinate(write, done));
        } else if (write.request().firstAttempt()) {
            // The commonest write is spared the bookkeeping.
            host.submit(
                    write,
                    orElse(() -> retries.run(write, callback, done -> attempt(write, change, true, done)), callback));
        } else {
            retries.run(
                    write,
                    callback,
                    done -> host.submit(write, orElse(() -> attempt(write, change, true, done), done)));
        }
    }

    private boolean isOfOneShard(Write change) {
        return !(change instanceof Write.TransactionWithNewIds) && !Parts.spansShards(change, cluster.current());
    }

    private void resubmit(ParsedWrite write, Callback<WriteResult> callback) {
        if (host.epochOf(write.shard()) == null) {
            callback.fail(TaoException.unavailable("shard " + write.shard() + " is between leaders"));
        } else {
            run(write, callback);
        }
    }

    private void coordinate(ParsedWrite write, Callback<WriteResult> callback) {
        if (isRetry(write.request().requestId())) {
            // If each retry prepared its parts again, a transaction that outlasts its client's deadline would never be
            // answered.
            host.submit(write.deciding(Decision.NONE), orElse(() -> assignIdsAndBegin(write, callback), callback));
        } else {
            assignIdsAndBegin(write, callback);
        }
    }

    /**
     * Returns whether the request was lately begun here. A retry that is not recognised finds its receipt at its decision.
     * {@link WriteRequest#firstAttempt} cannot tell: it is false with any idempotency key, and each such transaction would pay for a look-up.
     */
    private boolean isRetry(@Nullable RequestId request) {
        if (request == null) {
            return false;
        }
        if (recentRequests.size() == RECENT_REQUESTS_MAX) {
            recentRequests.remove(recentRequests.iterator().next());
        }
        return !recentRequests.add(request);
    }

    private void assignIdsAndBegin(ParsedWrite write, Callback<WriteResult> callback) {
        if (write.change() instanceof Write.TransactionWithNewIds withNewIds) {
            NewIds.assign(
                    withNewIds,
                    cluster.current(),
                    leaders,
                    callback.after(assigned -> begin(write, assigned, callback)));
        } else {
            begin(write, write.change(), callback);
        }
    }

    private void begin(ParsedWrite write, Write change, Callback<WriteResult> callback) {
        if (Parts.mayChangeClaims(change, cluster.schema())) {
            attempt(write, change, true, callback);
        } else {
            attempt(write, change, false, orElse(() -> attempt(write, change, true, callback), callback));
        }
    }

    private void attempt(ParsedWrite write, Write change, boolean preparesAll, Callback<WriteResult> callback) {
        long id = random.nextLong();
        running.add(id);
        new Attempt(
                        this,
                        id,
                        write,
                        Callback.of(
                                result -> {
                                    running.remove(id);
                                    callback.succeed(result);
                                },
                                failure -> {
                                    running.remove(id);
                                    callback.fail(failure);
                                }))
                .start(Parts.of(change, cluster.current()), preparesAll);
    }

    /** Neither an intent nor a reserved id has any effect without a decision, so losing such a reply leaves nothing unknown. */
    private static WriteRouter withKnownOutcomes(WriteRouter leaders) {
        return (request, callback) -> leaders.route(
                request,
                Callback.of(
                        callback::succeed,
                        failure -> callback.fail(
                                failure.code() == ErrorCode.OUTCOME_UNKNOWN
                                        ? TaoException.unavailable(failure.getMessage())
                                        : failure)));
    }

    private static Callback<WriteResult> orElse(Runnable prepareAll, Callback<WriteResult> callback) {
        return callback.after(result -> {
            if (result.outcome() == Outcome.NEEDS_PREPARING) {
                prepareAll.run();
            } else {
                callback.succeed(result);
            }
        });
    }
}
