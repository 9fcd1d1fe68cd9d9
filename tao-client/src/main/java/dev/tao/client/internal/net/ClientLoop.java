package dev.tao.client.internal.net;

import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.NetworkThread;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The client's loop. Its tasks run one at a time under a lock: queued ones and timers on the loop's own thread, and a
 * socket's events on the thread that read them, which saves each reply a switch of threads.
 */
final class ClientLoop implements Loop {
    private final ReentrantLock lock = new ReentrantLock();
    private final Queue<Runnable> afterTask = new ArrayDeque<>();
    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
            1, task -> new NetworkThread("tao-client-loop", task), new ThreadPoolExecutor.DiscardPolicy());

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
        var unused = executor.schedule(() -> runHere(task), delayMs, TimeUnit.MILLISECONDS);
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    /** Runs a task on the calling thread once no other is running. A task that throws is logged, and the rest go on. */
    void runHere(Runnable task) {
        lock.lock();
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            System.getLogger("dev.tao.client").log(System.Logger.Level.ERROR, "a task of the tao client failed", e);
        } finally {
            for (Runnable action = afterTask.poll(); action != null; action = afterTask.poll()) {
                action.run();
            }
            lock.unlock();
        }
    }

    /** Runs a short action when the caller's task ends, or at once if the caller is not in a task. */
    void afterCurrentTask(Runnable action) {
        if (lock.isHeldByCurrentThread()) {
            afterTask.add(action);
        } else {
            action.run();
        }
    }

    /** Ends the thread. Tasks that are queued or given later are dropped. */
    void close() {
        executor.shutdownNow();
    }
}
