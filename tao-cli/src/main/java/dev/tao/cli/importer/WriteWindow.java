package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.Limits;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An import's writes in flight, for one thread. A leader commits together whatever has reached it, so a wide window
 * makes large batches. The window doubles with each round of prompt replies, and halves on a slow one.
 *
 * <p>The client retries writes that are shed. Retries can reorder writes, so at most one is in flight for each object
 * or edge.
 */
final class WriteWindow {
    /** The client's deadline for each write: long enough to outlast an overload or a change of leader. */
    static final Duration DEADLINE = Duration.ofSeconds(60);

    private static final int ROWS_MIN = 64;
    private static final int ROWS_MAX = 8_192;

    /** Under a lasting overload, a client retries any number of imports but only this many ordinary writes. */
    private static final int ORDINARY_ROWS_MAX = Limits.BATCH_OPS;

    private static final int BYTES_MAX = 16 << 20;
    private static final long SLOW_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** @param correction whether it was sent by {@link #replace} */
    private record Sent(ImportRecord record, boolean correction, long sequence, long startNanos) {}

    private record Reply(
            Sent sent,
            boolean slow,
            @Nullable Result<?> result,
            @Nullable Throwable failure) {}

    private final Tao tao;
    private final Type type;
    private final boolean overwrite;
    private final long begunAt;
    private final RateLimiter rateLimiter;
    private final ImportCounts counts;
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final Set<ImportRecord.Ends> inFlight = new HashSet<>();
    private long bytesInFlight;
    private int rowsMax;
    private int rowsAllowed = ROWS_MIN;
    private long lastSequence;

    /** Writes up to this one were sent through a wider window, so their replies do not resize the present one. */
    private long sequenceWhenNarrowed;

    private boolean inversesPending;
    private @Nullable TaoException failure;

    /** @param begunAt the cluster's highest stamp before the source was opened; a later purge refuses the import */
    WriteWindow(Tao tao, Type type, boolean overwrite, long begunAt, RateLimiter rateLimiter, ImportCounts counts) {
        this.tao = tao;
        this.type = type;
        this.overwrite = overwrite;
        this.begunAt = begunAt;
        this.rateLimiter = rateLimiter;
        this.counts = counts;
        this.rowsMax = overwrite ? ORDINARY_ROWS_MAX : ROWS_MAX;
    }

    /** Sends the record once there is room. After a failure it only counts the record as unconfirmed. */
    void send(ImportRecord record) throws InterruptedException {
        send(record, overwrite ? putOf(record) : importOf(record), false);
    }

    /** Replaces an imported edge with an ordinary write, unless the edge no longer has this version. */
    void replace(ImportRecord record, long version) throws InterruptedException {
        rowsMax = ORDINARY_ROWS_MAX;
        rowsAllowed = Math.min(rowsAllowed, rowsMax);
        send(record, putOf(record).ifVersion(version), true);
    }

    /** Waits for every reply. The client's deadline bounds the wait. */
    void drain() throws InterruptedException {
        while (!inFlight.isEmpty()) {
            onReply(replies.take());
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

    /** Returns the failure of the first write that the client gave up on, if any. */
    @Nullable
    TaoException failure() {
        return failure;
    }

    private void send(ImportRecord record, WriteOp<?> write, boolean correction) throws InterruptedException {
        while (failure == null
                && (!replies.isEmpty()
                        || inFlight.size() >= rowsAllowed
                        || bytesInFlight >= BYTES_MAX
                        || inFlight.contains(record.ends()))) {
            onReply(replies.take());
        }
        if (failure != null) {
            counts.addUnconfirmed(1);
            return;
        }
        rateLimiter.acquire();
        inFlight.add(record.ends());
        bytesInFlight += record.bytes();
        var sent = new Sent(record, correction, ++lastSequence, System.nanoTime());
        var unused = tao.submit(write)
                .whenComplete((result, thrown) ->
                        replies.add(new Reply(sent, System.nanoTime() - sent.startNanos > SLOW_NANOS, result, thrown)));
    }

    private WriteOp<?> putOf(ImportRecord record) {
        ImportRecord.Ends ends = record.ends();
        return type instanceof AssocType
                ? Op.assocAdd(ends.id(), type.name(), ends.id2(), record.time(), record.fields())
                : Op.objPut(type.name(), ends.id(), record.fields());
    }

    private WriteOp<?> importOf(ImportRecord record) {
        ImportRecord.Ends ends = record.ends();
        return type instanceof AssocType
                ? ImportOps.importAssoc(
                        ends.id(), type.name(), ends.id2(), record.time(), record.fields(), OptionalLong.of(begunAt))
                : ImportOps.importObject(type.name(), ends.id(), record.fields(), OptionalLong.of(begunAt));
    }

    private void onReply(Reply reply) {
        ImportRecord record = reply.sent.record;
        inFlight.remove(record.ends());
        bytesInFlight -= record.bytes();
        Result<?> result = reply.result;
        if (result == null) {
            onFailure(reply.sent, TaoException.from(requireNonNull(reply.failure)));
            return;
        }
        counts.add(
                record,
                result.value() instanceof Outcome outcome
                        ? outcome
                        : result.created() ? Outcome.CREATED : Outcome.REPLACED);
        boolean pending = result.inverse() == Inverse.PENDING;
        inversesPending |= pending;
        if (reply.sent.sequence > sequenceWhenNarrowed) {
            resize(pending || reply.slow);
        }
    }

    private void onFailure(Sent sent, TaoException thrown) {
        if (sent.correction && thrown.code() == ErrorCode.CONDITION_FAILED) {
            counts.add(Outcome.SUPERSEDED);
        } else {
            counts.addUnconfirmed(1);
            failure = failure == null ? thrown : failure;
        }
    }

    private void resize(boolean congested) {
        if (congested) {
            rowsAllowed = Math.max(ROWS_MIN, rowsAllowed / 2);
            sequenceWhenNarrowed = lastSequence;
        } else {
            rowsAllowed = Math.min(rowsMax, rowsAllowed + 1);
        }
    }
}
