package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.write.Outcome;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Buffers the latest records, and merges those for one object or edge as the leader would: the latest time wins, and then the
 * last row; among ordinary writes, just the last row. A pair that repeats often thus costs one write. The result depends only on
 * the source, never on timing.
 */
final class Coalescer {
    private static final int RECORDS_MAX = 1_000;
    private static final int BYTES_MAX = 8 << 20;

    /** By the line that each was first added for, and so in the source's order. */
    private final Map<Long, ImportRecord> held = new LinkedHashMap<>();

    /** Where in {@link #held} each object or edge has its last record. */
    private final Map<ImportRecord.Ends, Long> places = new HashMap<>();

    private final ImportTarget target;
    private final ImportCounts counts;
    private long bytes;

    Coalescer(ImportTarget target, ImportCounts counts) {
        this.target = target;
        this.counts = counts;
    }

    void add(ImportRecord record) {
        Long place = places.get(record.ends());
        ImportRecord earlier = place == null ? null : held.get(place);
        if (earlier != null && canStandFor(record, earlier)) {
            boolean same = earlier.time() == record.time() && earlier.fields().equals(record.fields());
            counts.add(same ? Outcome.UNCHANGED : Outcome.SUPERSEDED);
            if (!target.writesOrdinarily() && record.time() < earlier.time()) {
                return;
            }
            bytes -= earlier.bytes();
        } else {
            place = record.line();
            places.put(record.ends(), place);
        }
        held.put(place, record);
        bytes += record.bytes();
    }

    boolean isOverfull() {
        return held.size() > RECORDS_MAX || bytes > BYTES_MAX;
    }

    int size() {
        return held.size();
    }

    ImportRecord removeOldest() {
        Long place = held.keySet().iterator().next();
        ImportRecord oldest = requireNonNull(held.remove(place));
        places.remove(oldest.ends(), place);
        bytes -= oldest.bytes();
        return oldest;
    }

    /** Whether the later write sets all that the earlier does, and cannot be refused where that would not be. */
    private boolean canStandFor(ImportRecord later, ImportRecord earlier) {
        boolean setsAll = !target.isMerge()
                || (later.fields().names().containsAll(earlier.fields().names())
                        && (earlier.keepsTime() || !later.keepsTime()));
        return setsAll
                && later.ifVersion().equals(earlier.ifVersion())
                && target.uniqueKeys().stream()
                        .allMatch(key ->
                                Objects.equals(Claims.keyIn(key, later.data()), Claims.keyIn(key, earlier.data())));
    }
}
