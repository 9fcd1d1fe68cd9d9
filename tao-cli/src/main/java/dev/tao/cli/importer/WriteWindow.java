package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The writes in flight. A leader commits together whatever has reached it, so a wide window makes large batches. The
 * window doubles with each round of prompt replies and halves on a slow one or a refusal. Retries can reorder writes, so it holds
 * at most one for each object or edge. Only the importing thread uses it.
 */
final class WriteWindow {
    /** Long enough to ride out an overloaded cluster or a change of leader. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final long SHED_PAUSE_MS = 500;
    private static final int ROWS_MIN = 64;
    private static final int ROWS_MAX = 8_192;
    private static final int BYTES_MAX = 16 << 20;
    private static final long SLOW_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Reply(
            ImportRecord entry,
            long sequence,
            long nanos,
            @Nullable Result<?> result,
            @Nullable Throwable failure) {}

    private final Tao tao;
    private final Type type;
    private final boolean overwrite;
    private final long begunAt;
    private final RateLimiter pace;
    private final ImportCounts tally;
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final Set<ImportRecord.Ends> inFlight = new HashSet<>();

    /** For the writes of {@link #replace}: the version that the edge must still have. */
    private final Map<ImportRecord.Ends, Long> conditions = new ConcurrentHashMap<>();

    private long bytes;
    private int rowsAllowed = ROWS_MIN;
    private long sent;

    /** When a write last succeeded, or the window last stood empty. */
    private long servedAt;
    /** Replies to writes up to this one tell of a wider window than the present one. */
    private long sentWhenNarrowed;

    private boolean inversesPending;
    private @Nullable TaoException failure;

    WriteWindow(Tao tao, Type type, boolean overwrite, long begunAt, RateLimiter pace, ImportCounts tally) {
        this.begunAt = begunAt;
        this.overwrite = overwrite;
        this.pace = pace;
        this.tao = tao;
        this.type = type;
        this.tally = tally;
    }

    /** Sends the entry once there is room, unless the cluster has failed. */
    void send(ImportRecord entry) throws InterruptedException {
        while (failure == null
                && (!replies.isEmpty()
                        || inFlight.size() >= rowsAllowed
                        || bytes >= BYTES_MAX
                        || inFlight.contains(entry.ends()))) {
            settle(replies.take());
        }
        if (failure != null) {
            tally.addUnconfirmed(1);
            return;
        }
        pace.awaitWrite(entry);
        if (inFlight.isEmpty()) {
            servedAt = System.nanoTime();
        }
        inFlight.add(entry.ends());
        bytes += entry.bytes();
        submit(entry, 0);
    }

    /** Sends an ordinary write in place of an imported edge, which yields if anything else has written it since. */
    void replace(ImportRecord entry, long version) throws InterruptedException {
        conditions.put(entry.ends(), version);
        send(entry);
    }

    /** Waits for every reply. The client's deadline bounds the wait. */
    void drain() throws InterruptedException {
        while (!inFlight.isEmpty()) {
            settle(replies.take());
        }
    }

    int rowsAllowed() {
        return rowsAllowed;
    }

    boolean isWriting(ImportRecord.Ends ends) {
        return inFlight.contains(ends);
    }

    boolean inversesPending() {
        return inversesPending;
    }

    /** The first write that the client gave up on. */
    @Nullable
    TaoException failure() {
        return failure;
    }

    private void submit(ImportRecord entry, long delayMs) {
        long sequence = ++sent;
        long start = System.nanoTime();
        Runnable write = () -> {
            var unused = tao.submit(writeOf(entry))
                    .whenComplete((result, thrown) ->
                            replies.add(new Reply(entry, sequence, System.nanoTime() - start, result, thrown)));
        };
        if (delayMs == 0) {
            write.run();
        } else {
            CompletableFuture.delayedExecutor(delayMs, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(write);
        }
    }

    private WriteOp<?> writeOf(ImportRecord entry) {
        ImportRecord.Ends ends = entry.ends();
        Long version = conditions.get(ends);
        if (version != null) {
            return Op.assocAdd(ends.id(), type.name(), ends.id2(), entry.time(), entry.fields())
                    .ifVersion(version);
        }
        if (type instanceof AssocType) {
            return overwrite
                    ? Op.assocAdd(ends.id(), type.name(), ends.id2(), entry.time(), entry.fields())
                    : ImportOps.importAssoc(
                            ends.id(), type.name(), ends.id2(), entry.time(), entry.fields(), OptionalLong.of(begunAt));
        }
        return overwrite
                ? Op.objPut(type.name(), ends.id(), entry.fields())
                : ImportOps.importObject(type.name(), ends.id(), entry.fields(), OptionalLong.of(begunAt));
    }

    private void settle(Reply reply) {
        Result<?> result = reply.result();
        TaoException thrown = result == null ? TaoException.from(requireNonNull(reply.failure())) : null;
        if (thrown != null && isWorthWaitingOut(thrown)) {
            adjust(reply, true);
            submit(reply.entry(), SHED_PAUSE_MS);
            return;
        }
        inFlight.remove(reply.entry().ends());
        bytes -= reply.entry().bytes();
        boolean conditional = conditions.remove(reply.entry().ends()) != null;
        if (conditional && thrown != null && thrown.code() == ErrorCode.CONDITION_FAILED) {
            tally.add(Outcome.SUPERSEDED);
            return;
        }
        if (result == null) {
            tally.addUnconfirmed(1);
            failure = failure == null ? thrown : failure;
            return;
        }
        servedAt = System.nanoTime();
        tally.add(
                reply.entry(),
                result.value() instanceof Outcome outcome
                        ? outcome
                        : result.created() ? Outcome.CREATED : Outcome.REPLACED);
        boolean pending = result.inverse() == Inverse.PENDING;
        inversesPending |= pending;
        adjust(reply, pending || reply.nanos() > SLOW_NANOS);
    }

    /** The client waits out an overload for only a few ordinary writes, and hands the others back. */
    private boolean isWorthWaitingOut(TaoException refusal) {
        return refusal.code() == ErrorCode.OVERLOADED
                && failure == null
                && System.nanoTime() - servedAt < PATIENCE.toNanos();
    }

    private void adjust(Reply reply, boolean strained) {
        if (reply.sequence() <= sentWhenNarrowed) {
            return;
        }
        if (strained) {
            rowsAllowed = Math.max(ROWS_MIN, rowsAllowed / 2);
            sentWhenNarrowed = sent;
        } else {
            rowsAllowed = Math.min(ROWS_MAX, rowsAllowed + 1);
        }
    }
}
