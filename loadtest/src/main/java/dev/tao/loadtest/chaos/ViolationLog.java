package dev.tao.loadtest.chaos;

import java.util.ArrayList;
import java.util.List;

/** Violations other than those in the history. All are counted, and the first few are kept. */
final class ViolationLog {
    private static final int EXAMPLES_MAX = 20;

    private final List<String> examples = new ArrayList<>();
    private long count;

    void add(String description) {
        add(1, description);
    }

    void add(long howMany, String description) {
        count += howMany;
        if (examples.size() < EXAMPLES_MAX) {
            examples.add(description);
        }
    }

    long count() {
        return count;
    }

    List<String> examples() {
        return List.copyOf(examples);
    }
}
