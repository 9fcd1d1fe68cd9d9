package dev.tao.loadtest.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every write to one object or one direction of an edge. At any stamp, the row is the highest ranked write that has
 * been stored.
 */
final class RowHistory {
    /**
     * The states that the row can have had at one stamp.
     *
     * @param base the highest ranked write that was certainly stored; null if the row may never have been written
     * @param alternatives the writes that may have replaced it
     */
    record States(@Nullable StampRange base, List<StampRange> alternatives) {
        /** Tests each possible value, null for absent. */
        boolean any(Predicate<@Nullable RowValue> test) {
            return test.test(base == null ? null : base.written.value())
                    || (!alternatives.isEmpty()
                            && alternatives.stream().anyMatch(alternative -> test.test(alternative.written.value())));
        }

        /** Returns the operations that show what the row was, and the one that contradicts them. */
        List<Event> evidence(Event offending) {
            return base == null
                    ? List.of(offending)
                    : Stream.<@Nullable Event>of(
                                    base.written.write,
                                    base.proof,
                                    alternatives.isEmpty() ? null : alternatives.get(0).written.write,
                                    offending)
                            .filter(Objects::nonNull)
                            .toList();
        }
    }

    static final States UNWRITTEN = new States(null, List.of());

    /** Lowest rank first. New writes and recent reads concern the end. */
    private final List<StampRange> ranked = new ArrayList<>();

    /** Writes of unknown outcome that no read has shown. */
    private final List<StampRange> unranked = new ArrayList<>(0);

    void add(StampRange range) {
        if (!range.written.hasRank()) {
            unranked.add(range);
            return;
        }
        int index = ranked.size();
        while (index > 0 && WrittenRow.RANK.compare(ranked.get(index - 1).written, range.written) > 0) {
            index--;
        }
        ranked.add(index, range);
    }

    /** Ranks a write whose version has just become known. */
    void place(WrittenRow written, boolean writtenHere) {
        StampRange range = Stream.concat(unranked.stream(), ranked.stream())
                .filter(each -> each.written == written)
                .findFirst()
                .orElseThrow();
        range.earliest = Math.max(range.earliest, written.version());
        if (writtenHere) {
            range.latest = Math.min(range.latest, written.version());
        }
        if (unranked.remove(range)) {
            add(range);
        }
    }

    /** Returns the write that a value came from: one with its version if there is one, or else any with its content. */
    @Nullable
    StampRange sourceOf(RowValue seen) {
        StampRange alike = null;
        for (int i = ranked.size() - 1; i >= 0; i--) {
            WrittenRow written = ranked.get(i).written;
            if (written.hasContentOf(seen)) {
                if (written.version() == seen.version() || written.version() == 0) {
                    return ranked.get(i);
                }
                alike = ranked.get(i);
            }
        }
        return unranked.stream()
                .filter(range -> range.written.hasContentOf(seen))
                .findFirst()
                .orElse(alike);
    }

    /** Returns the next lower ranked write that some read has shown. */
    @Nullable
    StampRange shownBelow(StampRange range) {
        for (int i = ranked.lastIndexOf(range) - 1; i >= 0; i--) {
            if (ranked.get(i).lastShown != null) {
                return ranked.get(i);
            }
        }
        return null;
    }

    /** Returns the states that the row can have had at any moment from a stamp on, up to a time. */
    States between(long stamp, long endNanos) {
        List<StampRange> alternatives = new ArrayList<>(unranked);
        int index = ranked.size() - 1;
        for (; index >= 0 && ranked.get(index).latest > stamp; index--) {
            alternatives.add(ranked.get(index));
        }
        alternatives.removeIf(alternative -> alternative.written.write.startNanos() > endNanos);
        return new States(index < 0 ? null : ranked.get(index), alternatives);
    }

    /**
     * Returns the possible states at a stamp. With {@code settled}, every inverse of a stored write has been delivered.
     */
    States at(long stamp, boolean settled) {
        List<StampRange> alternatives = new ArrayList<>(0);
        StampRange base = null;
        for (int i = ranked.size() - 1; i >= 0 && base == null; i--) {
            StampRange range = ranked.get(i);
            if (range.latest <= stamp || (settled && range.written.isKnownStored())) {
                base = range;
            } else if (range.earliest <= stamp) {
                alternatives.add(range);
            }
        }
        // Ranks only rise, so a value that a later read shows had not been replaced at this stamp.
        if (base != null && base.isShownAtOrAfter(stamp)) {
            return new States(base, List.of());
        }
        for (StampRange range : unranked) {
            if (range.earliest <= stamp) {
                alternatives.add(range);
            }
        }
        return new States(base, alternatives);
    }
}
