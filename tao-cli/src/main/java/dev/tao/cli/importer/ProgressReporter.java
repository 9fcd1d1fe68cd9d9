package dev.tao.cli.importer;

import java.io.PrintWriter;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Prints an import's messages on standard error, and below them a progress bar if that is a terminal. */
final class ProgressReporter implements AutoCloseable {
    private static final int COLUMNS = 79;
    private static final int REDRAW_MS = 200;
    private static final String ERASE_LINE = "\r" + " ".repeat(COLUMNS) + "\r";

    private final PrintWriter err;
    private final ImportSource source;
    private final @Nullable ProgressBar bar;
    private boolean closed;

    ProgressReporter(PrintWriter err, ImportSource source, boolean withBar) {
        this.err = err;
        this.source = source;
        this.bar = withBar
                ? new ProgressBarBuilder()
                        .setInitialMax(source.size() > 0 ? source.size() : -1)
                        .setUnit(" kB", 1_000)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(REDRAW_MS)
                        .continuousUpdate()
                        .setConsumer(new DelegatingProgressBarConsumer(this::draw, COLUMNS))
                        .build()
                : null;
    }

    void advance(long rows) {
        if (bar != null) {
            bar.stepTo(source.bytesRead()).setExtraMessage(rows + " rows");
        }
    }

    synchronized void say(String message) {
        err.println(bar == null ? message : ERASE_LINE + message);
        err.flush();
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();

            synchronized (this) {
                closed = true;
                err.print(ERASE_LINE);
                err.flush();
            }
        }
    }

    private synchronized void draw(String line) {
        if (!closed) {
            err.print("\r" + line);
            err.flush();
        }
    }
}
