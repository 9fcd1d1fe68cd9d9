package dev.tao.loadtest.chaos;

import dev.tao.loadtest.history.FaultLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Begins and ends the scheduled faults as their times come. */
final class Nemesis {
    private final FaultSchedule schedule;
    private final FaultLog log;
    private final Consumer<String> journal;
    private final List<FaultSchedule.Entry> active = new ArrayList<>();
    private final Map<String, Integer> countByKind = new TreeMap<>();
    private FaultSchedule.Entry next;

    Nemesis(FaultSchedule schedule, FaultLog log, Consumer<String> journal) {
        this.log = log;
        this.schedule = schedule;
        this.journal = journal;
        this.next = schedule.next();
    }

    void advanceTo(long nowMs) throws IOException {
        while (next.beginMs() <= nowMs) {
            // Even after a long pause, a fault ends before the next one on the same target begins.
            endThoseDue(next.beginMs());
            journal.accept(String.format(
                    Locale.ROOT,
                    "fault: %s, for %.1f s",
                    next.fault().description(),
                    (next.endMs() - next.beginMs()) / 1e3));
            if (next.kind().disrupts()) {
                log.begin(System.nanoTime());
            }
            next.fault().begin().run();
            active.add(next);
            countByKind.merge(next.kind().name(), 1, Integer::sum);
            next = schedule.next();
        }
        endThoseDue(nowMs);
    }

    /** Whether a fault that may fail calls is in force. */
    boolean disrupts() {
        return active.stream().anyMatch(entry -> entry.kind().disrupts());
    }

    void healAll() throws IOException {
        endThoseDue(Long.MAX_VALUE);
    }

    /** Counts the faults that have begun, by kind. */
    Map<String, Integer> countByKind() {
        return countByKind;
    }

    private void endThoseDue(long nowMs) throws IOException {
        for (FaultSchedule.Entry entry : List.copyOf(active)) {
            if (entry.endMs() <= nowMs) {
                entry.fault().end().run();
                active.remove(entry);
            }
        }
    }
}
