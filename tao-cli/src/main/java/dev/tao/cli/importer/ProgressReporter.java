package dev.tao.cli.importer;

import dev.tao.cli.bulk.TerminalBar;
import java.io.PrintWriter;

/** Prints an import's messages on standard error, and below them a progress bar if that is a terminal. */
final class ProgressReporter implements AutoCloseable {
    private final PrintWriter err;
    private final ImportSource source;
    private final long size;
    private final TerminalBar bar;

    ProgressReporter(PrintWriter err, ImportSource source, boolean withBar) {
        this.err = err;
        this.source = source;
        this.size = source.size();
        this.bar = new TerminalBar(withBar ? err : null, " kB", 1_000);
    }

    void advance(long rows) {
        bar.show(source.bytesRead(), size, rows + " rows");
    }

    void say(String message) {
        bar.above(() -> {
            err.println(message);
            err.flush();
        });
    }

    @Override
    public void close() {
        bar.close();
    }
}
