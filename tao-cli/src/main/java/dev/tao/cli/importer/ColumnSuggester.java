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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proposes a {@code --columns} for names that are not known, by where their values fit. It is only ever shown, with
 * what it assumes. A column is left out only if it numbers the rows or the type has no place for it.
 */
final class ColumnSuggester {
    private static final int CANDIDATES_MAX = 4;

    private final ColumnNames names;
    private final List<String> header;
    private final List<Column> columns;
    private final List<List<String>> sample;

    /** The header is empty if there is none. */
    ColumnSuggester(ColumnNames names, List<String> header, List<Column> known, List<List<String>> sample) {
        this.names = names;
        this.header = header;
        this.sample = sample;
        this.columns = new ArrayList<>(known);
        columns.replaceAll(column -> column.isRepeatedIn(known) ? Column.UNKNOWN : column);
    }

    Ambiguity refusal(String problem) {
        List<Integer> open = unknown().toList();
        List<Column> missing = names.missingIds(columns);
        List<Integer> candidates = unknown()
                .filter(i -> mostlyHolds(i, TableSample::isIdLike))
                .sorted(Comparator.comparing(this::isRowKey)
                        .thenComparing(i -> !isNamedId(i))
                        .thenComparing(i -> !mostlyHolds(i, value -> fits(FieldType.ID, value)))
                        .thenComparing(i -> mostlyHolds(i, TimeParser::isPlausible)))
                .toList();
        if (candidates.size() < missing.size()) {
            throw TaoException.invalid(problem + ", and no other column holds whole numbers; " + RecordParser.TEXT_IDS);
        }
        // Any column that is named as an id may be an end, as in friendship_id,user_id,friend_id.
        long named =
                candidates.stream().filter(i -> isNamedId(i) && !isRowKey(i)).count();
        List<Integer> likely = candidates.stream()
                .limit(Math.max(missing.size(), Math.min(named, CANDIDATES_MAX)))
                .sorted()
                .toList();

        List<Column> known = List.copyOf(columns);
        List<Choice> choices = new ArrayList<>();
        List<Integer> neverPlaced = new ArrayList<>(open);
        for (List<Integer> ends : combinations(likely, missing.size())) {
            Collections.copy(columns, known);
            IntStream.range(0, ends.size()).forEach(i -> columns.set(ends.get(i), missing.get(i)));
            placeTime(TimeParser::isPlausible);
            unknown()
                    .filter(i -> !isRowKey(i))
                    .sorted(Comparator.comparing(this::isNamedId))
                    .toList()
                    .forEach(this::placeField);
            if (header.isEmpty()) {
                placeTime(TimeParser::isDayNumber);
            }
            neverPlaced.retainAll(unknown().toList());
            choices.add(choice(open));
            if (ends.size() == 2 && !names.isSymmetric()) {
                Collections.swap(columns, ends.get(0), ends.get(1));
                choices.add(choice(open));
            }
        }
        String homeless =
                neverPlaced.stream().filter(i -> !isRowKey(i)).map(this::label).collect(joining(", "));
        return new Ambiguity(
                homeless.isEmpty()
                        ? problem
                        : "%s. To keep %s, first add a field to %s with tao schema apply"
                                .formatted(problem, homeless, names.type().name()),
                choices);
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

    private void placeTime(Predicate<String> isTime) {
        if (names.all().contains(Column.TIME) && !columns.contains(Column.TIME)) {
            unknown()
                    .filter(i -> !isRowKey(i) && mostlyHolds(i, isTime))
                    .min(Comparator.comparing(i -> values(i).isEmpty()))
                    .ifPresent(i -> columns.set(i, Column.TIME));
        }
    }

    /** Text takes any value, so a field of another type comes first, unless the column's name holds the field's. */
    private void placeField(int index) {
        names.type().fields().stream()
                .filter(field -> !columns.contains(Column.of(field)))
                .filter(field -> mostlyHolds(index, value -> fits(field.type(), value)))
                .filter(field -> isNamedAfter(index, field) || unknown().noneMatch(i -> isNamedAfter(i, field)))
                .min(Comparator.comparing((Field field) -> !isNamedAfter(index, field))
                        .thenComparing(field -> field.type() == FieldType.BYTES)
                        .thenComparing(field -> field.type() == FieldType.STRING))
                .ifPresent(field -> columns.set(index, Column.of(field)));
    }

    private Choice choice(List<Integer> open) {
        return new Choice(
                open.stream()
                        .map(i -> label(i) + " is "
                                + (columns.get(i).isUsed() ? columns.get(i).name() : "to be left out"))
                        .collect(joining(" and ")),
                "--columns=" + Column.join(columns));
    }

    private static boolean fits(FieldType type, String value) {
        return switch (type) {
            case STRING, BYTES -> true;
            case INT, ID -> value.matches("[-+]?[0-9]+([.,]0+)?");
            case FLOAT -> NumberParser.roughly(value).isPresent();
            case BOOL -> value.matches("(?i)[01tfyn]|true|false|yes|no");
        };
    }

    private Stream<Integer> unknown() {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).equals(Column.UNKNOWN))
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
                .filter(value -> !RecordParser.ABSENT.contains(value))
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
