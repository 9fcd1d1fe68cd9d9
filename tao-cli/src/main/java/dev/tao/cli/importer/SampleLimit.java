package dev.tao.cli.importer;

/** Counts off the rows that a file's layout is decided from: the first 1,000, or fewer if they are huge. */
final class SampleLimit {
    static final int ROWS = 1_000;

    private int rows;
    private long chars;

    boolean isFull() {
        return rows > ROWS || chars > LineBuffer.ROW_CHARS_MAX;
    }

    void addRow(int weight) {
        rows++;
        chars += weight;
    }

    /** A comment or a blank line, which is no row but is held in memory all the same. */
    void addFiller(int weight) {
        chars += weight;
    }
}
