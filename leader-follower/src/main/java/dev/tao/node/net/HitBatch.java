package dev.tao.node.net;

import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.schema.bytes.ByteWriter;

/**
 * The queries of one read from a socket, answered together so that their CPU cache misses overlap, and the replies so
 * far. One is shared by the connections of an event loop, and is empty between their turns.
 */
final class HitBatch {
    private static final int QUERIES_MAX = 32;

    /** Past this size the replies are sent before more are made, so that a full socket can pause its connection. */
    static final int REPLY_BYTES_MAX = 64 << 10;

    /** Takes the queries that were not answered. */
    interface Unanswered {
        void onMiss(int id, ClientCall.Query query);

        void defer(int id, ClientCall.Query query);
    }

    final ByteWriter replies = new ByteWriter(4096);
    private final ClientCall.Query[] queries = new ClientCall.Query[QUERIES_MAX];
    private final GraphKey[] keys = new GraphKey[QUERIES_MAX];
    private final int[] ids = new int[QUERIES_MAX];
    private int count;

    @SuppressWarnings("UnusedVariable") // It keeps the prefetch from being optimised away.
    private int prefetched;

    /** Returns true when the batch is full and must be answered. */
    boolean add(int id, ClientCall.Query query) {
        ids[count] = id;
        keys[count] = query.read().key();
        queries[count++] = query;
        return count == QUERIES_MAX;
    }

    void answer(CallDispatcher dispatcher, Loop loop, Unanswered unanswered) {
        int size = count;
        count = 0;
        if (size == 0) {
            return;
        }
        prefetched = dispatcher.prefetch(keys, size);
        long nowNanos = loop.nanoTime();
        for (int i = 0; i < size; i++) {
            if (replies.size() >= REPLY_BYTES_MAX) {
                unanswered.defer(ids[i], queries[i]);
                continue;
            }
            int start = Frames.begin(Frames.REPLY, ids[i], replies);
            if (dispatcher.tryAnswer(queries[i], nowNanos, replies)) {
                Frames.end(start, replies);
            } else {
                replies.truncate(start);
                unanswered.onMiss(ids[i], queries[i]);
            }
        }
    }

    void clear() {
        count = 0;
        replies.truncate(0);
    }
}
