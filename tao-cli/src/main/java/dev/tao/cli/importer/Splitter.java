package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.TaoException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Splits lines into cells at one separator. Each record is parsed afresh, so a broken quote spoils only its own row. */
final class Splitter {
    /** As a separator, any run of spaces and tabs. */
    static final String SPACES = " ";

    static final String UNCLOSED = "a quoted cell is not closed where it ends; double the quotes inside it,"
            + " or give --no-quotes if this file's quotes are plain text";

    /**
     * One record.
     *
     * @param lineCount more than 1 if a quoted cell holds line breaks
     * @param text its first line
     * @param literal the cells that look like a null but are shown to be text, as {@code ""} is
     * @param fault why it has no cells
     */
    record Split(
            long line,
            int lineCount,
            String text,
            List<String> cells,
            BitSet literal,
            @Nullable String fault) {
        Split(long line, String text, List<String> cells, @Nullable String fault) {
            this(line, 1, text, cells, new BitSet(), fault);
        }

        /** Returns the number of cells, without trailing blank ones. */
        int width() {
            int width = cells.size();
            while (width > 0 && cells.get(width - 1).isBlank()) {
                width--;
            }
            return width;
        }

        boolean isBlank() {
            return fault == null && width() == 0;
        }

        String cell(int index) {
            return index < cells.size() ? cells.get(index) : "";
        }
    }

    private final String separator;
    private final ReadOptions options;
    private final int idCount;
    private final boolean padded;
    private final String pattern;
    private final CSVFormat format;
    private final @Nullable DumpFormat dump;

    private Splitter(String separator, ReadOptions options, int idCount, boolean padded, @Nullable DumpFormat dump) {
        this.dump = dump;
        this.padded = padded;
        this.separator = separator;
        this.options = options;
        this.idCount = idCount;
        this.pattern = separator.equals(SPACES) ? "[ \t]+" : separator.replaceAll("[\\\\|.$^*+?()\\[{]", "\\\\$0");
        // With these two settings, only an empty cell without quotes is null.
        this.format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(padded)
                .setNullString("")
                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                .get();
    }

    /** Creates a splitter for the records from line {@code first} on. */
    static Splitter of(LineBuffer lines, long first, String separator, ReadOptions options, int idCount)
            throws IOException {
        DumpFormat dump = options.isMysql() ? DumpFormat.of(lines, first, separator, options.noQuotes) : null;
        return new Splitter(separator, options, idCount, false, dump);
    }

    /** Returns a splitter that also strips the spaces around unquoted cells. */
    Splitter padded() {
        return dump != null ? this : new Splitter(separator, options, idCount, true, null);
    }

    String describe() {
        String name = switch (separator) {
            case SPACES -> "spaces";
            case "\t" -> "tabs";
            default -> TaoException.quote(separator);
        };
        if (dump != null && dump.enclosed()) {
            return name + " with text in quotes";
        }
        return padded ? name + " and padded with spaces" : name;
    }

    boolean isTab() {
        return separator.equals("\t");
    }

    boolean areQuotesInDoubt() {
        return dump != null && dump.quotesInDoubt();
    }

    boolean isSemicolon() {
        return separator.equals(";");
    }

    /** Returns the record that starts at this line, or null past the end. */
    @Nullable
    Split split(LineBuffer lines, long number) throws IOException {
        LineBuffer.Line line = lines.at(number);
        if (line == null) {
            return null;
        }
        String text = line.text();
        if (line.cut()) {
            return new Split(number, text, List.of(), TextRow.TOO_LONG);
        }
        if (dump != null) {
            return dump.split(lines, number, line);
        }
        if (options.noQuotes || text.indexOf('"') < 0) {
            return new Split(number, text, splitPlain(text), null);
        }
        try (CSVParser parser = format.parse(new Continuation(lines, number))) {
            CSVRecord record = parser.iterator().next();
            List<String> cells = new ArrayList<>();
            var literal = new BitSet();
            Map<String, CSVRecord> byMarker = new HashMap<>(Map.of("", record));
            for (int i = 0; i < record.size(); i++) {
                String cell = record.get(i);
                if (cell != null && (ValueParser.ABSENT.contains(cell) || cell.equals(options.nullText))) {
                    // The parser does not report quotes. But only an unquoted cell matches its null string, so parse
                    // again with this cell as that.
                    if (!byMarker.containsKey(cell)) {
                        byMarker.put(cell, parseWithNull(cell, lines, number));
                    }
                    literal.set(cells.size(), requireNonNull(byMarker.get(cell)).get(i) != null);
                }
                if (cell != null || !separator.equals(SPACES)) {
                    cells.add(cell == null ? "" : cell);
                }
            }
            var split = new Split(number, (int) parser.getCurrentLineNumber(), text, cells, literal, null);
            if (split.lineCount() > 1 && swallowsRows(lines, split)) {
                String fault =
                        "its quote runs to line %d, over what look like rows; give --no-quotes if this file's quotes are plain text, or use JSON Lines if that is one cell"
                                .formatted(number + split.lineCount() - 1);
                return new Split(number, text, List.of(), fault);
            }
            return split;
        } catch (UncheckedIOException e) {
            if (!(e.getCause() instanceof CSVException)) {
                throw e.getCause();
            }
            return new Split(number, text, List.of(), UNCLOSED);
        }
    }

    List<String> splitPlain(String text) {
        List<String> cells = List.of((separator.equals(SPACES) ? text.strip() : text).split(pattern, -1));
        return padded ? cells.stream().map(String::strip).toList() : cells;
    }

    private CSVRecord parseWithNull(String marker, LineBuffer lines, long number) throws IOException {
        try (CSVParser parser = format.builder().setNullString(marker).get().parse(new Continuation(lines, number))) {
            return parser.iterator().next();
        }
    }

    /**
     * Detects a stray quote: returns whether half or more of a multi-line record's later lines look like rows of their
     * own.
     */
    private boolean swallowsRows(LineBuffer lines, Split split) throws IOException {
        List<String> first = splitPlain(split.text());
        int rowsOverOthers = 0;
        boolean any = false;
        for (int i = 1; i < split.lineCount(); i++) {
            String text = requireNonNull(lines.at(split.line() + i)).text();
            List<String> cells = splitPlain(text);
            long ids = IntStream.range(0, Math.min(first.size(), cells.size()))
                    .filter(at -> TableSample.isIdLike(first.get(at)) && TableSample.isIdLike(cells.get(at)))
                    .count();
            if (ids >= idCount
                    && cells.size() > 1
                    && (cells.size() == first.size()
                            || cells.size() == split.cells().size())) {
                any = true;
                rowsOverOthers++;
            } else if (!text.isBlank() && !Preamble.isComment(text)) {
                rowsOverOthers--;
            }
        }
        return any && rowsOverOthers >= 0;
    }

    /** Feeds the parser a line at a time, and stops where a row would become too long. */
    private static final class Continuation extends Reader {
        private final LineBuffer lines;
        private long next;
        private long weight;
        private Reader current = Reader.nullReader();

        Continuation(LineBuffer lines, long first) {
            this.lines = lines;
            this.next = first;
        }

        @Override
        public int read(char[] into, int offset, int length) throws IOException {
            int count = current.read(into, offset, length);
            if (count >= 0) {
                return count;
            }
            LineBuffer.Line line = weight < LineBuffer.ROW_CHARS_MAX ? lines.at(next++) : null;
            if (line == null || line.cut()) {
                weight = LineBuffer.ROW_CHARS_MAX;
                return -1;
            }
            weight += line.weight();
            current = new StringReader(line.raw());
            return current.read(into, offset, length);
        }

        @Override
        public void close() {}
    }
}
