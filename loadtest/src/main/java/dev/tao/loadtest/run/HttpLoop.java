package dev.tao.loadtest.run;

import dev.tao.protocol.async.Loop;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.util.concurrent.RejectedExecutionException;

/** A Vert.x instance of one event loop, for sending HTTP requests. It writes no files and does not keep the JVM alive. */
public final class HttpLoop implements Loop {
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setPreferNativeTransport(true)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                    new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
    private final Context context = vertx.getOrCreateContext();

    public Vertx vertx() {
        return vertx;
    }

    @Override
    public void execute(Runnable task) {
        try {
            context.runOnContext(unused -> task.run());
        } catch (RejectedExecutionException closed) {
            // Replies can still arrive after the instance has closed.
        }
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
        execute(() -> vertx.setTimer(Math.max(1, delayMs), id -> task.run()));
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }
}
