package dev.tao.node.inspect;

import dev.tao.protocol.async.Loop;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Tells the age of the oldest of something in each database. Its stamp may be ahead of the clock, so it also counts how long it has seen it. */
final class WaitTimer {
    private record Waiting(long stamp, long sinceNanos) {}

    private final Loop loop;
    private final Map<Store, Waiting> waiting = new HashMap<>();

    WaitTimer(Loop loop) {
        this.loop = loop;
    }

    long ageMs(Store store, long stamp, DatabaseState state) {
        long now = loop.nanoTime();
        Waiting oldest =
                waiting.merge(store, new Waiting(stamp, now), (old, next) -> old.stamp() == stamp ? old : next);
        long clockMicros = Math.min(state.clockMicros(), loop.wallMicros());
        return Math.max((clockMicros - stamp) / 1000, TimeUnit.NANOSECONDS.toMillis(now - oldest.sinceNanos()));
    }
}
