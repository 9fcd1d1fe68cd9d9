package dev.tao.cli.bulk;

import java.io.PrintWriter;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on the last line of a terminal, above which other lines can be printed. With no terminal, it shows nothing. */
public final class TerminalBar implements AutoCloseable {
    private static final int COLUMNS = 79;
    private static final int REDRAW_MS = 200;
    private static final String ERASE_LINE = "\r" + " ".repeat(COLUMNS) + "\r";

    private final @Nullable PrintWriter terminal;
    private final String unit;
    private final int unitSize;

    /** Null while it is not shown. The library draws it from a thread of its own. */
    private volatile @Nullable ProgressBar bar;

    /** Amounts are shown in units of {@code unitSize}. */
    public TerminalBar(@Nullable PrintWriter terminal, String unit, int unitSize) {
        this.terminal = terminal;
        this.unit = unit;
        this.unitSize = unitSize;
    }

    public boolean hasTerminal() {
        return terminal != null;
    }

    /** Shows the bar, or moves it on. {@code total} is 0 if it is not known. */
    public void show(long done, long total, String message) {
        if (terminal == null) {
            return;
        }
        long max = total > 0 ? total : -1;
        ProgressBar shown = bar;
        if (shown == null) {
            shown = new ProgressBarBuilder()
                    .setInitialMax(max)
                    .setUnit(unit, unitSize)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(REDRAW_MS)
                    .continuousUpdate()
                    .setConsumer(new DelegatingProgressBarConsumer(line -> draw("\r" + line), COLUMNS))
                    .build();
            bar = shown;
        }
        shown.maxHint(max).stepTo(done).setExtraMessage(message);
    }

    /** Clears the bar's line, and keeps it clear while {@code print} runs. */
    public synchronized void above(Runnable print) {
        draw(ERASE_LINE);
        print.run();
    }

    /** Takes the bar away, until it is shown again. */
    @Override
    public void close() {
        ProgressBar shown = bar;
        if (shown != null) {
            shown.close();
            above(() -> bar = null);
        }
    }

    private synchronized void draw(String text) {
        if (terminal != null && bar != null) {
            terminal.print(text);
            terminal.flush();
        }
    }
}
