package dev.tao.node.sim;

import dev.tao.protocol.async.Futures;
import dev.tao.protocol.async.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Runs every process's tasks on the test's thread. Time passes only when the test lets it. */
public final class Scheduler {
    static final long MS = 1_000_000;

    /** 2026-06-01, in microseconds. */
    private static final long WALL_ZERO_MICROS = 1_780_272_000_000_000L;

    private static final long PATIENCE_MS = 60_000;

    private record Timer(long atNanos, long order, Runnable task) implements Comparable<Timer> {
        @Override
        public int compareTo(Timer other) {
            return atNanos == other.atNanos ? Long.compare(order, other.order) : Long.compare(atNanos, other.atNanos);
        }
    }

    /** One process's share of the thread. */
    public final class NodeLoop implements Loop {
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

        public void freeze() {
            freezes++;
        }

        public void thaw() {
            if (--freezes == 0) {
                // Ahead of whatever else is due now, which came later.
                List<Runnable> backlog = List.copyOf(deferred);
                deferred.clear();
                backlog.forEach(this::run);
            }
        }

        void kill() {
            dead = true;
        }

        boolean isDead() {
            return dead;
        }

        /** Runs a task now, or when the process wakes. */
        void run(Runnable task) {
            if (dead) {
                return;
            }
            if (freezes > 0) {
                deferred.add(task);
            } else {
                task.run();
            }
        }
    }

    private final PriorityQueue<Timer> timers = new PriorityQueue<>();
    private long nowNanos;
    private long scheduled;
    private long digest;

    /** For a process beside real databases, whose time of day it must share. */
    public NodeLoop newLoop() {
        return new NodeLoop(0, () -> System.currentTimeMillis() * 1000);
    }

    NodeLoop newLoop(long originNanos, long skewMicros) {
        return newLoop(originNanos, () -> skewMicros);
    }

    NodeLoop newLoop(long originNanos, LongSupplier skewMicros) {
        return new NodeLoop(originNanos, () -> wallMicros() + skewMicros.getAsLong());
    }

    long now() {
        return nowNanos;
    }

    long wallMicros() {
        return WALL_ZERO_MICROS + nowNanos / 1000;
    }

    /** Differs between two runs unless every task ran at the same time and in the same order. */
    long digest() {
        return digest;
    }

    void at(long nanos, Runnable task) {
        timers.add(new Timer(Math.max(nanos, nowNanos), scheduled++, task));
    }

    public void after(long ms, Runnable task) {
        at(nowNanos + ms * MS, task);
    }

    /** Does all that can be done without time passing. */
    public void settle() {
        runFor(0);
    }

    public void runFor(long ms) {
        runTo(nowNanos + ms * MS);
    }

    public void runUntil(BooleanSupplier done) {
        long end = nowNanos + PATIENCE_MS * MS;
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
