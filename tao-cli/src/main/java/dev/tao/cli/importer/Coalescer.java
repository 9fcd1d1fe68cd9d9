package dev.tao.cli.importer;

import dev.tao.protocol.write.Outcome;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Holds the latest entries back, and merges those for one object or edge as the leader would: the latest time wins, and
 * then the last row; for ordinary writes, just the last row. A pair that repeats a lot thus costs one write, not one round trip each. The result depends only
 * on the file, never on timing.
 */
final class Coalescer {
    private static final int ENTRIES_MAX = 1_000;
    private static final int BYTES_MAX = 8 << 20;

    private final Map<ImportRecord.Ends, ImportRecord> held = new LinkedHashMap<>();
    private final ImportCounts tally;
    private final boolean lastWins;
    private long bytes;

    Coalescer(ImportCounts tally, boolean lastWins) {
        this.lastWins = lastWins;
        this.tally = tally;
    }

    void add(ImportRecord entry) {
        ImportRecord earlier = held.get(entry.ends());
        if (earlier != null) {
            boolean same = earlier.time() == entry.time() && earlier.fields().equals(entry.fields());
            tally.add(same ? Outcome.UNCHANGED : Outcome.SUPERSEDED);
            if (!lastWins && entry.time() < earlier.time()) {
                return;
            }
            bytes -= earlier.bytes();
        }
        held.put(entry.ends(), entry);
        bytes += entry.bytes();
    }

    boolean isOverfull() {
        return held.size() > ENTRIES_MAX || bytes > BYTES_MAX;
    }

    int size() {
        return held.size();
    }

    ImportRecord removeOldest() {
        ImportRecord oldest = held.values().iterator().next();
        held.remove(oldest.ends());
        bytes -= oldest.bytes();
        return oldest;
    }
}
