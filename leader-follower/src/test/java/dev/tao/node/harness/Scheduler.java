package dev.tao.node.harness;

import dev.tao.node.role.RoleLoop;
import dev.tao.protocol.async.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Runs every process's tasks on the test's thread. Time passes only when the test lets it. */
public final class Scheduler {
    public static final long MS = 1_000_000;

    /** 2026-06-01, in microseconds. */
    private static final long WALL_ZERO_MICROS = 1_780_272_000_000_000L;

    private static final long WAIT_MS_MAX = 60_000;

    private record Timer(long atNanos, long order, Runnable task) implements Comparable<Timer> {
        @Override
        public int compareTo(Timer other) {
            return atNanos == other.atNanos ? Long.compare(order, other.order) : Long.compare(atNanos, other.atNanos);
        }
    }

    /** An event loop of one process, which can be frozen or killed. */
    public final class NodeLoop implements RoleLoop {
        private final List<Runnable> deferred = new ArrayList<>();
        private final long originNanos;
        private final LongSupplier wallMicros;
        private int freezes;
        private boolean dead;

        private NodeLoop(long originNanos, LongSupplier wallMicros) {
            this.originNanos = originNanos;
            this.wallMicros = wallMicros;
        }

        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public void schedule(long delayMs, Runnable task) {
            at(nowNanos + delayMs * MS, () -> run(task));
        }

        @Override
        public long nanoTime() {
            return originNanos + nowNanos;
        }

        @Override
        public long wallMicros() {
            return wallMicros.getAsLong();
        }

        @Override
        public boolean isCurrent() {
            return current == this;
        }

        public void freeze() {
            freezes++;
        }

        public void thaw() {
            if (--freezes == 0) {
                // The backlog runs first, since any other task that is due was scheduled later.
                List<Runnable> backlog = List.copyOf(deferred);
                deferred.clear();
                backlog.forEach(this::run);
            }
        }

        void kill() {
            dead = true;
        }

        public boolean isDead() {
            return dead;
        }

        /** Runs a task now, or when the process wakes. */
        public void run(Runnable task) {
            if (dead) {
                return;
            }
            if (freezes > 0) {
                deferred.add(task);
                return;
            }
            NodeLoop outer = current;
            current = this;
            try {
                task.run();
            } finally {
                current = outer;
            }
        }
    }

    private final PriorityQueue<Timer> timers = new PriorityQueue<>();
    /** The loop whose task is running, if any. */
    private NodeLoop current;

    private long nowNanos;
    private long scheduled;
    private long digest;

    /** Returns a loop whose clocks are the scheduler's own. */
    public NodeLoop newLoop() {
        return newLoop(0, this::wallMicros);
    }

    NodeLoop newLoop(long originNanos, LongSupplier wallMicros) {
        return new NodeLoop(originNanos, wallMicros);
    }

    public long now() {
        return nowNanos;
    }

    public long wallMicros() {
        return WALL_ZERO_MICROS + nowNanos / 1000;
    }

    /** Differs between two runs unless every task ran at the same time and in the same order. */
    public long digest() {
        return digest;
    }

    public void at(long nanos, Runnable task) {
        timers.add(new Timer(Math.max(nanos, nowNanos), scheduled++, task));
    }

    public void after(long ms, Runnable task) {
        at(nowNanos + ms * MS, task);
    }

    /** Runs every task that is due, without letting time pass. */
    public void settle() {
        runFor(0);
    }

    public void runFor(long ms) {
        runTo(nowNanos + ms * MS);
    }

    public void runUntil(BooleanSupplier done) {
        long end = nowNanos + WAIT_MS_MAX * MS;
        for (settle(); !done.getAsBoolean(); runTo(timers.element().atNanos())) {
            if (timers.isEmpty() || nowNanos > end) {
                throw new AssertionError("still waiting after a minute of simulated time");
            }
        }
    }

    public <T> T await(CompletableFuture<T> future) {
        runUntil(future::isDone);
        return Futures.await(future);
    }

    private void runTo(long end) {
        while (!timers.isEmpty() && timers.element().atNanos() <= end) {
            Timer next = timers.remove();
            nowNanos = next.atNanos();
            digest = 31 * digest + nowNanos + next.order();
            next.task().run();
        }
        nowNanos = end;
    }
}
