package dev.tao.loadtest.history;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a history came to.
 *
 * @param readsExact those of the checked reads for which the history allows just one answer. The others ran while an
 *     inverse or a write of unknown outcome may or may not have arrived, and were held to the answers that this leaves
 * @param readsStale those that said they were stale
 * @param examples the first few violations
 */
public record Verdict(
        long readsChecked,
        long readsExact,
        long readsStale,
        long readsFailed,
        long writesAcknowledged,
        long writesRefused,
        long writesUnknown,
        long queriesChecked,
        long changesChecked,
        long cursorsExpired,
        long erasures,
        long violations,
        List<Violation> examples) {
    public static final Verdict NONE = new Verdict(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, List.of());

    /** Of two histories together. */
    public Verdict plus(Verdict other) {
        return new Verdict(
                readsChecked + other.readsChecked,
                readsExact + other.readsExact,
                readsStale + other.readsStale,
                readsFailed + other.readsFailed,
                writesAcknowledged + other.writesAcknowledged,
                writesRefused + other.writesRefused,
                writesUnknown + other.writesUnknown,
                queriesChecked + other.queriesChecked,
                changesChecked + other.changesChecked,
                cursorsExpired + other.cursorsExpired,
                erasures + other.erasures,
                violations + other.violations,
                Stream.concat(examples.stream(), other.examples.stream()).toList());
    }
}
