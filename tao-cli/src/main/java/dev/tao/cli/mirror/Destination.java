package dev.tao.cli.mirror;

import dev.tao.cli.bulk.Batches;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cluster that a mirror writes to, by way of its followers. Safe on any thread. */
public record Destination(ClusterHolder cluster, Transport transport) {
    /** Longer than a follower waits for a leader, so that a slow answer is not taken for a lost one. */
    private static final Duration ATTEMPT_MAX = Duration.ofSeconds(20);

    /** Long enough to outlast an overload or a change of leader. */
    private static final Duration RETRIED_FOR = Duration.ofSeconds(30);

    private static final long RETRY_PAUSE_MS = 100;
    private static final long OUTBOX_POLL_MS = 20;

    /** An inverse that arrives can queue an entry, in an outbox that has just been seen empty. */
    private static final int DERIVATION_STEPS = 2;

    public Schema schema() {
        return cluster.schema();
    }

    /** Returns the catalog's schema, which {@link #schema} has too from then on. */
    Schema latestSchema() {
        cluster.adopt(call(new ClientCall.GetSchema(true)));
        return schema();
    }

    /** Sends a call once. */
    <R> CompletableFuture<R> send(Call<R> call) {
        return transport.ask(call, ATTEMPT_MAX);
    }

    /** Makes a call that is safe to repeat. */
    <R> R call(Call<R> call) {
        return await(call, send(call));
    }

    /** Waits for the answer to a call that was {@linkplain #send sent}, and sends it again while that may help. */
    <R> R await(Call<R> call, CompletableFuture<R> first) {
        long deadline = System.nanoTime() + RETRIED_FOR.toNanos();
        CompletableFuture<R> attempt = first;
        for (int failures = 1; ; failures++) {
            try {
                return Futures.await(attempt);
            } catch (TaoException e) {
                if (!e.code().retryable() || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                Pause.millis(RETRY_PAUSE_MS);
                attempt = new CompletableFuture<>();
                transport.detour(
                        e.code() == ErrorCode.OVERLOADED ? 0 : failures,
                        call,
                        System.nanoTime() + ATTEMPT_MAX.toNanos(),
                        Callback.completing(attempt));
            }
        }
    }

    /** Makes some calls at once, and returns their answers in order. */
    <R> List<R> callAll(List<? extends Call<R>> calls) {
        List<CompletableFuture<R>> sent = calls.stream().map(this::send).toList();
        return IntStream.range(0, calls.size())
                .mapToObj(i -> await(calls.get(i), sent.get(i)))
                .toList();
    }

    /** Calls {@code found} with each key's stored row, or with null if it has none. */
    void lookUp(List<Key> keys, BiConsumer<Key, @Nullable Row> found) {
        for (List<Key> part : Batches.of(keys, StoredRows.KEYS_MAX)) {
            StoredRows.lookUp(
                    this::call,
                    part,
                    key -> key,
                    (key, row) -> found.accept(key, row == null || row.deleted() ? null : row));
        }
    }

    Mark latestMark() {
        return Mark.in(
                call(new ClientCall.Query(FreshnessBound.LATEST, Mark.READ)).answer());
    }

    long highestStamp() {
        return call(new ClientCall.GetPositions()).stream()
                .mapToLong(Position::stamp)
                .max()
                .orElseThrow();
    }

    /** Returns a number that changes each time that the cluster has mended itself after losing commits. */
    long lastRepair() {
        var finished = new Read.Members(new ListKey(0, SystemTypes.FINISHED_JOBS), Window.newest(1), List.of(0L));
        return ((Answer.Edges) call(new ClientCall.Query(finished)).answer())
                .edges().stream().mapToLong(Edge::version).sum();
    }

    /** Waits until a mirrored type has every commit that its table has now, or fails with {@code too_stale}. */
    void awaitMirror(Type type) {
        Read any = type instanceof AssocType
                ? new Read.Count(new ListKey(0, type.number()))
                : new Read.Get(new ObjectKey(0, type.number()));
        call(new ClientCall.Query(FreshnessBound.LATEST, any));
    }

    /** Waits until all that has been written so far has its derived rows. */
    void drainOutboxes() {
        long deadline = System.nanoTime() + RETRIED_FOR.toNanos();
        for (int step = 0; step < DERIVATION_STEPS; step++) {
            for (long awaited = highestStamp();
                    call(new InspectCall.GetOldestMessage()) <= awaited;
                    Pause.millis(OUTBOX_POLL_MS)) {
                if (System.nanoTime() - deadline > 0) {
                    throw TaoException.unavailable("inverses or list entries cannot be delivered; tao status says why");
                }
            }
        }
    }
}
