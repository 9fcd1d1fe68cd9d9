package dev.tao.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Configures the command's log, on standard error. A logback.xml on the class path would also apply to an application
 * that embeds a server.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    /** Control characters are replaced, so that a message cannot forge a log line. */
    private static final String TEXT =
            "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %level %logger{0} - %replace(%msg){'\\p{Cntrl}', ' '}%n";

    private static final Map<String, Level> LEVELS = Map.of(
            "org.flywaydb", Level.ERROR,
            // The store reports connection failures itself, once, and without the URL.
            "com.zaxxer.hikari", Level.OFF,
            // A connection that opens while the process is stopping is no fault.
            "io.netty.bootstrap.ServerBootstrap", Level.ERROR,
            "io.netty.util.concurrent.DefaultPromise.rejectedExecution", Level.OFF);

    public static void useText() {
        new Logging().configure((LoggerContext) LoggerFactory.getILoggerFactory());
    }

    static void useJson() {
        var json = new JsonEncoder();
        json.setWithSequenceNumber(false);
        json.setWithNanoseconds(false);
        json.setWithContext(false);
        json.setWithMessage(false);
        json.setWithArguments(false);
        json.setWithFormattedMessage(true);
        install((LoggerContext) LoggerFactory.getILoggerFactory(), json);
    }

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        var text = new PatternLayoutEncoder();
        text.setPattern(TEXT);
        text.setCharset(UTF_8);
        install(loggers, text);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static void install(LoggerContext loggers, Encoder<ILoggingEvent> encoder) {
        encoder.setContext(loggers);
        encoder.start();
        var console = new ConsoleAppender<ILoggingEvent>();
        console.setContext(loggers);
        console.setTarget("System.err");
        console.setEncoder(encoder);
        console.start();
        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(console);
        root.setLevel(Level.INFO);
        LEVELS.forEach((name, level) -> loggers.getLogger(name).setLevel(level));
    }
}
