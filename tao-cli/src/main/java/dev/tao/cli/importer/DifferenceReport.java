package dev.tao.cli.importer;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Field;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Base64;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Lists and counts what a verification finds, a line for each object or edge. */
final class DifferenceReport {

    private final Schema schema;
    private final Type type;
    private final String unit;
    private final PrintWriter out;
    private long missing;
    private long different;
    private long extra;
    private long conflicting;
    private long changing;
    private long absent;
    private long expired;

    DifferenceReport(Schema schema, Type type, String unit, PrintWriter out) {
        this.schema = schema;
        this.type = type;
        this.unit = unit;
        this.out = out;
    }

    void add(ExpectedRow expected, Row stored, SourceColumns sourceColumns) {
        String name = expected.key().describe(schema);
        Row wanted = expected.wantedFor(stored);
        if (wanted == null) {
            extra++;
            out.println("extra " + name + ": " + describeLastWrite(stored));
            return;
        }
        String where = name + ", " + unit + " " + wanted.version();
        if (stored.deleted()) {
            missing++;
            out.println("missing " + where + (stored.isAbsent() ? "" : ": " + describeLastWrite(stored)));
        } else {
            different++;
            out.println("different " + where + ": " + describeDifferences(wanted, stored, sourceColumns) + "; "
                    + describeLastWrite(stored));
        }
    }

    /** Reports two rows of the source that have one key and different fields. */
    void addConflict(Key key, Row kept, Row lost) {
        conflicting++;
        out.println("conflicting %s, %ss %d and %d: their fields differ, and only one can be stored"
                .formatted(
                        key.describe(schema),
                        unit,
                        Math.min(kept.version(), lost.version()),
                        Math.max(kept.version(), lost.version())));
    }

    boolean hasConflicts() {
        return conflicting > 0;
    }

    /** Reports a row that changed between every two lookups and never matched, so that no verdict is possible. */
    void addChanging(Key key) {
        changing++;
        out.println("changing " + key.describe(schema));
    }

    /** Counts a row that a merge skips, as it does not exist. That is no difference. */
    void addAbsent() {
        absent++;
    }

    /** Counts a row that is gone, and by the source should be. */
    void addExpired() {
        expired++;
    }

    boolean isClean() {
        return missing + different + extra + conflicting + changing == 0;
    }

    String summary(boolean withExtra) {
        return missing + " missing, " + different + " different" + (withExtra ? ", " + extra + " extra" : "")
                + ImportCounts.ifAny(conflicting, "conflicting") + ImportCounts.ifAny(changing, "changing")
                + ImportCounts.ifAny(absent, "absent") + ImportCounts.ifAny(expired, "expired");
    }

    private String describeDifferences(Row wanted, Row stored, SourceColumns sourceColumns) {
        var parts = new StringJoiner(", ");
        if (sourceColumns.differInTime(wanted, stored)) {
            parts.add("time is " + stored.time() + ", not " + wanted.time());
        }
        Fields theirs = StoredRows.fieldsOf(type, wanted);
        Fields ours = StoredRows.fieldsOf(type, stored);
        for (Field field : sourceColumns.differingFields(wanted, stored)) {
            parts.add(field.name() + " is " + show(ours.get(field.name())) + ", not " + show(theirs.get(field.name())));
        }
        return parts.toString();
    }

    /** Formats a field's value for a message. */
    static String show(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return TaoException.quote(Base64.getEncoder().encodeToString(bytes));
        }
        return value instanceof String text ? TaoException.quote(text) : value == null ? "unset" : value.toString();
    }

    /** Tells the user whether another import could correct the row. A version is a time in microseconds. */
    private static String describeLastWrite(Row stored) {
        // Only an expiry leaves such a tombstone, which keeps the row's version.
        if (stored.deleted() && stored.imported()) {
            return "expired";
        }
        return (stored.deleted() ? "deleted" : stored.imported() ? "imported" : "written") + " at "
                + Instant.ofEpochSecond(stored.version() / 1_000_000);
    }
}
