package dev.tao.system.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** Collects the warnings and errors of the servers in this process. */
public final class LogLines extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger;
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public LogLines() {
        this((Logger) LoggerFactory.getLogger("ROOT"));
    }

    /** Collects all that one class logs. */
    public LogLines(Class<?> of) {
        this((Logger) LoggerFactory.getLogger(of));
        logger.setLevel(Level.INFO);
    }

    private LogLines(Logger logger) {
        this.logger = logger;
        start();
        logger.addAppender(this);
    }

    public List<String> containing(String words) {
        return lines.stream().filter(line -> line.contains(words)).toList();
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getFormattedMessage());
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}
