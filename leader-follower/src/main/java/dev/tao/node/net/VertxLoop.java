package dev.tao.node.net;

import dev.tao.protocol.async.Loop;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A {@link Loop} on one Vert.x event loop. Sockets opened by its tasks belong to the same thread. */
public final class VertxLoop implements Loop {
    private static final int NAME_KEPT_SECONDS = 1;

    private final ContextInternal context;

    private final @Nullable Consumer<Throwable> onCrash;
    private boolean crashed;

    /** Takes the next of the instance's event loops. A task that throws is logged, and the rest go on. */
    public VertxLoop(Vertx vertx) {
        this(vertx, null);
    }

    /** With {@code onCrash}, a task that throws is the last: it may have left its state half changed. */
    public VertxLoop(Vertx vertx, @Nullable Consumer<Throwable> onCrash) {
        this.context = ((VertxInternal) vertx).createEventLoopContext();
        this.onCrash = onCrash;
    }

    /** A Vert.x instance that writes no files and does not keep the JVM alive. */
    public static Vertx newVertx(int eventLoops) {
        return Vertx.vertx(options(eventLoops));
    }

    static VertxOptions options(int eventLoops) {
        return new VertxOptions()
                .setEventLoopPoolSize(eventLoops)
                .setPreferNativeTransport(true)
                .setUseDaemonThread(true)
                // Netty would keep a name for its record's whole time to live, whatever the JDK is set to.
                .setAddressResolverOptions(new AddressResolverOptions()
                        .setCacheMaxTimeToLive(NAME_KEPT_SECONDS)
                        .setHostsRefreshPeriod(NAME_KEPT_SECONDS)
                        .setHostsRefreshPeriodUnit(TimeUnit.SECONDS))
                .setFileSystemOptions(
                        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false));
    }

    public Vertx vertx() {
        return context.owner();
    }

    /** Tasks given after the instance closed are dropped, as those still queued are. */
    @Override
    public void execute(Runnable task) {
        try {
            context.runOnContext(ignored -> runHere(task));
        } catch (RejectedExecutionException e) {
            if (!context.nettyEventLoop().isShuttingDown()) {
                throw e;
            }
        }
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
        execute(() -> context.setTimer(Math.max(1, delayMs), id -> runHere(task)));
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    /** Runs a task at once, for a caller that is on this loop's thread already. */
    void runHere(Runnable task) {
        if (crashed) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            // Timers and sockets refuse work once the instance is closing, which is no fault.
            if (onCrash == null || context.nettyEventLoop().isShuttingDown()) {
                throw e;
            }
            crashed = true;
            onCrash.accept(e);
        }
    }
}
