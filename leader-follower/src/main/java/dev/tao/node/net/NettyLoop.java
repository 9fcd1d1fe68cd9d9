package dev.tao.node.net;

import dev.tao.node.role.RoleLoop;
import dev.tao.protocol.async.Loop;
import io.netty.channel.EventLoop;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Loop} on one of the threads of {@link EventLoops}. Once those are closed, it drops new tasks. */
public final class NettyLoop implements RoleLoop {
    private static final Logger LOG = LoggerFactory.getLogger(NettyLoop.class);

    private final EventLoop thread;
    private final @Nullable Consumer<Throwable> onCrash;
    private boolean crashed;

    NettyLoop(EventLoop thread, @Nullable Consumer<Throwable> onCrash) {
        this.thread = thread;
        this.onCrash = onCrash;
    }

    /** Returns a loop on a thread of another group, which must use the same kind of sockets. */
    public static NettyLoop on(EventLoop thread) {
        return new NettyLoop(thread, null);
    }

    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(() -> runHere(task));
        } catch (RejectedExecutionException e) {
            rethrowUnlessClosed(e);
        }
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
        try {
            var unused = thread.schedule(() -> runHere(task), Math.max(1, delayMs), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            rethrowUnlessClosed(e);
        }
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public boolean isCurrent() {
        return thread.inEventLoop();
    }

    EventLoop thread() {
        return thread;
    }

    /** Runs a task at once, for a caller that is on this loop's thread already. */
    void runHere(Runnable task) {
        if (crashed) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            if (thread.isShuttingDown()) {
                LOG.debug("a task failed while its thread was stopping", e);
            } else if (onCrash == null) {
                LOG.error("a task failed unexpectedly", e);
            } else {
                crashed = true;
                onCrash.accept(e);
            }
        }
    }

    private void rethrowUnlessClosed(RejectedExecutionException e) {
        if (!thread.isShuttingDown()) {
            throw e;
        }
    }
}
