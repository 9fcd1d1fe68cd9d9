package dev.tao.node.mirror;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How recent one type's rows were, as the marks have said over time. Immutable.
 *
 * <p>A mark is stored after the rows that it covers. So a shard's cache has those rows only if it is fresh as of when the
 * mark was seen, and one that is further behind must go by an older mark.
 */
public final class MarkHistory {
    /** Of a type that no mark has covered. */
    public static final MarkHistory EMPTY = new MarkHistory(List.of());

    private static final int SIGHTINGS_MAX = 32;

    /** By the time {@code seenNanos}, the databases had every commit that the source had at {@code asOfNanos}. */
    public record Sighting(long seenNanos, long asOfNanos) {}

    /** Newest first. */
    private final List<Sighting> sightings;

    private MarkHistory(List<Sighting> sightings) {
        this.sightings = sightings;
    }

    public @Nullable Sighting newest() {
        return sightings.isEmpty() ? null : sightings.get(0);
    }

    /** Returns the newest sighting whose rows a shard that is fresh as of a time is sure to have, if there is one. */
    public @Nullable Sighting within(long shardAsOfNanos) {
        for (int i = 0; i < sightings.size(); i++) {
            if (shardAsOfNanos - sightings.get(i).seenNanos() >= 0) {
                return sightings.get(i);
            }
        }
        return null;
    }

    MarkHistory with(long seenNanos, long asOfNanos) {
        Sighting newest = newest();
        if (newest != null && asOfNanos - newest.asOfNanos() <= 0) {
            return this;
        }
        List<Sighting> next = new ArrayList<>(sightings);
        next.add(0, new Sighting(seenNanos, asOfNanos));
        if (next.size() > SIGHTINGS_MAX) {
            next.remove(leastMissed(next));
        }
        return new MarkHistory(next);
    }

    /** Picks the one whose loss leaves the smallest gap for its age, so that the history thins out toward the past. */
    private static int leastMissed(List<Sighting> all) {
        long now = all.get(0).seenNanos();
        return IntStream.range(1, all.size() - 1)
                .boxed()
                .min(Comparator.comparingDouble(i -> (now - all.get(i + 1).seenNanos())
                        / (1.0 + now - all.get(i - 1).seenNanos())))
                .orElseThrow();
    }
}
