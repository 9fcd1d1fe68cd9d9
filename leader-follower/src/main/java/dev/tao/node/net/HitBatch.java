package dev.tao.node.net;

import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queries that one turn of an event loop has read from all of its sockets. They are answered together, so that their CPU cache
 * misses overlap, and then sent together, which wakes the clients less often. Confined to that loop.
 */
final class HitBatch {
    private static final Logger LOG = LoggerFactory.getLogger(HitBatch.class);
    private static final int QUERIES_MAX = 32;

    /** Past this size the replies are sent before more are made, so that a full socket can pause its connection. */
    private static final int REPLY_BYTES_MAX = 64 << 10;

    /** A connection. */
    interface Caller {
        /** Whether it can take no more replies for now. */
        boolean isPaused();

        void defer(int id, ClientCall.Query query);

        void onMiss(int id, ClientCall.Query query);

        void queue(ByteWriter replies);

        /** Sends what is queued. */
        void flush();
    }

    private final CallDispatcher dispatcher;
    private final Loop loop;
    private final Runnable endOfTurn = this::endTurn;
    private final ByteWriter replies = new ByteWriter(4096);
    private final Deque<Caller> unflushed = new ArrayDeque<>();
    private Caller[] callers = new Caller[QUERIES_MAX];
    private ClientCall.Query[] queries = new ClientCall.Query[QUERIES_MAX];
    private GraphKey[] keys = new GraphKey[QUERIES_MAX];
    private final int[] ids = new int[QUERIES_MAX];
    private int count;
    private int unflushedBytes;
    private @Nullable Caller repliesOwner;
    private boolean isScheduled;

    @SuppressWarnings("UnusedVariable") // It keeps the prefetch from being optimised away.
    private int prefetched;

    HitBatch(CallDispatcher dispatcher, Loop loop) {
        this.dispatcher = dispatcher;
        this.loop = loop;
    }

    void add(Caller caller, int id, ClientCall.Query query) {
        schedule();
        callers[count] = caller;
        ids[count] = id;
        keys[count] = query.read().key();
        queries[count++] = query;
        if (count == QUERIES_MAX) {
            answer();
        }
    }

    /** Answers a follower's fill at once if it is cached, and returns whether it was. */
    boolean tryFill(Caller caller, int id, PeerCall.Fill fill) {
        return tryReply(id, repliesTo(caller), body -> dispatcher.tryFill(fill, body));
    }

    /** Returns where to append a frame for a connection. It is sent by the end of the turn. */
    @SuppressWarnings("ReferenceEquality")
    ByteWriter repliesTo(Caller caller) {
        if (unflushedBytes + replies.size() >= REPLY_BYTES_MAX) {
            send();
        }
        if (caller != repliesOwner) {
            queueReplies();

            schedule();
            repliesOwner = caller;
        }
        return replies;
    }

    /** Answers and sends everything so far. */
    void flush() {
        answer();
        send();
    }

    private void schedule() {
        if (!isScheduled) {
            isScheduled = true;
            loop.execute(endOfTurn);
        }
    }

    private void endTurn() {
        try {
            flush();
        } finally {
            isScheduled = false;
        }
    }

    private void answer() {
        int size = count;
        count = 0;
        if (size == 0) {
            return;
        }
        prefetched = dispatcher.prefetch(keys, size);
        long nowNanos = loop.nanoTime();
        for (int i = 0; i < size; i++) {
            Caller caller = callers[i];
            ByteWriter out = repliesTo(caller);
            if (caller.isPaused()) {
                caller.defer(ids[i], queries[i]);
            } else if (!tryAnswer(ids[i], queries[i], nowNanos, out)) {
                caller.onMiss(ids[i], queries[i]);
            }
        }
        // Storing a new object in an old array costs a memory fence with G1, and in a new array it does not.

        callers = new Caller[QUERIES_MAX];
        queries = new ClientCall.Query[QUERIES_MAX];
        keys = new GraphKey[QUERIES_MAX];
    }

    private boolean tryAnswer(int id, ClientCall.Query query, long nowNanos, ByteWriter out) {
        return tryReply(id, out, body -> dispatcher.tryAnswer(query, nowNanos, body));
    }

    private static boolean tryReply(int id, ByteWriter out, Predicate<ByteWriter> writeBody) {
        int start = Frames.begin(Frames.REPLY, id, out);
        try {
            if (writeBody.test(out)) {
                Frames.end(start, out);
                return true;
            }
        } catch (RuntimeException bug) {
            // The other calls of this turn must still be answered.
            LOG.error("a hit failed unexpectedly", bug);
        }
        out.truncate(start);
        return false;
    }

    private void queueReplies() {
        if (repliesOwner != null && replies.size() > 0) {
            repliesOwner.queue(replies);
            unflushed.add(repliesOwner);
            unflushedBytes += replies.size();
        }
        replies.truncate(0);
        repliesOwner = null;
    }

    private void send() {
        queueReplies();
        unflushedBytes = 0;
        while (!unflushed.isEmpty()) {
            unflushed.remove().flush();
        }
    }
}
