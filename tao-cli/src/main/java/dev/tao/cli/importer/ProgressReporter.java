package dev.tao.cli.importer;

import dev.tao.cli.bulk.TerminalBar;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** Prints an import's messages on standard error, and below them a progress bar if that is a terminal. */
final class ProgressReporter implements AutoCloseable {
    private final PrintWriter err;
    private final ImportSource source;
    private final @Nullable TerminalBar bar;

    ProgressReporter(PrintWriter err, ImportSource source, boolean withBar) {
        this.err = err;
        this.source = source;
        this.bar = withBar ? new TerminalBar(err, source.size() > 0 ? source.size() : -1, " kB", 1_000) : null;
    }

    void advance(long rows) {
        if (bar != null) {
            bar.advance(source.bytesRead(), rows + " rows");
        }
    }

    void say(String message) {
        Runnable print = () -> {
            err.println(message);
            err.flush();
        };
        if (bar == null) {
            print.run();
        } else {
            bar.above(print);
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
        }
    }
}
