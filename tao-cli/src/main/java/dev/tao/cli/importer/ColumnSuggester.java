package dev.tao.cli.importer;

import static java.util.stream.Collectors.joining;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Suggests values of {@code --columns} for columns whose names are not recognised, by where their values fit. A
 * suggestion is only printed, with its assumptions, and never applied. It leaves a column out only if that numbers the
 * rows or no field can hold it.
 */
final class ColumnSuggester {
    private static final int CANDIDATES_MAX = 4;

    /** A stamp, which counts microseconds since 1970. */
    private static final Pattern VERSION = Pattern.compile("[0-9]{16}");

    private final ColumnNames names;
    private final List<String> header;
    private final List<Column> known;
    private final List<List<String>> sample;

    /** The header is empty if there is none. */
    ColumnSuggester(ColumnNames names, List<String> header, List<Column> known, List<List<String>> sample) {
        this.names = names;
        this.header = header;
        this.sample = sample;
        this.known = known.stream()
                .map(column -> column.isRepeatedIn(known) ? Column.UNKNOWN : column)
                .toList();
    }

    /** Returns the refusal to throw, with a choice for each way to assign the missing ids. */
    Ambiguity refusal(String problem) {
        List<Column> missingIds = names.missingIds(known);
        List<Integer> candidates = idCandidates(missingIds.size());
        if (candidates.size() < missingIds.size()) {
            throw TaoException.invalid(problem + ", and no other column holds whole numbers; " + ValueParser.TEXT_IDS);
        }
        List<List<Column>> layouts = new ArrayList<>();
        for (List<Integer> idIndexes : combinations(candidates, missingIds.size())) {
            for (List<Column> layout : layoutsWith(missingIds, idIndexes)) {
                layouts.add(List.copyOf(layout));
                if (idIndexes.size() == 2 && !names.isSymmetric()) {
                    Collections.swap(layout, idIndexes.get(0), idIndexes.get(1));
                    layouts.add(layout);
                }
            }
        }
        return new Ambiguity(
                problem + adviceOnUnplaced(layouts),
                layouts.stream().map(this::choiceOf).toList());
    }

    /** Returns the unknown columns that most likely hold the missing ids, in the source's order. */
    private List<Integer> idCandidates(int missing) {
        List<Integer> likeliestFirst = unknown(known)
                .filter(i -> mostlyHolds(i, TableSample::isIdLike))
                .sorted(Comparator.comparing(this::isRowKey)
                        .thenComparing(i -> !isNamedId(i))
                        .thenComparing(i -> !mostlyHolds(i, value -> fits(FieldType.ID, value)))
                        .thenComparing(i -> mostlyHolds(i, TimeParser::isPlausible)))
                .toList();
        // Any column that is named as an id may be an end, as in friendship_id,user_id,friend_id.
        long named = likeliestFirst.stream()
                .filter(i -> isNamedId(i) && !isRowKey(i))
                .count();
        return likeliestFirst.stream()
                .limit(Math.max(missing, Math.min(named, CANDIDATES_MAX)))
                .sorted()
                .toList();
    }

    /** A column that is taken for an edge's own time may as well be for a field that has no column. */
    private List<List<Column>> layoutsWith(List<Column> ids, List<Integer> indexes) {
        List<Column> layout = layoutWith(ids, indexes);
        List<List<Column>> layouts = new ArrayList<>(List.of(layout));
        if (layout.contains(Column.TIME) && !known.contains(Column.TIME)) {
            names.times().stream()
                    .filter(column -> !layout.contains(column))
                    .findFirst()
                    .ifPresent(field -> {
                        List<Column> other = new ArrayList<>(layout);
                        other.set(layout.indexOf(Column.TIME), field);
                        layouts.add(other);
                    });
        }
        return layouts;
    }

    /** Puts the ids at these indexes, and then the version, the time and the fields wherever their values fit. */
    private List<Column> layoutWith(List<Column> ids, List<Integer> indexes) {
        List<Column> layout = new ArrayList<>(known);
        IntStream.range(0, ids.size()).forEach(i -> layout.set(indexes.get(i), ids.get(i)));
        place(layout, Column.VERSION, VERSION.asMatchPredicate());
        place(layout, Column.TIME, TimeParser::isPlausible);
        unknown(layout)
                .filter(i -> !isRowKey(i))
                .sorted(Comparator.comparing(this::isNamedId))
                .toList()
                .forEach(i -> placeField(layout, i));
        if (header.isEmpty()) {
            place(layout, Column.TIME, TimeParser::isDayNumber);
        }
        return layout;
    }

    /** Says how to keep the columns that every layout leaves out; empty if there are none. */
    private String adviceOnUnplaced(List<List<Column>> layouts) {
        String unplaced = unknown(known)
                .filter(i -> !isRowKey(i)
                        && layouts.stream().noneMatch(layout -> layout.get(i).isUsed()))
                .map(this::label)
                .collect(joining(", "));
        return unplaced.isEmpty()
                ? ""
                : ". To keep %s, first add a field to %s with tao schema apply"
                        .formatted(unplaced, names.type().name());
    }

    private static List<List<Integer>> combinations(List<Integer> items, int size) {
        if (size == 0) {
            return List.of(List.of());
        }
        List<List<Integer>> all = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            for (List<Integer> rest : combinations(items.subList(i + 1, items.size()), size - 1)) {
                all.add(Stream.concat(Stream.of(items.get(i)), rest.stream()).toList());
            }
        }
        return all;
    }

    private void place(List<Column> layout, Column column, Predicate<String> fits) {
        if (names.all().contains(column) && !layout.contains(column)) {
            unknown(layout)
                    .filter(i -> !isRowKey(i) && mostlyHolds(i, fits) && !isNamedAfterTimeField(i, layout))
                    .min(Comparator.comparing(i -> values(i).isEmpty()))
                    .ifPresent(i -> layout.set(i, column));
        }
    }

    private boolean isNamedAfterTimeField(int index, List<Column> layout) {
        return names.type().fields().stream()
                .anyMatch(field -> field.type() == FieldType.TIME
                        && !layout.contains(Column.of(field))
                        && isNamedAfter(index, field));
    }

    /**
     * Prefers a field whose name is part of the column's. Then a time, which few values fit, and last text, which all do. */
    private void placeField(List<Column> layout, int index) {
        names.type().fields().stream()
                .filter(field -> !layout.contains(Column.of(field)))
                .filter(field -> mayHold(index, field))
                .filter(field -> isNamedAfter(index, field) || unknown(layout).noneMatch(i -> isNamedAfter(i, field)))
                .min(Comparator.comparing((Field field) -> !isNamedAfter(index, field))
                        .thenComparing(field -> field.type() != FieldType.TIME)
                        .thenComparing(field -> field.type() == FieldType.BYTES)
                        .thenComparing(field -> field.type() == FieldType.STRING))
                .ifPresent(field -> layout.set(index, Column.of(field)));
    }

    /** Any number may be a time, if the column's name says so. */
    private boolean mayHold(int index, Field field) {
        return mostlyHolds(index, value -> fits(field.type(), value))
                || (field.type() == FieldType.TIME
                        && isNamedAfter(index, field)
                        && mostlyHolds(index, value -> fits(FieldType.FLOAT, value)));
    }

    private Choice choiceOf(List<Column> layout) {
        return new Choice(
                unknown(known)
                        .map(i -> label(i) + " is "
                                + (layout.get(i).isUsed() ? layout.get(i).name() : "to be left out"))
                        .collect(joining(" and ")),
                "--columns=" + Column.join(layout));
    }

    private static boolean fits(FieldType type, String value) {
        return switch (type) {
            case STRING, BYTES -> true;
            case TIME -> TimeParser.isPlausible(value);
            case INT, ID -> value.matches("[-+]?[0-9]+([.,]0+)?");
            case FLOAT -> NumberParser.roughly(value).isPresent();
            case BOOL -> value.matches("(?i)[01tfyn]|true|false|yes|no");
        };
    }

    private static Stream<Integer> unknown(List<Column> layout) {
        return IntStream.range(0, layout.size())
                .filter(i -> layout.get(i).equals(Column.UNKNOWN))
                .boxed();
    }

    private boolean mostlyHolds(int index, Predicate<String> test) {
        List<String> values = values(index);
        return values.isEmpty() || 2 * values.stream().filter(test).count() > values.size();
    }

    private List<String> values(int index) {
        return sample.stream()
                .filter(row -> index < row.size())
                .map(row -> row.get(index).strip())
                .filter(value -> !ValueParser.ABSENT.contains(value))
                .toList();
    }

    private boolean isRowKey(int index) {
        return !header.isEmpty() && ColumnNames.isRowKey(header.get(index));
    }

    private boolean isNamedId(int index) {
        return !header.isEmpty() && ColumnNames.endsInId(header.get(index));
    }

    private boolean isNamedAfter(int index, Field field) {
        // rating_id is no rating.
        return !header.isEmpty()
                && ColumnNames.plain(header.get(index)).contains(ColumnNames.plain(field.name()))
                && (!isNamedId(index) || field.type() == FieldType.ID || ColumnNames.endsInId(field.name()));
    }

    private String label(int index) {
        return header.isEmpty() || header.get(index).isBlank()
                ? "column " + (index + 1)
                : TaoException.quote(header.get(index));
    }
}
