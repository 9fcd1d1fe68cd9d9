package dev.tao.cli.mirror;

import dev.tao.schema.TaoException;

/** Waits between two attempts. An interruption ends a mirror's work as any failure does, and stays set. */
final class Pause {
    private Pause() {}

    static void millis(long ms) {
        try {
            Thread.sleep(ms);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw TaoException.unavailable("the mirror is stopping");
        }
    }
}
