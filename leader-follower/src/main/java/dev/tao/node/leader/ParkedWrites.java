package dev.tao.node.leader;

import dev.tao.node.commit.CommitResult;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The writes of one database that wait for an intent to be resolved. A commit never waits, since it would hold up every other write. */
final class ParkedWrites {
    private static final int WRITES_MAX = 8192;

    private final Map<EdgeKey, List<WriteQueue.Queued>> byIntent = new LinkedHashMap<>();
    private final Consumer<WriteQueue.Queued> requeue;
    private int size;

    /** {@code requeue} puts a write at the front of the queue. */
    ParkedWrites(Consumer<WriteQueue.Queued> requeue) {
        this.requeue = requeue;
    }

    /** Parks the writes that a commit left waiting, and wakes those whose intent it ended. */
    void onCommitted(List<WriteQueue.Queued> batch, CommitResult result) {
        new TreeMap<>(result.parked()).forEach((place, intent) -> park(batch.get(place), intent));
        if (!result.diverged().isEmpty()) {
            // The log entries that the cache has missed may have ended any intent.
            wakeIf(write -> result.diverged().contains(write.call().shard()));
        }
        if (size > 0) {
            result.log()
                    .forEach(entry -> entry.rowChanges().stream()
                            .filter(change -> change.row().deleted())
                            .forEach(change ->
                                    wake(Objects.requireNonNullElse(byIntent.remove(change.key()), List.of()))));
        }
    }

    void wakeIf(Predicate<WriteQueue.Queued> test) {
        wake(remove(test));
    }

    void failIf(Predicate<WriteQueue.Queued> test) {
        remove(test).forEach(write -> {
            size--;
            write.callback()
                    .fail(
                            TaoException.unavailable(
                                    "a row on shard " + write.call().shard()
                                            + " is held by a transaction that has not ended; tao status names those that are stuck"));
        });
    }

    private void park(WriteQueue.Queued write, EdgeKey intent) {
        if (size == WRITES_MAX) {
            write.callback()
                    .fail(new TaoException(
                            ErrorCode.OVERLOADED, size + " writes are already waiting for other transactions"));
        } else {
            size++;
            byIntent.computeIfAbsent(intent, first -> new ArrayList<>()).add(write);
        }
    }

    private void wake(List<WriteQueue.Queued> writes) {
        for (int i = writes.size() - 1; i >= 0; i--) {
            size--;
            requeue.accept(writes.get(i));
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
