package dev.tao.loadtest.run;

import java.io.PrintWriter;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** One line that a terminal redraws until it is closed. Anywhere else, only its title is printed. */
public final class ProgressLine implements AutoCloseable {
    private static final String ERASE = "\r\033[K";
    private static final long REDRAW_MILLIS = 250;

    private final PrintWriter err;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final boolean live = Terminal.isOnStderr();
    private boolean closed;

    /** The detail is given the nanoseconds since the start. */
    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the timer.
    public ProgressLine(PrintWriter err, String title, LongFunction<String> detail) {
        this.err = err;
        if (!live) {
            err.println(title);
            return;
        }
        long start = System.nanoTime();
        timer.scheduleAtFixedRate(
                () -> {
                    long nanos = System.nanoTime() - start;
                    draw(title + ": " + TimeUnit.NANOSECONDS.toSeconds(nanos) + " s, " + detail.apply(nanos));
                },
                0,
                REDRAW_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        draw("");
        closed = true;
        timer.shutdownNow();
    }

    private synchronized void draw(String text) {
        if (live && !closed) {
            err.print(ERASE + text);
            err.flush();
        }
    }
}
