package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right to write mirrored types. It is held by storing marks, from a thread of its own, so that a mirror which waits for its source
 * keeps it. The lease only picks who tries: the shards' gates make any outcome safe.
 */
final class MirrorLease implements AutoCloseable {
    private static final long STANDBY_POLL_MS = 200;
    private static final int SEIZE_ATTEMPTS = 10;
    private static final long HEARTBEAT_MS = 500;

    /** The least time between two marks, each of which is an entry in the log. */
    private static final long MARK_PAUSE_MS = 40;

    private static final Duration RELEASE_WITHIN = Duration.ofSeconds(2);

    private final Destination destination;
    private final long generation;
    private final long startNanos;
    private final Semaphore news = new Semaphore(0);
    private final Thread keeper = new Thread(this::keep, "tao-mirror-lease");
    private volatile Progress progress;
    private volatile @Nullable Progress storedProgress;
    private volatile long stamp;
    private volatile boolean isReleased;
    private volatile boolean isLost;
    private long sequence;

    private MirrorLease(Destination destination, Mark claim, long stamp, long startNanos) {
        this.destination = destination;
        this.generation = claim.generation();
        this.sequence = claim.sequence();
        this.progress = claim.progress();
        this.stamp = stamp;
        this.startNanos = startNanos;
        keeper.setDaemon(true);
        keeper.start();
    }

    /** Takes the lease once no other mirror has it. {@code onHeld} runs once, if another is seen at work. */
    static MirrorLease await(Destination destination, Runnable onHeld) {
        Mark seen = destination.latestMark();
        long seenNanos = System.nanoTime();
        for (boolean isKnownHeld = false; ; ) {
            MirrorLease lease = seen.isReleased() || System.nanoTime() - seenNanos > Mark.LEASE.toNanos()
                    ? tryTake(destination, seen, destination.highestStamp())
                    : null;
            if (lease != null) {
                return lease;
            }
            Pause.millis(STANDBY_POLL_MS);
            Mark now = destination.latestMark();
            if (!now.equals(seen)) {
                if (!isKnownHeld) {
                    onHeld.run();
                }
                isKnownHeld = true;
                seen = now;
                seenNanos = System.nanoTime();
            }
        }
    }

    /** Takes the lease from whoever has it. A fence stops its marks first, or a slow caller would never get one in between them. */
    static MirrorLease seize(Destination destination) {
        for (int attempt = 0; attempt < SEIZE_ATTEMPTS; attempt++) {
            var fence = new MirrorWrite.Rows((int) Mark.KEY.id(), destination.highestStamp() + 1, 0, 0, List.of());
            long stamp = destination
                    .call(new ClientCall.Apply(new WriteRequest(null, fence)))
                    .stamp();
            MirrorLease lease = tryTake(destination, destination.latestMark(), stamp);
            if (lease != null) {
                return lease;
            }
        }
        throw TaoException.unavailable("nothing was changed, because other mirrors keep taking over; stop all but one");
    }

    long generation() {
        return generation;
    }

    /** Returns what was last published, or else what the mirror before had stored. */
    Progress progress() {
        return progress;
    }

    Moment now() {
        return new Moment(generation, System.nanoTime() - startNanos, stamp);
    }

    /** Has a mark stored soon. All that it covers must be stored already. */
    void publish(Progress next) {
        progress = next;
        news.release();
    }

    /** As {@link #publish}, and returns once it is stored. */
    void store(Progress next) {
        publish(next);
        while (!next.equals(storedProgress)) {
            if (isLost) {
                throw new TaoException(ErrorCode.CONDITION_FAILED, "the mirror has lost its lease");
            }
            Pause.millis(1);
        }
    }

    boolean isLost() {
        return isLost;
    }

    /** Stores a last mark, if the cluster answers soon, so that another mirror can go on at once. */
    @Override
    public void close() {
        isReleased = true;
        news.release();
        boolean wasInterrupted = Thread.interrupted();
        try {
            keeper.join(RELEASE_WITHIN.toMillis());
        } catch (InterruptedException e) {
            wasInterrupted = true;
        }
        keeper.interrupt();
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The generation is a stamp, so it passes every earlier one even if the mark's database was restored. Any time is a safe one for the mark before, so a random one tells two claims apart. */
    private static @Nullable MirrorLease tryTake(Destination destination, Mark stored, long highestStamp) {
        long generation = Math.max(highestStamp, stored.generation()) + 1;
        var claim = new Mark(
                generation,
                stored.sequence() + 1,
                ThreadLocalRandom.current().nextLong(1 << 20),
                false,
                stored.progress());
        long startNanos = System.nanoTime();
        WriteResult result = send(destination, claim);
        return result.outcome() == Outcome.DEPOSED
                ? null
                : new MirrorLease(destination, claim, result.stamp(), startNanos);
    }

    private static WriteResult send(Destination destination, Mark mark) {
        return destination.call(new ClientCall.Apply(new WriteRequest(null, new MirrorWrite.StoreMark(mark))));
    }

    private void keep() {
        try {
            for (boolean isLast = false; !isLast; ) {
                long previousStoredNanos = now().nanos();
                Thread.sleep(isReleased ? 0 : MARK_PAUSE_MS);
                var unused = news.tryAcquire(HEARTBEAT_MS, TimeUnit.MILLISECONDS);
                news.drainPermits();
                isLast = isReleased;
                var mark = new Mark(generation, ++sequence, previousStoredNanos, isLast, progress);
                WriteResult result = send(destination, mark);
                if (result.outcome() == Outcome.DEPOSED) {
                    return;
                }
                stamp = result.stamp();
                storedProgress = mark.progress();
            }
        } catch (InterruptedException | TaoException e) {
            // Whether the last mark was stored is unknown, so the lease is given up and taken anew.
        } finally {
            isLost = true;
        }
    }
}
