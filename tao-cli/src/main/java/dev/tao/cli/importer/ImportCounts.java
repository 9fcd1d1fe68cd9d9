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

    /** Counts a record that was not sent, because the cluster already had it or a row that outranks it. */
    void addFinished(ImportRecord record, Outcome outcome) {
        add(record, outcome);
        finished++;
    }

    long finished() {
        return finished;
    }

    /** Counts rows that got no answer because the cluster failed. */
    void addUnconfirmed(long rows) {
        unconfirmed += rows;
    }

    long read() {
        return written + unchanged + superseded + bad + unconfirmed;
    }

    long bad() {
        return bad;
    }

    String summary() {
        return read() + " read, " + written + " written, " + unchanged + " unchanged, " + superseded + " superseded, "
                + bad + " bad" + (unconfirmed > 0 ? ", " + unconfirmed + " unconfirmed" : "");
    }

    private static int bitOf(ImportRecord.Ends ends) {
        return Long.hashCode(ends.id() * 0x9E3779B97F4A7C15L + ends.id2()) & (SUPERSEDED_BITS - 1);
    }
}
