package dev.tao.server.gateway;

import dev.tao.protocol.shard.GraphKey;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;

/**
 * The likely hits that one turn of an event loop has read from all of its connections. They are answered together and then sent
 * together, so that their CPU cache misses overlap and the kernel's code stays warm. Confined to that loop.
 */
final class HitQueue {
    private static final int WAITING_MAX = 32;

    private final Executor loop;
    private final HitResponder responder;
    private final Runnable endOfTurn = this::endTurn;
    private final Deque<HitHandler> waiting = new ArrayDeque<>();
    private final Deque<HitHandler> unflushed = new ArrayDeque<>();
    private final GraphKey[] keys = new GraphKey[WAITING_MAX];
    private boolean isScheduled;

    @SuppressWarnings("UnusedVariable") // It keeps the prefetch from being optimised away.
    private int prefetched;

    HitQueue(Executor loop, HitResponder responder) {
        this.loop = loop;
        this.responder = responder;
    }

    HitResponder responder() {
        return responder;
    }

    /** Has a connection {@linkplain HitHandler#answer answer} its request for a key, and flush, by the end of the turn. */
    void add(HitHandler connection, GraphKey key) {
        keys[waiting.size()] = key;
        waiting.add(connection);
        schedule();
        if (waiting.size() == WAITING_MAX) {
            answerAll();
        }
    }

    void flushLater(HitHandler connection) {
        unflushed.add(connection);
        schedule();
    }

    void answerAll() {
        prefetched = responder.prefetch(keys, waiting.size());
        long nowNanos = System.nanoTime();
        while (!waiting.isEmpty()) {
            HitHandler connection = waiting.remove();
            unflushed.add(connection);
            connection.answer(nowNanos);
        }
    }

    private void schedule() {
        if (!isScheduled) {
            isScheduled = true;
            loop.execute(endOfTurn);
        }
    }

    private void endTurn() {
        isScheduled = false;
        answerAll();
        while (!unflushed.isEmpty()) {
            unflushed.remove().flush();
        }
    }
}
