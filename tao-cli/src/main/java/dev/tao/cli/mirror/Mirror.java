package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSession;
import dev.tao.cli.source.SourceSettings;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A mirror, on a thread of its own. It stands by until it has the lease, and after any failure goes on from its last mark. */
public final class Mirror implements AutoCloseable {
    private static final long RETRY_MS = 500;
    /** After this long with no round, it lets a standby try, which may be able to reach the source. */
    private static final long PAUSED_NANOS_MAX = TimeUnit.SECONDS.toNanos(10);

    private static final long STOP_WITHIN_MS = 4000;

    private final Destination destination;
    private final MirrorSettings settings;
    private final MirrorLog log;
    private final Misfits misfits;
    private final Thread thread = new Thread(this::run, "tao-mirror");
    private final CompletableFuture<Throwable> crash = new CompletableFuture<>();
    private volatile @Nullable SourceSession session;
    private volatile boolean isClosed;

    /** The last mark, if the log after it was found to have a gap. */
    private @Nullable Progress atGap;

    private Mirror(Destination destination, MirrorSettings settings, @Nullable PrintWriter terminal) {
        this.destination = destination;
        this.settings = settings;
        this.log = new MirrorLog(terminal);
        this.misfits = new Misfits(log::warn);
    }

    /** {@code terminal} gets a progress bar. */
    public static Mirror start(Destination destination, MirrorSettings settings, @Nullable PrintWriter terminal) {
        var mirror = new Mirror(destination, settings, terminal);
        mirror.thread.setDaemon(true);
        mirror.thread.start();
        return mirror;
    }

    /** Completes if the mirror has stopped for good: the cluster refuses its token, or it has met a bug. */
    public CompletableFuture<Throwable> crash() {
        return crash.copy();
    }

    @Override
    public void close() {
        isClosed = true;
        thread.interrupt();
        Optional.ofNullable(session).ifPresent(SourceSession::close);
        try {
            thread.join(STOP_WITHIN_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try (log) {
            while (!isClosed) {
                try (MirrorLease lease = MirrorLease.await(destination, log::onStandingBy)) {
                    work(lease);
                } catch (TaoException e) {
                    if (isClosed) {
                        return;
                    }
                    if (!e.code().retryable() && e.code() != ErrorCode.TOO_STALE) {
                        throw e;
                    }
                    log.onFailure(
                            List.of("the mirror cannot reach the cluster, and will try again: " + e.getMessage()));
                    Thread.sleep(RETRY_MS);
                }
            }
        } catch (InterruptedException stopped) {
            // It was closed.
        } catch (RuntimeException | Error e) {
            if (!isClosed) {
                crash.complete(e);
            }
        }
    }

    private void work(MirrorLease lease) throws InterruptedException {
        long workedNanos = System.nanoTime();
        while (!lease.isLost() && !isClosed) {
            Moment before = lease.progress().asOf();
            List<String> problems;
            try (SourceSession opened = SourceSession.open(settings.source())) {
                session = opened;
                var server = new SourceServer(opened);
                problems = new SourceSettings(server, settings.allowsReplica()).problems();
                if (problems.isEmpty()) {
                    boolean isLogLost = atGap != null
                            && atGap.checkpoint().equals(lease.progress().checkpoint());
                    try (var run = new MirrorRun(destination, lease, server, settings, misfits, log, isLogLost)) {
                        run.follow();
                    }
                }
            } catch (TaoException e) {
                if (e.code() == ErrorCode.CONDITION_FAILED) {
                    // Another mirror or a change of the schema has overtaken a write.
                    return;
                }
                atGap = e.code() == ErrorCode.CURSOR_EXPIRED ? lease.progress() : atGap;
                problems = List.of(e.getMessage());
            }
            if (!problems.isEmpty() && !isClosed) {
                List<String> reasons = problems.stream()
                        .map(problem -> "the mirror has paused, and will try again: " + problem)
                        .toList();
                log.onFailure(reasons);
                lease.publish(lease.progress().withProblems(reasons));
                workedNanos = before.equals(lease.progress().asOf()) ? workedNanos : System.nanoTime();
                if (System.nanoTime() - workedNanos > PAUSED_NANOS_MAX) {
                    lease.close();
                }
                Thread.sleep(RETRY_MS);
            }
        }
    }
}
