package dev.tao.cli.flags;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a command that runs until it is stopped comes to an end. */
public final class Shutdown {
    private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);

    private Shutdown() {}

    /** Runs {@code close} when the process ends. It logs first, or a stray signal would end the log with no word of why. */
    public static void onExit(Runnable close) {
        Runnable hook = () -> {
            LOG.info("shutting down");
            close.run();
        };
        Runtime.getRuntime().addShutdownHook(new Thread(hook, "shutdown"));
    }
}
