package dev.tao.cli.command;

import dev.tao.cli.flags.Shutdown;
import dev.tao.server.Server;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a server running until the process is told to stop. */
final class Foreground {
    private static final Logger LOG = LoggerFactory.getLogger(Foreground.class);
    private static final long POLL_MS = 10;
    private static final int POLLS_BEFORE_WARNING = 500;
    static final int EXIT_ON_BUG = 70;

    private Foreground() {}

    /** Calls {@code onReady} when the server can serve, and never returns. After a signal it runs {@code beforeClose}, drains, closes and runs {@code afterClose}. */
    static int serve(Server server, Runnable onReady, Duration drain, Runnable beforeClose, Runnable afterClose)
            throws InterruptedException {
        // Halting skips the shutdown hook, which would wait for the role that has crashed.
        var unused = server.crash().thenRun(() -> Runtime.getRuntime().halt(EXIT_ON_BUG));
        Shutdown.onExit(() -> {
            beforeClose.run();
            if (!drain.isZero()) {
                server.leave();
                new CompletableFuture<Boolean>()
                        .completeOnTimeout(true, drain.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
            server.close();
            afterClose.run();
        });
        for (int polls = 0; !server.isReady(); polls++) {
            if (polls == POLLS_BEFORE_WARNING) {
                LOG.warn(
                        "not ready yet: unless a warning above says otherwise, some shard has no leader (tao leader starts one)");
            }
            Thread.sleep(POLL_MS);
        }
        onReady.run();
        new CountDownLatch(1).await();
        return 0;
    }

    static int serve(String role, Server server, Duration drain, PrintWriter out) throws InterruptedException {
        return serve(server, () -> out.println(readyLine("tao " + role, server)), drain, () -> {}, () -> {});
    }

    static String readyLine(String what, Server server) {
        return what + " is ready: " + server.httpUrl() + " (HTTP), " + server.address() + " (binary)";
    }
}
