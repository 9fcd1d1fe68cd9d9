package dev.tao.loadtest.history;

import dev.tao.loadtest.history.Violation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts violations and keeps the first few, since one fault usually spoils many reads. */
final class ViolationCounter {
    private static final int EXAMPLES_MAX = 10;
    private final List<Violation> examples = new ArrayList<>();
    private long count;
    private @Nullable Violation firstError;

    void add(Rule rule, String what, Event... events) {
        add(rule, what, List.of(events));
    }

    void add(Rule rule, String what, List<Event> events) {
        if (rule == Rule.ERROR && firstError == null) {
            firstError = new Violation(rule, what, events);
        }
        if (count++ < EXAMPLES_MAX) {
            examples.add(new Violation(rule, what, events));
        }
    }

    Optional<Violation> firstError() {
        return Optional.ofNullable(firstError);
    }

    long count() {
        return count;
    }

    List<Violation> examples() {
        return List.copyOf(examples);
    }
}
