package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Field;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An import's writes in flight, for one thread. A leader commits together whatever has reached it, so a wide window
 * makes large batches. The window doubles with each round of prompt replies, and halves on a slow one.
 *
 * <p>The client retries writes that are shed. Retries can reorder writes, so at most one is in flight for each object
 * or edge, and for each unique value.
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
    private final ImportTarget target;
    private final long begunAt;
    private final RateLimiter rateLimiter;
    private final ImportCounts counts;
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final ClaimOrder claims;

    /** Includes the records that wait in {@link #claims}, each of which is behind one that was sent. */
    private final Set<ImportRecord.Ends> inFlight = new HashSet<>();

    private List<ImportRecord> outdated = new ArrayList<>();
    private long bytesInFlight;
    private int rowsMax;
    private int rowsAllowed = ROWS_MIN;
    private long lastSequence;

    /** Writes up to this one were sent through a wider window, so their replies do not resize the present one. */
    private long sequenceWhenNarrowed;

    private boolean derivedPending;
    private @Nullable TaoException failure;

    /** @param begunAt the cluster's highest stamp before the source was opened; a later purge refuses the import */
    WriteWindow(Tao tao, ImportTarget target, long begunAt, RateLimiter rateLimiter, ImportCounts counts) {
        this.tao = tao;
        this.target = target;
        this.claims = new ClaimOrder(target);
        this.begunAt = begunAt;
        this.rateLimiter = rateLimiter;
        this.counts = counts;
        // A row that takes a unique value is a transaction, whose claims have ordinary priority.
        this.rowsMax = target.writesOrdinarily() || !target.uniqueKeys().isEmpty() ? ORDINARY_ROWS_MAX : ROWS_MAX;
    }

    /**
     * Sends the record once there is room. After a failure it only counts the record as unconfirmed.
     *
     * @param stored the row or tombstone that it replaces, or null if that is not known
     */
    void send(ImportRecord record, @Nullable Row stored) throws InterruptedException {
        if (admit(record) && claims.add(record, stored)) {
            submit(record, target.writeOf(record, begunAt), false);
        }
    }

    /** Replaces an imported edge with an ordinary write, unless the edge no longer has this version. */
    void replace(ImportRecord record, long version) throws InterruptedException {
        rowsMax = ORDINARY_ROWS_MAX;
        rowsAllowed = Math.min(rowsAllowed, rowsMax);
        if (admit(record)) {
            submit(record, target.putOf(record).ifVersion(version), true);
        }
    }

    /** Waits for every reply. The client's deadline bounds the wait. */
    void drain() throws InterruptedException {
        while (!inFlight.isEmpty()) {
            onReply(replies.take());
        }
    }

    /** Waits until an object or edge has no write in flight. */
    void await(ImportRecord.Ends ends) throws InterruptedException {
        while (inFlight.contains(ends)) {
            onReply(replies.take());
        }
    }

    int rowsAllowed() {
        return rowsAllowed;
    }

    boolean isWriting(ImportRecord.Ends ends) {
        return inFlight.contains(ends);
    }

    /** Whether any write left an inverse or a list's entry queued. */
    boolean derivedPending() {
        return derivedPending;
    }

    /** Returns the records that were refused for their version since the last call. They are not counted yet. */
    List<ImportRecord> takeOutdated() {
        List<ImportRecord> taken = outdated;
        outdated = new ArrayList<>();
        return taken;
    }

    /** Returns the failure of the first write that the client gave up on, if any. */
    @Nullable
    TaoException failure() {
        return failure;
    }

    /** Waits for room, and takes it. Returns false after a failure. */
    private boolean admit(ImportRecord record) throws InterruptedException {
        while (failure == null
                && (!replies.isEmpty()
                        || inFlight.size() >= rowsAllowed
                        || bytesInFlight >= BYTES_MAX
                        || inFlight.contains(record.ends()))) {
            onReply(replies.take());
        }
        if (failure != null) {
            counts.addUnconfirmed(1);
            return false;
        }
        rateLimiter.acquire();
        inFlight.add(record.ends());
        bytesInFlight += record.bytes();
        return true;
    }

    private void submit(ImportRecord record, WriteOp<?> write, boolean correction) {
        var sent = new Sent(record, correction, ++lastSequence, System.nanoTime());
        var unused = tao.submit(write)
                .whenComplete((result, thrown) ->
                        replies.add(new Reply(sent, System.nanoTime() - sent.startNanos > SLOW_NANOS, result, thrown)));
    }

    private void onReply(Reply reply) {
        ImportRecord record = reply.sent.record;
        Result<?> result = reply.result;
        boolean pending =
                result != null && (result.inverse() == Inverse.PENDING || result.derived() == Inverse.PENDING);
        if (result == null) {
            onFailure(reply.sent, TaoException.from(requireNonNull(reply.failure)));
        } else {
            counts.add(
                    record,
                    result.value() instanceof Outcome outcome
                            ? outcome
                            : result.created() ? Outcome.CREATED : Outcome.REPLACED);
        }
        derivedPending |= pending;
        if (failure == null && reply.sent.sequence > sequenceWhenNarrowed) {
            resize(pending || reply.slow);
        }
        release(record);
    }

    /** Frees a record's room, and sends those that waited for it. */
    private void release(ImportRecord record) {
        for (var ended = new ArrayDeque<>(List.of(record)); !ended.isEmpty(); ) {
            ImportRecord done = ended.remove();
            inFlight.remove(done.ends());
            bytesInFlight -= done.bytes();
            for (ImportRecord next : claims.remove(done)) {
                if (failure == null) {
                    submit(next, target.writeOf(next, begunAt), false);
                } else {
                    counts.addUnconfirmed(1);
                    ended.add(next);
                }
            }
        }
    }

    private void onFailure(Sent sent, TaoException thrown) {
        ImportRecord record = sent.record;
        ErrorCode code = thrown.code();
        if (code == ErrorCode.CONDITION_FAILED && sent.correction) {
            counts.add(Outcome.SUPERSEDED);
        } else if (code == ErrorCode.CONDITION_FAILED && record.ifVersion().isPresent()) {
            outdated.add(record);
        } else if (code == ErrorCode.NOT_FOUND) {
            counts.add(Outcome.NOT_FOUND);
        } else if (code == ErrorCode.NOT_UNIQUE) {
            onClash(record, thrown);
        } else if (code == ErrorCode.TOO_LARGE) {
            counts.add(record.line(), thrown.getMessage());
        } else {
            counts.addUnconfirmed(1);
            failure = failure == null ? thrown : failure;
        }
    }

    private void onClash(ImportRecord record, TaoException refusal) {
        Type type = target.type();
        Field field = refusal.field().flatMap(type::findField).orElse(null);
        if (field == null) {
            counts.add(record.line(), refusal.getMessage());
            return;
        }
        Consumer<ImportRecord> report = bad -> counts.add(
                bad.line(), Clashes.describe(type, bad.ends().id(), field, bad.data(), "another " + type.name()));
        List<ImportRecord> waiting = claims.refusedWith(record, field.name());
        report.accept(record);
        waiting.forEach(report.andThen(this::release));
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
