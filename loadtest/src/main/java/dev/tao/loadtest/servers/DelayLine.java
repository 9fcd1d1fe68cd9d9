package dev.tao.loadtest.servers;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs one thread's tasks in order, each after its own delay. The delays overlap, as on a network. */
final class DelayLine {
    /** With this many tasks waiting the sender blocks, as on a full TCP window. */
    private static final int WAITING_MAX = 256;

    private final Semaphore room = new Semaphore(WAITING_MAX);
    private @Nullable ExecutorService thread;

    void send(long delayMs, Runnable task) {
        if (delayMs == 0 && room.availablePermits() == WAITING_MAX) {
            task.run();
            return;
        }
        if (thread == null) {
            thread = Executors.newSingleThreadExecutor(new DefaultThreadFactory("delay-line", true));
        }
        long dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(delayMs);
        room.acquireUninterruptibly();
        thread.execute(() -> {
            while (dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            task.run();
            room.release();
        });
    }

    /** Tasks that were already sent still run. */
    void close() {
        if (thread != null) {
            thread.shutdown();
        }
    }
}
