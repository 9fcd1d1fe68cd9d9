package dev.tao.cli.importer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one record of a MySQL dump, which may span lines, and decodes its escapes. */
final class DumpScanner {
    private static final String ESCAPES = "0btnrZ";
    private static final String MEANINGS = "\0\b\t\n\r\032";
    private static final String CUT_SHORT = "the file ends in the middle of it";

    /** @param written the cell as it is in the file, with its quotes and escapes */
    record Cell(String written, String text, boolean quoted) {}

    enum Ending {
        LF,
        CRLF,
        NONE
    }

    /** @param fault why it could not be read, in which case it has no cells */
    record Scan(
            List<Cell> cells,
            int lineCount,
            Ending ending,
            @Nullable String fault) {}

    private static final class BadRecord extends Exception {
        private static final long serialVersionUID = 1;

        /** How many lines to pass over. An unclosed quote spoils only its first line. */
        final int lineCount;

        BadRecord(String fault, int lineCount) {
            super(fault, null, false, false);
            this.lineCount = lineCount;
        }
    }

    private final DumpFormat format;
    private final LineBuffer lines;
    private final long firstLine;
    private final StringBuilder raw;
    private long weight;
    private int lineCount = 1;
    private int at;

    private DumpScanner(DumpFormat format, LineBuffer lines, long firstLine, LineBuffer.Line first) {
        this.format = format;
        this.lines = lines;
        this.firstLine = firstLine;
        this.raw = new StringBuilder(first.raw());
        this.weight = first.weight();
    }

    /** Reads the record that starts with {@code first}, which is line {@code number}. */
    static Scan scan(DumpFormat format, LineBuffer lines, long number, LineBuffer.Line first) throws IOException {
        try {
            return new DumpScanner(format, lines, number, first).readRecord();
        } catch (BadRecord bad) {
            return new Scan(List.of(), bad.lineCount, Ending.NONE, bad.getMessage());
        }
    }

    private Scan readRecord() throws IOException, BadRecord {
        List<Cell> cells = new ArrayList<>();
        while (true) {
            int start = at;
            boolean quoted = format.enclosed() && isAt("\"");
            String text = quoted ? readQuoted() : readBare();
            var cell = new Cell(raw.substring(start, at), text, quoted);
            cells.add(cell);
            if (isAtRecordEnd(quoted)) {
                return new Scan(cells, lineCount, endingAfter(cell), null);
            }
            at += format.separator().length();
        }
    }

    private String readQuoted() throws IOException, BadRecord {
        var text = new StringBuilder();
        at++;
        while (!isAt("\"")) {
            if (at == raw.length()) {
                appendNextLine(1);
            } else {
                text.append(readChar());
            }
        }
        at++;
        if (!isAtCellEnd(true)) {
            throw new BadRecord(Splitter.UNCLOSED, 1);
        }
        return text.toString();
    }

    private String readBare() throws IOException, BadRecord {
        var text = new StringBuilder();
        while (!isAtCellEnd(false)) {
            text.append(readChar());
            // A line break that was read as text does not end the record.
            if (at == raw.length() && raw.charAt(at - 1) == '\n') {
                appendNextLine(lineCount);
            }
        }
        return text.toString();
    }

    private char readChar() throws BadRecord {
        char c = raw.charAt(at++);
        if (c != '\\') {
            return c;
        }
        if (at == raw.length()) {
            throw new BadRecord(CUT_SHORT, lineCount);
        }
        char escaped = raw.charAt(at++);
        int index = ESCAPES.indexOf(escaped);
        return index < 0 ? escaped : MEANINGS.charAt(index);
    }

    private void appendNextLine(int linesSpoiltOnFailure) throws IOException, BadRecord {
        LineBuffer.Line next = lines.at(firstLine + lineCount);
        if (next == null) {
            throw new BadRecord(CUT_SHORT, linesSpoiltOnFailure);
        }
        weight += next.weight();
        if (weight > LineBuffer.ROW_CHARS_MAX) {
            throw new BadRecord(TextRow.TOO_LONG, linesSpoiltOnFailure);
        }
        raw.append(next.raw());
        lineCount++;
    }

    private boolean isAtCellEnd(boolean afterQuote) {
        return isAtRecordEnd(afterQuote) || isAt(format.separator());
    }

    /** After a closing quote, either kind of line break ends the record. */
    private boolean isAtRecordEnd(boolean afterQuote) {
        return at == raw.length()
                || (isAt("\r\n") && (afterQuote || format.crlf()))
                || (isAt("\n") && (afterQuote || !format.lfIsText()));
    }

    private Ending endingAfter(Cell last) {
        if (at == raw.length()) {
            return Ending.NONE;
        }
        return isAt("\r\n") || last.written.endsWith("\r") ? Ending.CRLF : Ending.LF;
    }

    private boolean isAt(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (at + i == raw.length() || raw.charAt(at + i) != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
