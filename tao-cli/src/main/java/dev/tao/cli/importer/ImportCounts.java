package dev.tao.cli.importer;

import dev.tao.protocol.write.Outcome;
import java.util.BitSet;
import java.util.function.Consumer;

/** Counts the rows by outcome, and reports the first bad ones as they occur. */
final class ImportCounts implements RecordReader.BadRows {
    static final int LISTED_MAX = 100;

    private static final int SUPERSEDED_BITS = 1 << 24;

    /** A Bloom filter, with one hash, of the records that lost to a stored row. */
    private final BitSet maybeSuperseded = new BitSet();

    private final Consumer<String> report;
    private final String unit;
    private long finished;
    private long written;
    private long unchanged;
    private long superseded;
    private long absent;
    private long changed;
    private long bad;
    private long unconfirmed;

    ImportCounts(String unit, Consumer<String> report) {
        this.unit = unit;
        this.report = report;
    }

    @Override
    public void add(long line, String fault) {
        if (++bad <= LISTED_MAX) {
            report.accept(unit + " " + line + ": " + fault);
        } else if (bad == LISTED_MAX + 1) {
            report.accept("more rows are bad; they are counted but not listed");
        }
    }

    void add(Outcome outcome) {
        switch (outcome) {
            case CREATED, REPLACED -> written++;
            case UNCHANGED -> unchanged++;
            case SUPERSEDED -> superseded++;
            case NOT_FOUND -> absent++;
            case CONDITION_FAILED -> changed++;
            default -> throw new IllegalStateException("an import was answered with " + outcome);
        }
    }

    /** Counts the outcome of writing a record. */
    void add(ImportRecord record, Outcome outcome) {
        add(outcome);
        if (outcome == Outcome.SUPERSEDED) {
            maybeSuperseded.set(bitOf(record.ends()));
        }
    }

    boolean mayBeSuperseded(ImportRecord.Ends ends) {
        return maybeSuperseded.get(bitOf(ends));
    }

    /** Uncounts a superseded row that is about to be sent again. */
    void retrySuperseded() {
        superseded--;
    }

    /** Counts a record that was not sent, because its write would have changed nothing. */
    void addFinished(ImportRecord record, Outcome outcome) {
        add(record, outcome);
        if (outcome == Outcome.UNCHANGED || outcome == Outcome.SUPERSEDED) {
            finished++;
        }
    }

    long finished() {
        return finished;
    }

    /** Counts rows that got no answer because the cluster failed. */
    void addUnconfirmed(long rows) {
        unconfirmed += rows;
    }

    long read() {
        return written + unchanged + superseded + absent + changed + bad + unconfirmed;
    }

    long bad() {
        return bad;
    }

    String summary() {
        return read() + " read, " + written + " written, " + unchanged + " unchanged, " + superseded + " superseded"
                + ifAny(absent, "absent") + ifAny(changed, "changed") + ", " + bad + " bad"
                + ifAny(unconfirmed, "unconfirmed");
    }

    /** Explains the rows that were skipped. */
    void report(Consumer<String> say) {
        if (absent > 0) {
            say.accept(absent + " absent: they were deleted or never stored, and were not created");
        }
        if (changed > 0) {
            say.accept(changed
                    + " changed: they are no longer at the source's version, and were left alone; export them again");
        }
    }

    /** Returns a part of a summary that is left out at zero. */
    static String ifAny(long count, String word) {
        return count > 0 ? ", " + count + " " + word : "";
    }

    private static int bitOf(ImportRecord.Ends ends) {
        return Long.hashCode(ends.id() * 0x9E3779B97F4A7C15L + ends.id2()) & (SUPERSEDED_BITS - 1);
    }
}
