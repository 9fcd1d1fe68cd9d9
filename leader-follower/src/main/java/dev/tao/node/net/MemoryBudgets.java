package dev.tao.node.net;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the memory that a node holds for all of its connections together, since there can be thousands. There are four
 * budgets of one size. They cannot be one, because work that holds part of one waits for room in another.
 *
 * <ul>
 *   <li>Buffers wait for the peer: half a frame, or replies that it has not read. They cannot be refused, so past the
 *       budget connections are cut off: those that have stalled, and then those that hold the most.
 *   <li>Requests wait for this node, and are refused past the budget. A quarter of it is kept for small ones.
 *   <li>HTTP bodies are treated as requests. They wait for other nodes' requests, so with one budget two nodes that were
 *       full of them could serve nothing for each other.
 *   <li>Results are what an HTTP batch fetches ahead. Past the budget, batches only go slower.
 * </ul>
 *
 * <p>Any thread may use it.
 */
public final class MemoryBudgets {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryBudgets.class);
    /** The other half is for the copies that requests and replies go through, the JVM and the collector. */
    private static final int SPARE_HEAP_DIVISOR = 8;
    /** The largest HTTP body must fit. */
    private static final long POOL_BYTES_MIN = 24 << 20;

    private static final long SMALL_BYTES = 16 << 10;
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long SEARCH_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private record Holder(Account account, long buffered, long requested, boolean stalled) {}

    private final long poolBytes;
    private final LongSupplier clock;
    private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
    private final AtomicLong buffers = new AtomicLong();
    /** The buffers of connections that were cut off, until their own loops free them. */
    private final AtomicLong leaving = new AtomicLong();

    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong bodies = new AtomicLong();
    private final AtomicLong results = new AtomicLong();
    private volatile long searchedNanos;

    public MemoryBudgets(long poolBytes, LongSupplier nanoClock) {
        this.poolBytes = poolBytes;
        this.clock = nanoClock;
        this.searchedNanos = nanoClock.getAsLong() - SEARCH_PAUSE_NANOS;
    }

    /** Returns budgets sized by the heap that a cache of this size leaves. */
    public static MemoryBudgets besideCache(long cacheBytes) {
        long spare = Runtime.getRuntime().maxMemory() - cacheBytes;
        return new MemoryBudgets(Math.max(POOL_BYTES_MIN, spare / SPARE_HEAP_DIVISOR), System::nanoTime);
    }

    /** {@code cutOff} runs at most once, on any thread, and must lead to {@link Account#close}. */
    public Account open(Runnable cutOff) {
        return open(cutOff, requests);
    }

    public Account openHttp(Runnable cutOff) {
        return open(cutOff, bodies);
    }

    private Account open(Runnable cutOff, AtomicLong requestPool) {
        var account = new Account(cutOff, requestPool);
        accounts.add(account);
        return account;
    }

    /** Picks connections to cut off until a quarter of the pool is free, so that this is seldom needed. */
    private synchronized List<Account> pickForBuffers() {
        List<Account> picked = new ArrayList<>();
        if (buffers.get() > poolBytes) {
            List<Holder> holders = holders();
            for (Holder holder : holders) {
                if (buffers.get() > poolBytes / 4 * 3) {
                    picked.add(holder.account());
                    holder.account().markCutOff();
                }
            }
        }
        return picked;
    }

    private synchronized List<Account> pickForRequests() {
        searchedNanos = clock.getAsLong();
        return holders().stream()
                .filter(holder ->
                        holder.stalled() && holder.requested() > 0 && holder.buffered() > holder.account().keptBytes)
                .map(Holder::account)
                .peek(Account::markCutOff)
                .toList();
    }

    /** Returns the connections that hold buffers: the stalled ones first, and the largest first among both kinds. */
    private List<Holder> holders() {
        long now = clock.getAsLong();
        return accounts.stream()
                .map(account -> account.asOf(now))
                .filter(holder -> holder.buffered() > 0)
                .sorted(Comparator.comparing(Holder::stalled)
                        .thenComparingLong(Holder::buffered)
                        .reversed())
                .toList();
    }

    private static void cutOff(List<Account> picked) {
        if (!picked.isEmpty()) {
            LOG.warn("short of memory; cut off {} connections that were slow to send or to read", picked.size());
            picked.forEach(Account::cutOff);
        }
    }

    private static boolean take(AtomicLong pool, long bytes, long most) {
        return pool.getAndUpdate(held -> held + bytes <= most ? held + bytes : held) + bytes <= most;
    }

    /** What one connection holds. */
    public final class Account {
        private final AtomicReference<@Nullable Runnable> onCutOff;
        private final AtomicLong requested = new AtomicLong();
        private final AtomicLong requestPool;
        private volatile long progressNanos;
        private volatile long keptBytes;

        // Guarded by this.
        private long buffered;
        private long leavingBytes;
        private boolean isCutOff;

        private Account(Runnable onCutOff, AtomicLong requestPool) {
            this.requestPool = requestPool;
            this.onCutOff = new AtomicReference<>(onCutOff);
        }

        /** Records that buffers grew or shrank. Some connections may be cut off before it returns, this one too. */
        public void buffer(long change) {
            long held = change == 0 ? 0 : add(change);
            if (change <= 0) {
                return;
            }
            if (held > SMALL_BYTES && leaving.get() > poolBytes) {
                // Cutting others off frees nothing in time.
                markCutOff();
                cutOff();
            } else if (buffers.get() > poolBytes) {
                MemoryBudgets.cutOff(pickForBuffers());
            }
        }

        /** Records how much of its buffers is only kept for reuse, and so is no sign that the peer is slow. */
        public void keep(long bytes) {
            keptBytes = bytes;
        }

        /** Whether replies should be refused rather than added to a backlog. */
        boolean buffersAreScarce() {
            return buffers.get() > poolBytes / 2;
        }

        /** Records that the peer has not stalled, although its buffers are as they were. */
        public void progress() {
            progressNanos = clock.getAsLong();
        }

        /** Takes room for a request, if need be from stalled connections. An urgent one counts as small. */
        public boolean admit(long bytes, boolean urgent) {
            long most = urgent || requested.get() + bytes <= SMALL_BYTES ? poolBytes : poolBytes / 4 * 3;
            boolean admitted = take(requestPool, bytes, most);
            if (!admitted && clock.getAsLong() - searchedNanos >= SEARCH_PAUSE_NANOS) {
                MemoryBudgets.cutOff(pickForRequests());
                admitted = take(requestPool, bytes, most);
            }
            if (admitted) {
                requested.addAndGet(bytes);
            }
            return admitted;
        }

        /** Returns what {@link #admit} took, even after the connection has closed. */
        public void release(long bytes) {
            requested.addAndGet(-bytes);
            requestPool.addAndGet(-bytes);
        }

        public boolean reserveResults(long bytes) {
            return take(results, bytes, poolBytes);
        }

        public void releaseResults(long bytes) {
            results.addAndGet(-bytes);
        }

        /** Returns the most to write in one piece, which leaves room for other connections. */
        public long pieceBytesMax() {
            return poolBytes / 3;
        }

        /** Records that the connection's buffers are freed. */
        public synchronized void close() {
            markCutOff();
            leaving.addAndGet(-leavingBytes);
            leavingBytes = 0;
            accounts.remove(this);
        }

        private synchronized long add(long change) {
            if (!isCutOff) {
                progress();
                buffered += change;
                buffers.addAndGet(change);
            }
            return buffered;
        }

        private synchronized Holder asOf(long now) {
            return new Holder(this, buffered, requested.get(), now - progressNanos > STALL_NANOS);
        }

        private synchronized void markCutOff() {
            isCutOff = true;
            buffers.addAndGet(-buffered);
            leaving.addAndGet(buffered);
            leavingBytes += buffered;
            buffered = 0;
        }

        private void cutOff() {
            Optional.ofNullable(onCutOff.getAndSet(null)).ifPresent(Runnable::run);
        }
    }
}
