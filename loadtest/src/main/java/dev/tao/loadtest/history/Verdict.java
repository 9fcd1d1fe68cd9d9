package dev.tao.loadtest.history;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a history came to.
 *
 * @param examples the first few violations
 */
public record Verdict(Map<CoverageCounter, Long> counts, long violations, List<Violation> examples) {
    public static final Verdict NONE = new Verdict(Map.of(), 0, List.of());

    public long get(CoverageCounter measure) {
        return counts.getOrDefault(measure, 0L);
    }

    /** Of two histories together. */
    public Verdict plus(Verdict other) {
        Map<CoverageCounter, Long> sums = new EnumMap<>(CoverageCounter.class);
        sums.putAll(counts);
        other.counts.forEach((measure, count) -> sums.merge(measure, count, Long::sum));
        return new Verdict(
                sums,
                violations + other.violations,
                Stream.concat(examples.stream(), other.examples.stream()).toList());
    }

    /** What was counted since an earlier verdict on the same history. */
    public Verdict since(Verdict earlier) {
        Map<CoverageCounter, Long> gains = new EnumMap<>(CoverageCounter.class);
        counts.forEach((measure, count) -> gains.put(measure, count - earlier.get(measure)));
        return new Verdict(gains, violations - earlier.violations, List.of());
    }

    /** Says where it counted less than it should have. A history that short is no evidence, however clean. */
    public Optional<String> shortfall(Map<CoverageCounter, Long> least) {
        String lacking = Stream.of(CoverageCounter.values())
                .filter(measure -> get(measure) < least.getOrDefault(measure, 0L))
                .map(measure -> measure.label() + " is " + get(measure) + " and should be " + least.get(measure))
                .collect(Collectors.joining(", "));
        return lacking.isEmpty() ? Optional.empty() : Optional.of("too little was checked: " + lacking);
    }
}
