package dev.tao.node.leader;

import dev.tao.node.commit.GroupCommit;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The writes that wait for one database, with the bounds on them. */
final class WriteQueue {
    private static final int BATCH_WRITES_MAX = 4096;
    private static final int QUEUE_WRITES_MAX = 32_768;
    private static final long QUEUE_BYTES_MAX = 32 << 20;
    private static final long BACKLOG_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A write belongs to the term in which it arrived. A leader that loses a shard and wins it back must not revive it. */
    record Queued(WriteRequest call, @Nullable Long epoch, long sinceNanos, Callback<WriteResult> callback) {
        int bytes() {
            return call.change().bytes();
        }

        /** With its request id looked up, which may be what failed its batch. */
        Queued again() {
            return new Queued(call.again(), epoch, sinceNanos, callback);
        }
    }

    private final Deque<Queued> writes = new ArrayDeque<>();
    private long bytes;

    /** Inverses finish writes that were already accepted, so they are refused last. */
    boolean hasRoomFor(Write write, long nowNanos) {
        int room = write instanceof Write.Deliver ? 2 : 1;
        // On a slow database a full queue outlasts its writers' patience, and every commit would then be wasted.
        boolean backlogged = writes.size() >= BATCH_WRITES_MAX
                && nowNanos - writes.getFirst().sinceNanos() > BACKLOG_NANOS;
        return writes.size() < room * QUEUE_WRITES_MAX && bytes < room * QUEUE_BYTES_MAX && !(room == 1 && backlogged);
    }

    void add(Queued write) {
        writes.add(write);
        bytes += write.bytes();
    }

    void addFirst(Queued write) {
        writes.addFirst(write);
        bytes += write.bytes();
    }

    int size() {
        return writes.size();
    }

    boolean isEmpty() {
        return writes.isEmpty();
    }

    /** Removes as many as one commit takes. */
    List<Queued> takeBatch() {
        List<Queued> batch = new ArrayList<>();
        long left = bytes - GroupCommit.BYTES_MAX;
        while (!writes.isEmpty() && batch.size() < BATCH_WRITES_MAX && bytes > left) {
            Queued write = writes.remove();
            bytes -= write.bytes();
            batch.add(write);
        }
        return batch;
    }
}
