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
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** What a session has written, or adopted from tickets. Its reads ask for no less, whichever follower they reach. */
final class WrittenStamps {
    private final Loop loop;
    private final AtomicLongArray byShard;
    private final AtomicLong anyShard = new AtomicLong();
    private final AtomicLong newest = new AtomicLong();

    /** The highest stamp that a reply has shown, and so a database's word on the time. */
    private final AtomicLong reached = new AtomicLong();

    /** The highest stamp that the cluster has said a ticket may have. */
    private final AtomicLong allowed = new AtomicLong();

    /** Adopted tickets that the cluster is being asked about. They count meanwhile, but cannot yet be mixed with the rest. */
    private final Queue<Ticket> doubted = new ConcurrentLinkedQueue<>();

    WrittenStamps(int shardCount, Loop loop) {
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

    /** Whether a ticket is so far ahead that either it was altered or a clock is wrong. Only the cluster can tell which. */
    boolean isDoubtful(Ticket ticket) {
        return !ticket.isEmpty()
                && ticket.newest() > Math.max(allowed.get(), reached.get())
                && ticket.newest() > loop.wallMicros() + Limits.CLOCK_SKEW_MICROS;
    }

    /** Adds a doubtful ticket unless {@code altered} turns out true. */
    void addUnless(Ticket ticket, CompletableFuture<Boolean> altered) {
        doubted.add(ticket);
        var unused = altered.exceptionally(unknown -> false).thenAccept(refused -> {
            if (!refused) {
                add(ticket);
            }
            doubted.remove(ticket);
        });
    }

    void allowUpTo(long stamp) {
        allowed.accumulateAndGet(stamp, Math::max);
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
        boolean isDoubting = !doubted.isEmpty();
        long collapsed = Math.max(anyShard.get(), extra.anyShard());
        // It ends only when a database agrees with this machine that the time is up.
        boolean mayBeAnywhere =
                collapsed != 0 && Math.min(loop.wallMicros(), reached.get()) - collapsed < Ticket.LIFE_MICROS;
        if (mayBeAnywhere || isDoubting) {
            return FreshnessBound.LATEST;
        }
        return FreshnessBound.atLeast(
                extra.isEmpty()
                        ? byShard.get(shard)
                        : Math.max(byShard.get(shard), extra.stamps().getOrDefault(shard, 0L)));
    }

    long newest() {
        return doubted.isEmpty() ? newest.get() : Math.max(allDoubted().newest(), newest.get());
    }

    Ticket toTicket() {
        Ticket unsure = allDoubted();
        Map<Integer, Long> stamps = new HashMap<>();
        for (int shard = 0; shard < byShard.length(); shard++) {
            stamps.put(shard, byShard.get(shard));
        }
        return Ticket.recent(stamps, anyShard.get(), loop.wallMicros()).and(unsure);
    }

    private Ticket allDoubted() {
        return doubted.stream().reduce(Ticket.NONE, Ticket::and);
    }
}
