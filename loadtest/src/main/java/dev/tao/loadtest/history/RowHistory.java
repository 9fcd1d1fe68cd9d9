package dev.tao.loadtest.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that was written to one object or one half of an edge. At any stamp it is the highest rank that has landed. */
final class RowHistory {
    /**
     * What the row can have been at one stamp.
     *
     * @param base the highest rank that had surely landed; null if the row may never have been written
     * @param rivals those that may have replaced it
     */
    record States(@Nullable StampRange base, List<StampRange> rivals) {
        /** Tests each possible value, null for absent. */
        boolean any(Predicate<@Nullable RowValue> test) {
            return test.test(base == null ? null : base.fact.value())
                    || (!rivals.isEmpty() && rivals.stream().anyMatch(rival -> test.test(rival.fact.value())));
        }

        /** The operations that tell what the row was, with the one that does not fit. */
        List<Event> evidence(Event misfit) {
            return base == null
                    ? List.of(misfit)
                    : Stream.<@Nullable Event>of(
                                    base.fact.write,
                                    base.proof,
                                    rivals.isEmpty() ? null : rivals.get(0).fact.write,
                                    misfit)
                            .filter(Objects::nonNull)
                            .toList();
        }
    }

    static final States UNWRITTEN = new States(null, List.of());

    /** Lowest rank first. New writes and recent reads concern the end. */
    private final List<StampRange> ranked = new ArrayList<>();

    /** Writes of unknown outcome that no read has shown. */
    private final List<StampRange> unranked = new ArrayList<>(0);

    void add(StampRange landing) {
        if (!landing.fact.hasRank()) {
            unranked.add(landing);
            return;
        }
        int index = ranked.size();
        while (index > 0 && WrittenRow.RANK.compare(ranked.get(index - 1).fact, landing.fact) > 0) {
            index--;
        }
        ranked.add(index, landing);
    }

    /** Puts a fact whose version has just become known in its place. */
    void place(WrittenRow fact, boolean writtenHere) {
        StampRange landing = Stream.concat(unranked.stream(), ranked.stream())
                .filter(each -> each.fact == fact)
                .findFirst()
                .orElseThrow();
        landing.earliest = Math.max(landing.earliest, fact.version());
        if (writtenHere) {
            landing.latest = Math.min(landing.latest, fact.version());
        }
        if (unranked.remove(landing)) {
            add(landing);
        }
    }

    /** The write that a value came from: with its version if there is one, and else any with its content. */
    @Nullable
    StampRange sourceOf(RowValue seen) {
        StampRange alike = null;
        for (int i = ranked.size() - 1; i >= 0; i--) {
            WrittenRow fact = ranked.get(i).fact;
            if (fact.hasContentOf(seen)) {
                if (fact.version() == seen.version() || fact.version() == 0) {
                    return ranked.get(i);
                }
                alike = ranked.get(i);
            }
        }
        return unranked.stream()
                .filter(landing -> landing.fact.hasContentOf(seen))
                .findFirst()
                .orElse(alike);
    }

    /** The next lower rank that some read has shown. */
    @Nullable
    StampRange shownBelow(StampRange landing) {
        for (int i = ranked.lastIndexOf(landing) - 1; i >= 0; i--) {
            if (ranked.get(i).lastShown != null) {
                return ranked.get(i);
            }
        }
        return null;
    }

    /** What the row can have been at any moment from a stamp on, up to a time. */
    States between(long stamp, long endNanos) {
        List<StampRange> rivals = new ArrayList<>(unranked);
        int index = ranked.size() - 1;
        for (; index >= 0 && ranked.get(index).latest > stamp; index--) {
            rivals.add(ranked.get(index));
        }
        rivals.removeIf(rival -> rival.fact.write.startNanos() > endNanos);
        return new States(index < 0 ? null : ranked.get(index), rivals);
    }

    /** With {@code settled}, whatever is sure to land has landed. */
    States at(long stamp, boolean settled) {
        List<StampRange> rivals = new ArrayList<>(0);
        StampRange base = null;
        for (int i = ranked.size() - 1; i >= 0 && base == null; i--) {
            StampRange landing = ranked.get(i);
            if (landing.latest <= stamp || (settled && landing.fact.isSure())) {
                base = landing;
            } else if (landing.earliest <= stamp) {
                rivals.add(landing);
            }
        }
        // Ranks only rise, so a row that is shown later was not replaced by now.
        if (base != null && base.isShownAtOrAfter(stamp)) {
            return new States(base, List.of());
        }
        for (StampRange landing : unranked) {
            if (landing.earliest <= stamp) {
                rivals.add(landing);
            }
        }
        return new States(base, rivals);
    }
}
