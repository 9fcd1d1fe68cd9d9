package dev.tao.loadtest.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.loadtest.history.FaultLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultScheduleTest {
    private static final int FAULTS = 300;

    private final Set<String> broken = new HashSet<>();
    private final List<String> journal = new ArrayList<>();
    private final List<Fault.Kind> kinds =
            Stream.of("kill", "freeze", "cut").map(this::kind).toList();
    private int brokenAtOnceMax;

    @Test
    void theSeedAloneFixesTheFaultsAndTheirTimes() {
        assertThat(plan(1)).isEqualTo(plan(1)).isNotEqualTo(plan(2));
    }

    @Test
    void everyKindComesBeforeAnyComesAgain() {
        var schedule = new FaultSchedule(kinds, 5000, 1);

        for (int round = 0; round < FAULTS; round++) {
            assertThat(Stream.generate(schedule::next)
                            .limit(kinds.size())
                            .map(entry -> entry.kind().name()))
                    .containsExactlyInAnyOrder("kill", "freeze", "cut");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {50, 60_000})
    void faultsOverlapButNeverOnOneThingAndAllAreHealed(long tickMs) throws IOException {
        var nemesis = new Nemesis(new FaultSchedule(kinds, 5000, 1), new FaultLog(), journal::add);

        for (long nowMs = 0; journal.size() < FAULTS; nowMs += tickMs) {
            nemesis.advanceTo(nowMs);
        }
        nemesis.healAll();

        assertThat(brokenAtOnceMax).isGreaterThan(1);
        assertThat(broken).isEmpty();
        assertThat(nemesis.countByKind().values().stream()
                        .mapToInt(count -> count)
                        .sum())
                .isEqualTo(journal.size());
    }

    private List<String> plan(long seed) {
        return Stream.generate(new FaultSchedule(kinds, 5000, seed)::next)
                .limit(FAULTS)
                .map(entry -> entry.fault().description() + " " + entry.beginMs() + " " + entry.endMs())
                .toList();
    }

    private Fault.Kind kind(String name) {
        return new Fault.Kind(name, random -> {
            String target = "node-" + random.nextInt(3);
            return new Fault(
                    name + " " + target,
                    List.of(target),
                    () -> {
                        assertThat(broken.add(target))
                                .as("%s was whole", target)
                                .isTrue();
                        brokenAtOnceMax = Math.max(brokenAtOnceMax, broken.size());
                    },
                    () -> broken.remove(target));
        });
    }
}
