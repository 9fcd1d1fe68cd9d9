package dev.tao.loadtest.history;

import dev.tao.loadtest.history.Violation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The highest stamp that clients had seen on one shard at each moment, and the checks that relate stamps to real time.
 */
final class ShardTimeline {
    private static final long FRESH_MS = 1000;

    /** Both the stamps and the ends of their events increase. */
    private final List<RequiredStamp> steps = new ArrayList<>();

    private final ViolationCounter violations;

    ShardTimeline(ViolationCounter violations) {
        this.violations = violations;
    }

    /** Events must be noted in the order they ended. */
    void note(long stamp, Event event) {
        if (steps.isEmpty() || stamp > steps.get(steps.size() - 1).stamp()) {
            steps.add(new RequiredStamp(stamp, event));
        }
    }

    /** The highest stamp that any client had been told before a time. */
    long stampBefore(long nanos) {
        RequiredStamp known = before(nanos);
        return known == null ? 0 : known.stamp();
    }

    /** Returns the least stamp that a read can be at, given when it began and the staleness that it reports. */
    long minStamp(long startNanos, long staleMs) {
        return stampBefore(startNanos - TimeUnit.MILLISECONDS.toNanos(Math.max(FRESH_MS, staleMs)));
    }

    void check(ReadEvent read) {
        ReadEvent.Demand demand = read.demand();
        require(
                read.stamp(),
                demand.ticket(),
                Rule.TICKET,
                "a read is behind a write of its own or of its ticket",
                read);
        if (demand.latest()) {
            require(
                    read.stamp(),
                    before(read.startNanos()),
                    Rule.LATEST,
                    "a latest read is behind what was answered before it began",
                    read);
        }
        if (read.staleMs() > demand.staleMsMax()) {
            violations.add(Rule.STALENESS, "a read is staler than it allowed", read);
        }
        long claimedMs = Math.min(demand.staleMsMax(), Math.max(FRESH_MS, read.staleMs()));
        require(
                read.stamp(),
                before(read.startNanos() - TimeUnit.MILLISECONDS.toNanos(claimedMs)),
                Rule.STALENESS,
                "a read is staler than it says",
                read);
    }

    /** For a write that took a stamp of its own. */
    void check(WriteEvent write) {
        require(write.stamp() - 1, write.after(), Rule.TICKET, "a write's stamp does not pass its ticket", write);
        require(
                write.stamp() - 1,
                before(write.startNanos()),
                Rule.LATEST,
                "a write's stamp does not pass what was answered before it began",
                write);
    }

    private void require(long stamp, @Nullable RequiredStamp least, Rule rule, String what, Event event) {
        if (least != null && stamp < least.stamp()) {
            violations.add(rule, what, least.from(), event);
        }
    }

    private @Nullable RequiredStamp before(long nanos) {
        int low = 0;
        for (int high = steps.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (steps.get(middle).from().endNanos() < nanos) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low == 0 ? null : steps.get(low - 1);
    }
}
