package dev.tao.cli.importer;

import dev.tao.cli.importer.Splitter.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The first records of a table, split at one separator, without comments and blank rows.
 *
 * @param width the most common number of cells
 */
record TableSample(Splitter splitter, List<Split> records, int width) {
    /** In order of preference, for when two fit equally well. */
    private static final List<String> SEPARATORS = List.of("\t", ",", ";", "|", "::", Splitter.SPACES);

    private static final Pattern ID_LIKE = Pattern.compile("[0-9]++([.,][0-9]++)*+([eE]\\+?[0-9]+)?");

    /** Tries each separator, and keeps the one that gives the most rows of one width with ids in them. */
    static TableSample guess(LineBuffer lines, long first, ReadOptions options, int idCount) throws IOException {
        TableSample best =
                read(lines, first, Splitter.of(lines, first, options.isMysql() ? "\t" : ",", options, idCount));
        int bestScore = 0;
        for (String separator : SEPARATORS) {
            if (options.isMysql() && separator.equals(Splitter.SPACES)) {
                continue;
            }
            TableSample sample = read(lines, first, Splitter.of(lines, first, separator, options, idCount));
            int score = sample.score(idCount);
            if (score > bestScore) {
                best = sample;
                bestScore = score;
            }
        }
        return best;
    }

    static TableSample read(LineBuffer lines, long first, Splitter splitter) throws IOException {
        TableSample sample = split(lines, first, splitter);
        return sample.isPadded() ? split(lines, first, splitter.padded()) : sample;
    }

    private static TableSample split(LineBuffer lines, long first, Splitter splitter) throws IOException {
        List<Split> records = new ArrayList<>();
        Map<Integer, Integer> widths = new LinkedHashMap<>();
        var sample = new SampleLimit();
        for (long number = first; !sample.isFull(); ) {
            LineBuffer.Line line = lines.at(number);
            if (line == null) {
                break;
            }
            Split split = Preamble.isComment(line.text()) ? null : splitter.split(lines, number);
            if (split == null || split.isBlank()) {
                sample.addFiller(line.weight());
            } else {
                records.add(split);
                widths.merge(split.cells().size(), 1, Integer::sum);
                sample.addRow(line.weight()
                        + split.cells().stream().mapToInt(String::length).sum());
            }
            number += split == null ? 1 : split.lineCount();
        }
        int width = widths.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
        return new TableSample(splitter, records, width);
    }

    static boolean isIdLike(String cell) {
        return ID_LIKE.matcher(cell.strip()).matches();
    }

    /** The records before the first that looks like data: a header, titles, or bad rows. */
    List<Split> leading(int idCount) {
        return records.stream()
                .takeWhile(split -> !startsWithId(split) && !(split.cells().size() == width && hasIds(split, idCount)))
                .toList();
    }

    /** Whether the first full record and most others have a space after every separator. */
    private boolean isPadded() {
        List<Boolean> padded = records.stream()
                .filter(split -> split.width() > 1 && split.cells().size() == width)
                .map(split -> split.cells().stream().skip(1).allMatch(cell -> cell.isEmpty() || cell.startsWith(" ")))
                .toList();
        return 2 * Collections.frequency(padded, true) > padded.size() && padded.get(0);
    }

    /** A row with a stray quote is scored as plain text. Otherwise a wrong separator that hides the quote could win. */
    private int score(int idCount) {
        return records.stream()
                .map(split -> split.fault() == null
                        ? split
                        : new Split(split.line(), split.text(), splitter.splitPlain(split.text()), null))
                .filter(split -> width > 1 && split.cells().size() == width)
                .mapToInt(split -> 1 + (hasIds(split, idCount) ? 2 : 0) + (startsWithId(split) ? 1 : 0))
                .sum();
    }

    private static boolean hasIds(Split split, int idCount) {
        return split.cells().stream().filter(TableSample::isIdLike).count() >= idCount;
    }

    private static boolean startsWithId(Split split) {
        return split.cells().stream().filter(cell -> !cell.isBlank()).limit(1).anyMatch(TableSample::isIdLike);
    }
}
