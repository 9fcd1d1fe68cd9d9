package dev.tao.node.inspect;

import dev.tao.protocol.wire.CheckFindings;
import java.util.ArrayList;
import java.util.List;

/** Collects a check's findings. */
final class FindingsCollector {
    private final List<String> examples = new ArrayList<>();
    private long checked;
    private long wrong;
    private long repaired;
    private long pending;

    void checked(int count) {
        checked += count;
    }

    void wrong(String sentence) {
        wrong++;
        if (examples.size() < CheckFindings.EXAMPLES_MAX) {
            examples.add(sentence);
        }
    }

    void repaired() {
        repaired++;
    }

    void pending() {
        pending++;
    }

    CheckFindings findings() {
        return new CheckFindings(checked, wrong, repaired, pending, List.copyOf(examples));
    }
}
