package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.TaoException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses how each column of times is parsed. They share the zone and the order of day and month, but each has its own unit. */
final class TimeColumns {
    private static final String UNIT_FLAG = "--time-unit=";

    private final Map<Column, TimeParser> parsers = new HashMap<>();

    /** {@code sample} has the first values of every column that may hold times, and {@code rows} may lack some of those. */
    TimeColumns(Map<Column, List<String>> sample, RowReader rows, NumberParser numbers, ReadOptions options) {
        requireKnownColumns(sample.keySet(), options);
        DateParser dates = DateParser.decide(
                sample.values().stream().flatMap(List::stream).toList(), options.dateOrder, options.timeZone);
        boolean several =
                sample.keySet().stream().filter(rows.columns()::contains).count() > 1;
        sample.forEach((column, values) -> {
            String flag = several ? UNIT_FLAG + column.label() + "=" : UNIT_FLAG;
            TimeParser.Unit evident = TimeParser.unitOf(values);
            TimeParser.Unit given = options.timeUnitOf(column.label());
            if (given == null) {
                given = options.timeUnitOf(null);
                // The unit may have been meant for another column, and a wrong one could make every row expire.
                if (several && given != null && evident != null && evident != given) {
                    throw new Ambiguity(
                            "the numbers in " + column.name() + " are not of the size that --time-unit implies",
                            List.of(evident.toChoice(column.name(), flag), given.toChoice(column.name(), flag)));
                }
            }
            if (given == null && rows.isApiShape()) {
                given = TimeParser.Unit.MS;
            }
            parsers.put(
                    column,
                    new TimeParser(
                            column.name(), flag, given == null ? evident : given, given == null, numbers, dates));
        });
    }

    TimeParser of(Column column) {
        return requireNonNull(parsers.get(column));
    }

    private static void requireKnownColumns(Set<Column> columns, ReadOptions options) {
        for (ReadOptions.ColumnUnit given : options.timeUnits) {
            String name = given.column();
            if (name != null && columns.stream().map(Column::label).noneMatch(name::equals)) {
                throw TaoException.invalid("--time-unit names " + TaoException.quote(name) + ", which holds no times"
                        + (columns.isEmpty() ? "" : "; those that do are " + Column.join(columns)));
            }
        }
    }
}
