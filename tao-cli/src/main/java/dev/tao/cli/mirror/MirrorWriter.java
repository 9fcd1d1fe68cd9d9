package dev.tao.cli.mirror;

import dev.tao.cli.bulk.Batches;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Sends a mirror's rows to their shards, in batches, for one thread. Writes in flight may apply in any order, so a key is
 * sent again only after a {@link #drain}.
 */
final class MirrorWriter {
    private static final int BATCH_ROWS = 4096;
    private static final int BATCH_BYTES = 4 << 20;

    /** With one more row of the greatest size, a write still fits in a frame. */
    private static final int WRITE_BYTES = 512 << 10;

    private static final int WRITE_ROWS = 256;

    /** Bounds the memory for the keys that were sent since the last drain. */
    private static final int UNDRAINED_ROWS_MAX = 65_536;

    private record Sent(ClientCall.Apply call, CompletableFuture<WriteResult> reply) {}

    private final Destination destination;
    private final MirrorLease lease;
    private final int schemaVersion;
    private final Map<Integer, List<KeyedRow>> batch = new HashMap<>();
    private final Set<Key> undrained = new HashSet<>();
    private List<Sent> inFlight = List.of();
    private int batchRows;
    private int batchBytes;
    private long floor;
    private long highestStamp;
    private boolean mayBeInOutboxes;

    private MirrorWriter(Destination destination, MirrorLease lease, int schemaVersion) {
        this.destination = destination;
        this.lease = lease;
        this.schemaVersion = schemaVersion;
    }

    /** Fences every shard, so that nothing which was sent before can still apply, and waits for what that has derived. */
    static MirrorWriter fence(Destination destination, MirrorLease lease, int schemaVersion) {
        var writer = new MirrorWriter(destination, lease, schemaVersion);
        for (List<Integer> shards : Batches.of(
                IntStream.range(0, destination.cluster().shardCount()).boxed().toList(), BATCH_ROWS)) {
            destination
                    .callAll(shards.stream()
                            .map(shard -> writer.callOf(shard, List.of()))
                            .toList())
                    .forEach(writer::onResult);
        }
        destination.drainOutboxes();
        writer.floor = writer.highestStamp;
        return writer;
    }

    /** {@code row} is {@link Row#ABSENT} to delete. */
    void put(Key key, Row row) {
        if (undrained.contains(key) || undrained.size() == UNDRAINED_ROWS_MAX) {
            drain();
        }
        undrained.add(key);
        batch.computeIfAbsent(destination.cluster().shardOf(key.id()), first -> new ArrayList<>())
                .add(new KeyedRow(key, row));
        batchBytes += row.data().size();
        if (++batchRows == BATCH_ROWS || batchBytes >= BATCH_BYTES) {
            send();
        }
    }

    /** Waits until every row is stored, with all that derives from it. */
    void drain() {
        if (undrained.isEmpty()) {
            return;
        }
        send();
        await(inFlight);
        inFlight = List.of();
        if (mayBeInOutboxes) {
            destination.drainOutboxes();
            mayBeInOutboxes = false;
        }
        undrained.clear();
        floor = Math.max(floor + 1, highestStamp);
    }

    /** Sends the batch, and then waits for the one before, so that the leaders are never idle. */
    private void send() {
        List<Sent> earlier = inFlight;
        inFlight = new ArrayList<>();
        batch.forEach((shard, rows) -> {
            int first = 0;
            int bytes = 0;
            for (int next = 1; next <= rows.size(); next++) {
                bytes += rows.get(next - 1).row().data().size();
                if (next == rows.size() || next - first == WRITE_ROWS || bytes >= WRITE_BYTES) {
                    ClientCall.Apply call = callOf(shard, rows.subList(first, next));
                    inFlight.add(new Sent(call, destination.send(call)));
                    first = next;
                    bytes = 0;
                }
            }
        });
        batch.clear();
        batchRows = 0;
        batchBytes = 0;
        await(earlier);
    }

    private void await(List<Sent> writes) {
        for (Sent sent : writes) {
            onResult(destination.await(sent.call(), sent.reply()));
            // A retry finds its rows stored, and so does not wait for what the first attempt derived.
            mayBeInOutboxes |= sent.reply().isCompletedExceptionally();
        }
    }

    private void onResult(WriteResult result) {
        if (result.outcome() == Outcome.DEPOSED) {
            throw new TaoException(ErrorCode.CONDITION_FAILED, "a later mirror has written to the cluster");
        }
        highestStamp = Math.max(highestStamp, result.stamp());
        mayBeInOutboxes |= result.inverse() == Inverse.PENDING || result.entries() == Inverse.PENDING;
    }

    private ClientCall.Apply callOf(int shard, List<KeyedRow> rows) {
        return new ClientCall.Apply(
                new WriteRequest(null, new MirrorWrite.Rows(shard, lease.generation(), floor, schemaVersion, rows)));
    }
}
