package dev.tao.loadtest.history;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A broken guarantee, with the few operations that show it. */
public record Violation(Rule rule, String what, List<Event> events) {
    /** The guarantees that are checked. */
    public enum Rule {
        /** An object, page or count is its shard's state at its stamp. */
        STATE,
        /** A count equals its list's length. */
        COUNT,
        /** A page is in order, within its bounds and as full as it can be. */
        PAGE,
        /** A read sees its client's writes and its ticket's, and a write follows them. */
        TICKET,
        /** A {@code latest} read, and every write, follows all that was answered before it began. */
        LATEST,
        STALENESS,
        /** A write takes effect once, at a stamp of its own, however often it is sent. */
        ONCE,
        /** A write that was refused, or answered {@code unavailable}, left no trace. */
        REFUSED,
        /** A write's outcome and its condition agree with the state just before it. */
        OUTCOME,
        /** Once the cluster is quiet, every edge agrees with its inverse. */
        INVERSE,
        /** The change feed has every write, whole and in order. */
        FEED,
        /** An erasure leaves nothing of its object, and takes nothing else. */
        ERASURE,
        /** A transaction across shards applies wholly and once, or not at all, in one order with all other writes. */
        TRANSACTION,
        /** A unique value has at most one owner, is found at that owner, and is otherwise free. */
        UNIQUE,
        /** Lists and sums are what the schema says of the rows. */
        LIST,
        /** A row goes once it is due, and not before. */
        EXPIRY,
        /** An erasure follows {@code on_erase} to every descendant, and no further. */
        CASCADE,
        /** A call fails only in a way that a fault can explain. */
        ERROR;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The operations in the order they began, with times counted from the first. */
    @Override
    public String toString() {
        List<Event> ordered = events.stream()
                .distinct()
                .sorted(Comparator.comparingLong(Event::startNanos))
                .toList();
        var text = new StringBuilder(rule.label() + ": " + what);
        for (Event event : ordered) {
            long zero = ordered.get(0).startNanos();
            text.append(String.format(
                    Locale.ROOT,
                    "%n  %10.3f to %10.3f ms  %s",
                    (event.startNanos() - zero) / 1e6,
                    (event.endNanos() - zero) / 1e6,
                    event));
        }
        return text.toString();
    }
}
