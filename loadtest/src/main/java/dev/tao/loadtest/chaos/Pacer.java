package dev.tao.loadtest.chaos;

import java.util.function.BooleanSupplier;

/** Starts operations at a fixed rate while there is room for them, and catches up after a time when there was none. */
final class Pacer {
    private static final int BACKLOG_SECONDS_MAX = 30;

    private final double perSecond;
    private final BooleanSupplier hasRoom;
    private final Runnable operation;
    private double due;

    Pacer(int perSecond, BooleanSupplier hasRoom, Runnable operation) {
        this.perSecond = perSecond;
        this.hasRoom = hasRoom;
        this.operation = operation;
    }

    /** Starts them at no more than {@code speedMax} times the rate. */
    void startThoseDue(long elapsedNanos, double speedMax) {
        double fallenDue = perSecond * elapsedNanos / 1e9;
        due = Math.min(due + fallenDue, BACKLOG_SECONDS_MAX * perSecond);
        for (int started = 0; due >= 1 && started < speedMax * fallenDue && hasRoom.getAsBoolean(); started++) {
            operation.run();
            due--;
        }
    }
}
