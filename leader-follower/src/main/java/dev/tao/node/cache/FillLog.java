package dev.tao.node.cache;

import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The log entries that a shard applied while fills were in flight. A fill holds the step where it began, so the
 * garbage collector keeps exactly what some fill may still need.
 */
final class FillLog {
    /** A position that the cache has been at. */
    static final class Step {
        private final Position position;
        private @Nullable LogEntry entry;
        private @Nullable Step next;

        private Step(Position position) {
            this.position = position;
        }
    }

    private Step last = new Step(Position.START);
    private int watchers;

    /** Starts keeping log entries. Each call needs a matching {@link #release}. */
    Step watch() {
        watchers++;
        return last;
    }

    void release() {
        watchers--;
    }

    void append(LogEntry entry) {
        var step = new Step(entry.position());
        if (watchers > 0) {
            last.entry = entry;
            last.next = step;
        }
        last = step;
    }

    /** Jumps to a position that does not follow from the last, so every fill in flight must be repeated. */
    void restart(Position position) {
        last = new Step(position);
    }

    /**
     * Returns the log entries from a position to the current one, or null if the cache has not been there since {@code
     * start}.
     */
    @Nullable
    List<LogEntry> since(Position position, Step start) {
        Step step = start;
        while (step != null && !step.position.equals(position)) {
            step = step.next;
        }
        List<LogEntry> entries = new ArrayList<>();
        for (; step != null && step.entry != null; step = step.next) {
            entries.add(step.entry);
        }
        return step == last ? entries : null;
    }
}
