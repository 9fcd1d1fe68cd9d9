package dev.tao.loadtest.history;

/** One operation, from when its client began it to when it had the reply. */
public sealed interface Event permits QueryEvent, ReadEvent, WriteEvent {
    long startNanos();

    long endNanos();
}
