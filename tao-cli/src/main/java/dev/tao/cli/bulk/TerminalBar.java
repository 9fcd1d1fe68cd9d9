package dev.tao.cli.bulk;

import java.io.PrintWriter;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** A progress bar on the last line of a terminal, above which other lines can be printed. */
public final class TerminalBar implements AutoCloseable {
    private static final int COLUMNS = 79;
    private static final int REDRAW_MS = 200;
    private static final String ERASE_LINE = "\r" + " ".repeat(COLUMNS) + "\r";

    private final PrintWriter err;
    private final ProgressBar bar;
    private boolean closed;

    /** {@code total} is -1 if it is not known. It is shown in units of {@code unitSize}. */
    public TerminalBar(PrintWriter err, long total, String unit, int unitSize) {
        this.err = err;
        this.bar = new ProgressBarBuilder()
                .setInitialMax(total)
                .setUnit(unit, unitSize)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(REDRAW_MS)
                .continuousUpdate()
                .setConsumer(new DelegatingProgressBarConsumer(this::draw, COLUMNS))
                .build();
    }

    public void advance(long done, String message) {
        bar.stepTo(done).setExtraMessage(message);
    }

    public void setTotal(long total) {
        bar.maxHint(total);
    }

    /** Clears the bar's line, and keeps it clear while {@code print} runs. */
    public synchronized void above(Runnable print) {
        if (!closed) {
            err.print(ERASE_LINE);
            err.flush();
        }
        print.run();
    }

    @Override
    public void close() {
        bar.close();
        above(() -> closed = true);
    }

    private synchronized void draw(String line) {
        if (!closed) {
            err.print("\r" + line);
            err.flush();
        }
    }
}
