package dev.tao.loadtest.chaos;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * A fault that is injected for a while.
 *
 * @param holds the processes and links that no other fault may touch meanwhile
 */
record Fault(String description, List<?> holds, Step begin, Step end) {
    /** Every fault's steps run on one thread, so a step starts slow work and does not wait for it. */
    interface Step {
        void run() throws IOException;
    }

    /**
     * A kind of fault, and how to make a random one.
     *
     * @param disrupts whether calls may fail because of it
     */
    record Kind(String name, boolean disrupts, Function<RandomGenerator, Fault> draw) {
        Kind(String name, Function<RandomGenerator, Fault> draw) {
            this(name, true, draw);
        }
    }

    /** Combines several faults into one. */
    static Fault together(String description, List<Fault> parts) {
        return new Fault(
                description,
                parts.stream().flatMap(part -> part.holds().stream()).toList(),
                each(parts, Fault::begin),
                each(parts, Fault::end));
    }

    private static Step each(List<Fault> parts, Function<Fault, Step> step) {
        return () -> {
            for (Fault part : parts) {
                step.apply(part).run();
            }
        };
    }
}
