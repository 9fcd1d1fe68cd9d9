package dev.tao.cli.importer;

import dev.tao.protocol.write.Outcome;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Buffers the latest records, and merges those for one object or edge as the leader would: the latest time wins, and
 * then the last row; with {@code --overwrite}, just the last row. A pair that repeats often thus costs one write. The
 * result depends only on the source, never on timing.
 */
final class Coalescer {
    private static final int RECORDS_MAX = 1_000;
    private static final int BYTES_MAX = 8 << 20;

    private final Map<ImportRecord.Ends, ImportRecord> held = new LinkedHashMap<>();
    private final ImportCounts counts;
    private final boolean lastWins;
    private long bytes;

    Coalescer(ImportCounts counts, boolean lastWins) {
        this.lastWins = lastWins;
        this.counts = counts;
    }

    void add(ImportRecord record) {
        ImportRecord earlier = held.get(record.ends());
        if (earlier != null) {
            boolean same = earlier.time() == record.time() && earlier.fields().equals(record.fields());
            counts.add(same ? Outcome.UNCHANGED : Outcome.SUPERSEDED);
            if (!lastWins && record.time() < earlier.time()) {
                return;
            }
            bytes -= earlier.bytes();
        }
        held.put(record.ends(), record);
        bytes += record.bytes();
    }

    boolean isOverfull() {
        return held.size() > RECORDS_MAX || bytes > BYTES_MAX;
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
