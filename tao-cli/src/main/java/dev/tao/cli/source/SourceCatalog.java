package dev.tao.cli.source;

import static java.util.Objects.requireNonNullElse;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the descriptions of a MySQL or MariaDB server's tables. It needs only {@code SELECT} on them, and fails as {@link SourceSession} does. */
public record SourceCatalog(SourceSession session) {
    private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";

    /** Returns the names of the tables and views in the session's database, in order. */
    public List<SourceTable.Name> tableNames() {
        String database = session.database();
        return session.list(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ? ORDER BY table_name",
                row -> new SourceTable.Name(database, row.getString(1)),
                database);
    }

    /** Returns empty if there is no such table, or the account may not see it. */
    public Optional<SourceTable> table(SourceTable.Name name) {
        record Summary(boolean isView, long rows) {}
        List<Summary> found = session.list(
                "SELECT table_type, table_rows FROM information_schema.tables" + OF_TABLE,
                row -> new Summary(row.getString(1).equals("VIEW"), row.getLong(2)),
                name.database(),
                name.table());
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Summary summary = found.get(0);
        return Optional.of(new SourceTable(
                name,
                summary.isView(),
                columns(name),
                indexes(name),
                summary.isView() ? List.of() : foreignKeys(name),
                summary.rows()));
    }

    /** Returns, by column, the defaults of a table as the catalog writes them. */
    public Map<String, String> defaults(SourceTable.Name name) {
        return session
                .list(
                        "SELECT column_name, column_default FROM information_schema.columns" + OF_TABLE
                                + " AND column_default IS NOT NULL",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        name.database(),
                        name.table())
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private List<SourceTable.Column> columns(SourceTable.Name name) {
        return session.list(
                "SELECT column_name, ordinal_position, data_type, column_type, is_nullable, collation_name, generation_expression FROM information_schema.columns"
                        + OF_TABLE + " ORDER BY ordinal_position",
                row -> new SourceTable.Column(
                        row.getString(1),
                        row.getInt(2) - 1,
                        row.getString(3).toLowerCase(Locale.ROOT),
                        row.getString(4).toLowerCase(Locale.ROOT),
                        row.getString(5).equals("YES"),
                        requireNonNullElse(row.getString(6), ""),
                        !requireNonNullElse(row.getString(7), "").isEmpty()),
                name.database(),
                name.table());
    }

    private List<SourceTable.Index> indexes(SourceTable.Name name) {
        record Part(String index, boolean isUnique, String column) {}
        List<Part> parts = session.list(
                "SELECT index_name, non_unique, column_name FROM information_schema.statistics" + OF_TABLE
                        + " ORDER BY index_name, seq_in_index",
                row -> new Part(row.getString(1), row.getInt(2) == 0, requireNonNullElse(row.getString(3), "")),
                name.database(),
                name.table());
        return grouped(parts, Part::index).stream()
                .map(of -> new SourceTable.Index(
                        of.get(0).index(),
                        of.get(0).isUnique(),
                        of.stream().map(Part::column).toList()))
                .toList();
    }

    /** MariaDB's information_schema hides a key's actions from an account that may only read, and the driver has another way to them. */
    private List<SourceTable.ForeignKey> foreignKeys(SourceTable.Name name) {
        record Part(
                String key,
                int order,
                String column,
                SourceTable.Name parent,
                String parentColumn,
                SourceTable.Action onDelete,
                SourceTable.Action onUpdate) {}
        List<Part> parts = new ArrayList<>();
        try (ResultSet rows = session.connection().getMetaData().getImportedKeys(name.database(), null, name.table())) {
            while (rows.next()) {
                parts.add(new Part(
                        rows.getString("FK_NAME"),
                        rows.getInt("KEY_SEQ"),
                        rows.getString("FKCOLUMN_NAME"),
                        new SourceTable.Name(rows.getString("PKTABLE_CAT"), rows.getString("PKTABLE_NAME")),
                        rows.getString("PKCOLUMN_NAME"),
                        actionOf(rows.getInt("DELETE_RULE")),
                        actionOf(rows.getInt("UPDATE_RULE"))));
            }
        } catch (SQLException e) {
            throw session.failure(e);
        }
        parts.sort(Comparator.comparing(Part::key).thenComparingInt(Part::order));
        return grouped(parts, Part::key).stream()
                .map(of -> new SourceTable.ForeignKey(
                        of.stream().map(Part::column).toList(),
                        of.get(0).parent(),
                        of.stream().map(Part::parentColumn).toList(),
                        of.get(0).onDelete(),
                        of.get(0).onUpdate()))
                .toList();
    }

    private static SourceTable.Action actionOf(int rule) {
        return switch (rule) {
            case DatabaseMetaData.importedKeyCascade -> SourceTable.Action.CASCADE;
            case DatabaseMetaData.importedKeySetNull -> SourceTable.Action.SET_NULL;
            default -> SourceTable.Action.NONE;
        };
    }

    private static <T> Collection<List<T>> grouped(List<T> parts, Function<T, String> by) {
        return parts.stream()
                .collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}
