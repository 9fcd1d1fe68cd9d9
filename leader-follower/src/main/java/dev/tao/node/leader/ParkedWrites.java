package dev.tao.node.leader;

import dev.tao.node.commit.CommitResult;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The writes of one database that wait for an intent to be resolved. A commit never waits, since it would hold up every other write.
 * They wake oldest first, and none overtakes an older one that has reserved its row.
 */
final class ParkedWrites {
    private static final int WRITES_MAX = 8192;
    private static final long BYTES_MAX = 16 << 20;

    /** The oldest parked write that has reserved a row: when it arrived, and what it waits for. */
    private record Reservation(long sinceNanos, EdgeKey intent) {}

    private final Map<EdgeKey, List<WriteQueue.Queued>> byIntent = new LinkedHashMap<>();
    private final Map<Key, Reservation> reservations = new HashMap<>();
    private final Consumer<WriteQueue.Queued> requeue;
    private int size;
    private long bytes;

    /** {@code requeue} puts a write at the front of the queue. */
    ParkedWrites(Consumer<WriteQueue.Queued> requeue) {
        this.requeue = requeue;
    }

    /** Takes the writes that need a reserved row out of a batch, and parks them behind the write that reserved it. */
    void holdBack(List<WriteQueue.Queued> batch) {
        if (reservations.isEmpty()) {
            return;
        }
        batch.removeIf(write -> {
            Optional<Reservation> older = write.parsed()
                    .awaitedRows()
                    .map(reservations::get)
                    .filter(reservation -> reservation != null && reservation.sinceNanos() - write.sinceNanos() <= 0)
                    .findFirst();
            older.ifPresent(reservation -> park(write, reservation.intent()));
            return older.isPresent();
        });
    }

    /** Parks the writes that a commit left waiting, and wakes those whose intent it ended. */
    void onCommitted(List<WriteQueue.Queued> batch, CommitResult result) {
        new TreeMap<>(result.parked()).forEach((place, intent) -> park(batch.get(place), intent));
        if (!result.diverged().isEmpty()) {
            // The log entries that the cache has missed may have ended any intent.
            wakeIf(write -> result.diverged().contains(write.parsed().shard()));
        }
        if (size > 0) {
            List<WriteQueue.Queued> woken = new ArrayList<>();
            result.log()
                    .forEach(entry -> entry.rowChanges().stream()
                            .filter(change -> change.row().deleted())
                            .forEach(change -> woken.addAll(
                                    Objects.requireNonNullElse(byIntent.remove(change.key()), List.of()))));
            wake(woken);
        }
    }

    void wakeIf(Predicate<WriteQueue.Queued> test) {
        wake(remove(test));
    }

    void failIf(Predicate<WriteQueue.Queued> test) {
        List<WriteQueue.Queued> failed = remove(test);
        onRemoved(failed);
        if (failed.stream()
                .anyMatch(write -> write.parsed().reservedRows().findAny().isPresent())) {
            // Some of the others may have waited only for these.
            wakeIf(write -> true);
        }
        failed.forEach(
                write -> write.callback()
                        .fail(
                                TaoException.unavailable(
                                        "a row on shard " + write.parsed().shard()
                                                + " is held by a transaction that has not ended; tao status names those that are stuck")));
    }

    private void park(WriteQueue.Queued write, EdgeKey intent) {
        if (size == WRITES_MAX || bytes >= BYTES_MAX) {
            write.callback()
                    .fail(new TaoException(
                            ErrorCode.OVERLOADED, size + " writes are already waiting for other transactions"));
        } else {
            size++;
            bytes += write.bytes();
            byIntent.computeIfAbsent(intent, first -> new ArrayList<>()).add(write);
            reserve(write, intent);
        }
    }

    private void reserve(WriteQueue.Queued write, EdgeKey intent) {
        write.parsed()
                .reservedRows()
                .forEach(row -> reservations.merge(
                        row,
                        new Reservation(write.sinceNanos(), intent),
                        (one, other) -> one.sinceNanos() - other.sinceNanos() <= 0 ? one : other));
    }

    private void wake(List<WriteQueue.Queued> writes) {
        onRemoved(writes);
        writes.sort((one, other) -> Long.signum(one.sinceNanos() - other.sinceNanos()));
        for (int i = writes.size() - 1; i >= 0; i--) {
            requeue.accept(writes.get(i).woken());
        }
    }

    private void onRemoved(List<WriteQueue.Queued> writes) {
        size -= writes.size();
        bytes -= writes.stream().mapToLong(WriteQueue.Queued::bytes).sum();
        if (!writes.isEmpty() && !reservations.isEmpty()) {
            reservations.clear();
            byIntent.forEach((intent, waiting) -> waiting.forEach(write -> reserve(write, intent)));
        }
    }

    private List<WriteQueue.Queued> remove(Predicate<WriteQueue.Queued> test) {
        List<WriteQueue.Queued> removed = new ArrayList<>();
        byIntent.values().removeIf(writes -> {
            writes.removeIf(write -> test.test(write) && removed.add(write));
            return writes.isEmpty();
        });
        return removed;
    }
}
