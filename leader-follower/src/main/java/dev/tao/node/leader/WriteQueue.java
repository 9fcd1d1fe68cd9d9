package dev.tao.node.leader;

import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.write.WriteResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The writes that wait for one database: which are admitted, and which go in the next commit.
 *
 * <p>Writes commit in order of arrival, except that imports have low priority. While the application is writing, a
 * commit takes only a small share of them and ordinary writes overtake the rest, so commits stay short. That share is
 * always granted, so an import cannot starve. When the queue fills, imports are refused first, and some
 * room is kept for ordinary writes however many inverses of imports are waiting.
 */
final class WriteQueue {
    static final int BATCH_WRITES_MAX = 4096;
    private static final int QUEUE_WRITES_MAX = 32_768;
    private static final long QUEUE_BYTES_MAX = 32 << 20;
    private static final int RESERVED_WRITES = QUEUE_WRITES_MAX / 16;
    private static final long RESERVED_BYTES = QUEUE_BYTES_MAX / 16;

    /** Beside ordinary writes, those of low priority get one part in this many of a full commit. */
    private static final int LOW_PRIORITY_DIVISOR = 16;

    /**
     * A waiting write.
     *
     * @param epoch its shard's epoch when it arrived. A leader that loses the shard and wins it back must not commit
     *     it.
     */
    record Queued(
            ParsedWrite parsed,
            QueuePolicy policy,
            @Nullable Long epoch,
            long sinceNanos,
            Callback<WriteResult> callback) {
        int bytes() {
            return parsed.change().bytes();
        }

        boolean hasLowPriority() {
            return policy.hasLowPriority();
        }

        Queued woken() {
            return new Queued(parsed.woken(), policy, epoch, sinceNanos, callback);
        }

        Queued under(Cluster cluster) {
            return new Queued(parsed.under(cluster), policy, epoch, sinceNanos, callback);
        }

        /**
         * Returns the write marked as a retry, so that its request id is looked up: a duplicate may have failed the
         * batch.
         */
        Queued again() {
            return new Queued(parsed.again(), policy, epoch, sinceNanos, callback);
        }
    }

    private final Timings timings;
    private final Deque<Queued> ordinary = new ArrayDeque<>();
    private final Deque<Queued> lowPriority = new ArrayDeque<>();
    private long bytes;
    private long ordinaryBytes;
    private long contendedUntilNanos;

    WriteQueue(Timings timings, long nowNanos) {
        this.timings = timings;
        this.contendedUntilNanos = nowNanos;
    }

    boolean hasRoomFor(QueuePolicy policy, long nowNanos) {
        if (!policy.hasLowPriority() && ordinary.size() < RESERVED_WRITES && ordinaryBytes < RESERVED_BYTES) {
            return true;
        }
        if (policy.isDelivery()) {
            return isBelow(2 * QUEUE_WRITES_MAX, 2 * QUEUE_BYTES_MAX);
        }
        if (isBacklogged(ordinary, nowNanos)) {
            return false;
        }
        return policy == QueuePolicy.IMPORT
                ? isBelow(QUEUE_WRITES_MAX / 2, QUEUE_BYTES_MAX / 2) && !isBacklogged(lowPriority, nowNanos)
                : isBelow(QUEUE_WRITES_MAX, QUEUE_BYTES_MAX);
    }

    void add(Queued write) {
        queueOf(write).add(write);
        count(write, write.bytes());
    }

    void addFirst(Queued write) {
        queueOf(write).addFirst(write);
        count(write, write.bytes());
    }

    int size() {
        return ordinary.size() + lowPriority.size();
    }

    boolean isEmpty() {
        return size() == 0;
    }

    /** Removes and returns the writes of the next commit, in order of arrival. */
    List<Queued> takeBatch(long nowNanos) {
        if (!ordinary.isEmpty()) {
            // The share outlasts this commit, or the next ordinary write would wait behind a full one.
            contendedUntilNanos = nowNanos + timings.nanos(Timing.IMPORT_YIELD);
        }
        int divisor = contendedUntilNanos - nowNanos > 0 ? LOW_PRIORITY_DIVISOR : 1;
        int lowWritesLeft = BATCH_WRITES_MAX / divisor;
        long lowBytesLeft = GroupCommit.BYTES_MAX / divisor;
        long bytesLeft = GroupCommit.BYTES_MAX;

        List<Queued> batch = new ArrayList<>();
        while (batch.size() < BATCH_WRITES_MAX && bytesLeft > 0) {
            boolean low = lowWritesLeft > 0 && lowBytesLeft > 0 && oldestHasLowPriority();
            Queued write = low ? lowPriority.poll() : ordinary.poll();
            if (write == null) {
                break;
            }
            int size = write.bytes();
            if (low) {
                lowWritesLeft--;
                lowBytesLeft -= size;
            }
            bytesLeft -= size;
            count(write, -size);
            batch.add(write);
        }
        return batch;
    }

    /** A tie goes to the ordinary write, so that one of low priority never overtakes it. */
    private boolean oldestHasLowPriority() {
        return !lowPriority.isEmpty()
                && (ordinary.isEmpty()
                        || lowPriority.getFirst().sinceNanos()
                                        - ordinary.getFirst().sinceNanos()
                                < 0);
    }

    private void count(Queued write, int change) {
        bytes += change;
        ordinaryBytes += write.hasLowPriority() ? 0 : change;
    }

    private boolean isBelow(int writesMax, long bytesMax) {
        return size() < writesMax && bytes < bytesMax;
    }

    /** On a slow database, writes behind a long queue would time out before they commit, which wastes the commits. */
    private boolean isBacklogged(Deque<Queued> queue, long nowNanos) {
        return queue.size() >= BATCH_WRITES_MAX
                && nowNanos - queue.getFirst().sinceNanos() > timings.nanos(Timing.WRITE_BACKLOG);
    }

    private Deque<Queued> queueOf(Queued write) {
        return write.hasLowPriority() ? lowPriority : ordinary;
    }
}
