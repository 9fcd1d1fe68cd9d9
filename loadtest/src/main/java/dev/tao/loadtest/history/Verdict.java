package dev.tao.loadtest.history;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The result of checking a history.
 *
 * @param examples the first few violations
 */
public record Verdict(Map<CoverageCounter, Long> counts, long violations, List<Violation> examples) {
    public static final Verdict NONE = new Verdict(Map.of(), 0, List.of());

    public long get(CoverageCounter counter) {
        return counts.getOrDefault(counter, 0L);
    }

    /** Returns the verdict on two histories together. */
    public Verdict plus(Verdict other) {
        Map<CoverageCounter, Long> sums = new EnumMap<>(CoverageCounter.class);
        sums.putAll(counts);
        other.counts.forEach((counter, count) -> sums.merge(counter, count, Long::sum));
        return new Verdict(
                sums,
                violations + other.violations,
                Stream.concat(examples.stream(), other.examples.stream()).toList());
    }

    /** What was counted since an earlier verdict on the same history. */
    public Verdict since(Verdict earlier) {
        Map<CoverageCounter, Long> gains = new EnumMap<>(CoverageCounter.class);
        counts.forEach((counter, count) -> gains.put(counter, count - earlier.get(counter)));
        return new Verdict(gains, violations - earlier.violations, List.of());
    }

    /** Names the counts that are below their minimum. A history that short proves nothing, even with no violations. */
    public Optional<String> shortfall(Map<CoverageCounter, Long> least) {
        String lacking = Stream.of(CoverageCounter.values())
                .filter(counter -> get(counter) < least.getOrDefault(counter, 0L))
                .map(counter -> counter.label() + " is " + get(counter) + " and should be " + least.get(counter))
                .collect(Collectors.joining(", "));
        return lacking.isEmpty() ? Optional.empty() : Optional.of("too little was checked: " + lacking);
    }
}
