package dev.tao.system.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.core.spi.ContextAwareBase;
import dev.tao.cli.command.Logging;

/** Servers inside the tests' JVM log as the command does, but only from warnings up. */
public final class QuietLogging extends ContextAwareBase implements Configurator {
    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        ExecutionStatus status = new Logging().configure(loggers);
        loggers.getLogger("ROOT").setLevel(Level.WARN);
        loggers.getLogger("org.testcontainers.dockerclient").setLevel(Level.OFF);
        return status;
    }
}
