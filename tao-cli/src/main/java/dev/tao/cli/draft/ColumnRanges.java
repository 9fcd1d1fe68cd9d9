package dev.tao.cli.draft;

import dev.tao.cli.source.SourceCatalog;
import dev.tao.cli.source.SourceSession;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import java.util.HashMap;
import java.util.Map;

/** Looks for integers that a narrower field type would lose. It reads an index where there is one, and otherwise a bounded sample. */
final class ColumnRanges {
    private static final int SAMPLE_ROWS = 10_000;

    private final SourceSession session;
    private final Map<SourceTable.Name, Map<String, String>> defaults = new HashMap<>();

    ColumnRanges(SourceSession session) {
        this.session = session;
    }

    boolean fitsId(SourceTable table, Column column) {
        return (column.isUnsigned() && !column.dataType().equals("bigint")) || isUpTo(Long.MAX_VALUE, table, column);
    }

    boolean fitsBool(SourceTable table, Column column) {
        return isUpTo(1, table, column);
    }

    /** A column's default counts too, since an empty table has no rows to show a sentinel. */
    private boolean isUpTo(long greatest, SourceTable table, Column column) {
        String fallback = defaults.computeIfAbsent(table.name(), new SourceCatalog(session)::defaults)
                .getOrDefault(column.name(), "");
        if (fallback.matches("-[0-9]+") || (fallback.matches("[0-9]{1,18}") && Long.parseLong(fallback) > greatest)) {
            return false;
        }
        String rows = table.isIndexed(column)
                ? table.name().toSql()
                : "(SELECT %s FROM %s%s LIMIT %d) AS newest"
                        .formatted(
                                column.toSql(),
                                table.name().toSql(),
                                table.integerKey()
                                        .map(key -> " ORDER BY " + key.toSql() + " DESC")
                                        .orElse(""),
                                SAMPLE_ROWS);
        return !session.finds("SELECT 1 FROM %s WHERE %s < 0 OR %s > %d LIMIT 1"
                .formatted(rows, column.toSql(), column.toSql(), greatest));
    }
}
