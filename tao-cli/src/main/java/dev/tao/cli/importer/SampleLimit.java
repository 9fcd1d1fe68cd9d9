package dev.tao.cli.importer;

/** Bounds the sample that a layout is inferred from: the first 1,000 rows, or fewer if they are huge. */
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

    /** Counts a comment or a blank line, which is not a row but takes memory. */
    void addFiller(int weight) {
        chars += weight;
    }
}
