package dev.tao.cli.importer;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.cli.importer.Splitter.Split;
import dev.tao.schema.TaoException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's rows start and what its columns hold.
 *
 * @param header its cells, or none
 */
record TableLayout(
        List<Column> columns, List<String> header, boolean quotedHeader, long firstLine, List<String> notes) {
    private static final Pattern VALUE = Pattern.compile("\\s*[-+]?[0-9]");

    static TableLayout decide(TableSample sample, Preamble preamble, ColumnNames names, ReadOptions options) {
        Split header = findHeader(sample, names);
        List<Split> data = sample.records().stream()
                .filter(split -> header == null || split.line() > header.line())
                .toList();
        List<String> notes = new ArrayList<>();
        List<String> comment = sample.splitter().splitPlain(preamble.lastComment());
        List<String> headings = List.of();
        String shown = "";
        if (header != null) {
            headings = header.cells();
            shown = "the header on " + TextRow.show(header.line(), header.text());
            sample.records().stream()
                    .takeWhile(split -> split.line() < header.line())
                    .forEach(
                            title -> notes.add("skipping " + TextRow.show(title.line(), title.text()) + " as a title"));
        } else if (isHeaderComment(comment, sample, names)) {
            headings = comment;
            shown = "the header in the comment " + TaoException.quote(preamble.lastComment());
        }

        if (preamble.halfMatrix() && !names.isSymmetric() && options.columns.isEmpty()) {
            throw TaoException.invalid(
                    "the matrix is symmetric and lists each pair once, but %s has a direction; use a symmetric type, or import it twice, with --columns starting id1,id2 and then id2,id1"
                            .formatted(names.type().name()));
        }
        List<Column> columns;
        if (!options.columns.isEmpty()) {
            columns = names.given(options.columns);
        } else if (headings.isEmpty()) {
            columns = withoutHeader(sample, names, options);
        } else if (header != null && options.skipLines == 0 && mayBeTitle(header, data, names)) {
            throw new Ambiguity(
                    TextRow.show(header.line(), header.text()) + " has no known name, and fewer cells than the rows",
                    List.of(new Choice("it is a title", "--skip-lines=" + header.line())));
        } else {
            List<String> cells = headings;
            columns = names.ofHeader(
                    cells, i -> cells.get(i).isBlank() && isEmpty(data, i), true, shown, () -> cellsOf(data));
        }
        notes.add("columns %s, separated by %s, %s"
                .formatted(
                        Column.join(trimmed(columns)),
                        sample.splitter().describe(),
                        headings.isEmpty() ? "with no header" : "under " + shown));
        long firstLine = header == null ? preamble.start() : header.line() + header.lineCount();
        return new TableLayout(
                trimmed(columns), headings, header != null && header.text().startsWith("\""), firstLine, notes);
    }

    /**
     * Of the leading records that hold only words, returns the one with the most known names, and then the most cells.
     */
    private static @Nullable Split findHeader(TableSample sample, ColumnNames names) {
        int cellsMin = sample.records().stream().anyMatch(split -> filled(split) > 1) ? 2 : 1;
        List<Split> leading = sample.leading(names.ids().size());
        List<Split> data =
                sample.records().subList(leading.size(), sample.records().size());
        return leading.stream()
                .filter(split -> filled(split) >= cellsMin)
                .filter(split -> split.cells().stream()
                        .noneMatch(cell -> VALUE.matcher(cell).lookingAt()))
                .filter(split -> hasColumnNames(split, data, names))
                .max(Comparator.comparingLong((Split split) -> known(split.cells(), names))
                        .thenComparingLong(TableLayout::filled))
                .orElse(null);
    }

    /**
     * Distinguishes a header from a row with a mistyped id: it has a known name, or two words where the rows have
     * numbers.
     */
    private static boolean hasColumnNames(Split split, List<Split> data, ColumnNames names) {
        boolean known = known(split.cells(), names) > 0;
        List<Column> columns = names.recognise(split.cells());
        int words = 0;
        boolean mistyped = false;
        for (int i = 0; i < split.cells().size(); i++) {
            String cell = split.cell(i).strip();
            if (ValueParser.ABSENT.contains(cell) || !holdsNumbers(data, i)) {
                continue;
            }
            if (!columns.get(i).equals(Column.UNKNOWN) || ColumnNames.endsInId(cell)) {
                return true;
            }
            // A name may carry its column's number, as V1 and col0 do.
            if (cell.matches("\\D+(%d|%d)?".formatted(i, i + 1))) {
                words++;
            } else {
                mistyped = true;
            }
        }
        return words >= 2 || (known && (words > 0 || !mistyped));
    }

    private static boolean mayBeTitle(Split header, List<Split> data, ColumnNames names) {
        return known(header.cells(), names) == 0
                && !data.isEmpty()
                && header.width() < data.get(0).width();
    }

    private static boolean holdsNumbers(List<Split> rows, int index) {
        return 2
                        * rows.stream()
                                .filter(row -> VALUE.matcher(row.cell(index)).lookingAt())
                                .count()
                > rows.size();
    }

    /**
     * Most comments are prose, so one counts as a header only if it is as wide as the rows, and either most of its
     * words are known names or it puts id2 before id1.
     */
    private static boolean isHeaderComment(List<String> comment, TableSample sample, ColumnNames names) {
        List<Column> columns = names.recognise(comment);
        // "from" is common in prose, as in "exported from production".
        boolean reversed = columns.indexOf(Column.ID2) == 0
                || (columns.indexOf(Column.ID1) == 1 && !comment.get(1).equalsIgnoreCase("from"));
        return comment.size() == sample.width() && (2 * known(comment, names) > comment.size() || reversed);
    }

    private static List<Column> withoutHeader(TableSample sample, ColumnNames names, ReadOptions options) {
        List<Split> rows = sample.records().stream()
                .filter(split -> split.cells().size() == sample.width())
                .toList();
        List<Column> columns = new ArrayList<>();
        var ids = new ArrayDeque<>(names.ids());
        for (int i = 0; i < sample.width(); i++) {
            if (isEmpty(rows, i)) {
                columns.add(Column.BLANK);
            } else if (!ids.isEmpty()) {
                columns.add(ids.remove());
            } else if (names.times().equals(List.of(Column.TIME))
                    && !columns.contains(Column.TIME)
                    && (!options.timeUnits.isEmpty() || holdsDates(rows, i))) {
                columns.add(Column.TIME);
            } else {
                columns.add(Column.UNKNOWN);
            }
        }
        columns.addAll(ids);
        if (!columns.contains(Column.UNKNOWN)) {
            return columns;
        }
        Split first = rows.get(0);
        String problem = "%s has no header to say what follows the %s"
                .formatted(TextRow.show(first.line(), first.text()), names.ids().size() == 1 ? "id" : "ids");
        Ambiguity refusal = new ColumnSuggester(names, List.of(), trimmed(columns), cellsOf(rows)).refusal(problem);
        if (options.skipLines > 0 || first.cells().stream().anyMatch(TableSample::isIdLike) || rows.size() == 1) {
            throw refusal;
        }
        var skip = new Choice("line " + first.line() + " is no row", "--skip-lines=" + first.line());
        throw new Ambiguity(
                refusal.problem(),
                refusal.choices().stream()
                        .flatMap(choice -> Stream.of(choice.and(skip), choice))
                        .toList());
    }

    private static List<List<String>> cellsOf(List<Split> rows) {
        return rows.stream().map(Split::cells).toList();
    }

    private static boolean holdsDates(List<Split> rows, int index) {
        List<String> values = rows.stream()
                .map(split -> split.cell(index).strip())
                .filter(cell -> !cell.isEmpty())
                .toList();
        return 2 * values.stream().filter(TimeParser::isPlausible).count() > values.size();
    }

    private static boolean isEmpty(List<Split> rows, int index) {
        return rows.stream().allMatch(split -> split.cell(index).isBlank());
    }

    private static long known(List<String> cells, ColumnNames names) {
        return names.recognise(cells).stream()
                .filter(column -> !column.equals(Column.UNKNOWN))
                .count();
    }

    private static long filled(Split split) {
        return split.cells().stream().filter(cell -> !cell.isBlank()).count();
    }

    private static List<Column> trimmed(List<Column> columns) {
        int width = columns.size();
        while (columns.get(width - 1).equals(Column.BLANK)) {
            width--;
        }
        return columns.subList(0, width);
    }
}
