package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.TaoException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** The stamps that a session has written or adopted. Its reads require at least these, from any follower. */
final class WrittenStamps {
    private static final long RECENT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final AtomicLongArray byShard;
    private final AtomicLong anyShard = new AtomicLong();
    private final AtomicLong newest = new AtomicLong();

    /** The highest stamp that a reply has shown, which tells a database's time. */
    private final AtomicLong reached = new AtomicLong();

    /** The highest stamp that the cluster has said a ticket may have. */
    private final AtomicLong allowed = new AtomicLong();

    /** Adopted tickets that the cluster is verifying. Reads honour them meanwhile, but they are not merged yet. */
    private final Queue<Ticket> unverified = new ConcurrentLinkedQueue<>();

    private volatile long writtenNanos;

    WrittenStamps(int shardCount, Loop loop) {
        this.writtenNanos = loop.nanoTime() - RECENT_NANOS;
        this.loop = loop;
        this.byShard = new AtomicLongArray(shardCount);
    }

    void add(Ticket ticket) {
        ticket.stamps().forEach((shard, stamp) -> byShard.accumulateAndGet(shard, stamp, Math::max));
        anyShard.accumulateAndGet(ticket.anyShard(), Math::max);
        newest.accumulateAndGet(ticket.newest(), Math::max);
    }

    /** Refuses a ticket that names a shard which this cluster lacks. */
    Ticket checked(Ticket ticket) {
        if (!hasShardsOf(ticket)) {
            throw TaoException.invalid("the ticket names a shard that this cluster does not have");
        }
        return ticket;
    }

    boolean hasShardsOf(Ticket ticket) {
        return ticket.stamps().isEmpty() || Collections.max(ticket.stamps().keySet()) < byShard.length();
    }

    /** Returns whether a ticket is so far ahead that it was altered or a clock is wrong. The cluster can tell which. */
    boolean needsVerifying(Ticket ticket) {
        return !ticket.isEmpty()
                && ticket.newest() > Math.max(allowed.get(), reached.get())
                && ticket.newest() > loop.wallMicros() + Limits.CLOCK_SKEW_MICROS;
    }

    /** Holds a ticket as unverified, and adds it unless {@code altered} completes with true. */
    void addUnlessAltered(Ticket ticket, CompletableFuture<Boolean> altered) {
        unverified.add(ticket);
        var unused = altered.exceptionally(unknown -> false).thenAccept(refused -> {
            if (!refused) {
                add(ticket);
            }
            unverified.remove(ticket);
        });
    }

    void allowUpTo(long stamp) {
        allowed.accumulateAndGet(stamp, Math::max);
    }

    void onWritten() {
        writtenNanos = loop.nanoTime();
    }

    /** Returns the newest stamp if the session has just written, and otherwise 0. An old one would only send a retry through much of a log. */
    long recent() {
        return loop.nanoTime() - writtenNanos < RECENT_NANOS ? newest.get() : 0;
    }

    void onReached(long stamp) {
        reached.accumulateAndGet(stamp, Math::max);
    }

    /** Stops asking writes to pass a stamp that the cluster does not have, as after a restore. */
    void forgetNewest(long stamp) {
        newest.compareAndSet(stamp, 0);
    }

    /** Returns how recent a read of a shard must be. */
    FreshnessBound floor(int shard, Ticket extra) {
        boolean isVerifying = !unverified.isEmpty();
        long anyShardStamp = Math.max(anyShard.get(), extra.anyShard());
        // A stamp for any shard expires only once both this machine's clock and a database's have passed its life.
        boolean mayBeAnywhere =
                anyShardStamp != 0 && Math.min(loop.wallMicros(), reached.get()) - anyShardStamp < Ticket.LIFE_MICROS;
        if (mayBeAnywhere || isVerifying) {
            return FreshnessBound.LATEST;
        }
        return FreshnessBound.atLeast(
                extra.isEmpty()
                        ? byShard.get(shard)
                        : Math.max(byShard.get(shard), extra.stamps().getOrDefault(shard, 0L)));
    }

    long newest() {
        return unverified.isEmpty() ? newest.get() : Math.max(allUnverified().newest(), newest.get());
    }

    Ticket toTicket() {
        Ticket pending = allUnverified();
        Map<Integer, Long> stamps = new HashMap<>();
        for (int shard = 0; shard < byShard.length(); shard++) {
            stamps.put(shard, byShard.get(shard));
        }
        return Ticket.recent(stamps, anyShard.get(), loop.wallMicros()).and(pending);
    }

    private Ticket allUnverified() {
        return unverified.stream().reduce(Ticket.NONE, Ticket::and);
    }
}
