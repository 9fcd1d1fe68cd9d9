package dev.tao.cli.source;

import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A table or a view of the user's database, as its catalog describes it. Names of columns ignore case, as in MySQL.
 *
 * @param columns those that the account may see, in their order
 * @param rowsEstimate the server's own, which may be far off
 */
public record SourceTable(
        Name name,
        boolean isView,
        List<Column> columns,
        List<Index> indexes,
        List<ForeignKey> foreignKeys,
        long rowsEstimate) {
    private static final String PRIMARY = "PRIMARY";

    /** A table's name, with its database's. */
    public record Name(String database, String table) {
        /** Returns the form to compare by. Whether case counts depends on the server, and the binary log may differ from the catalog. */
        public Name folded() {
            return new Name(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
        }

        public String toSql() {
            return quote(database) + "." + quote(table);
        }

        @Override
        public String toString() {
            return TaoException.quote(table);
        }
    }

    /**
     * One column.
     *
     * @param position its place in a row, from 0
     * @param dataType such as {@code int}, in lower case
     * @param declaration such as {@code int(10) unsigned}, in lower case
     * @param collation empty unless it holds text
     */
    public record Column(
            String name,
            int position,
            String dataType,
            String declaration,
            boolean isNullable,
            String collation,
            boolean isGenerated) {
        private static final Map<String, Integer> INTEGER_BITS =
                Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

        public boolean isInteger() {
            return INTEGER_BITS.containsKey(dataType);
        }

        public boolean isUnsigned() {
            return isInteger() && declaration.contains("unsigned");
        }

        /** MariaDB marks a compressed column, and a time in its old format, in a comment after the type. */
        public boolean isReadableInLog() {
            return !declaration.matches(".*(\\) /\\* mariadb-5.3 |compressed)\\*/");
        }

        /** Whether it holds a date, with a time of day or without. */
        public boolean isDate() {
            return isLocalDate() || dataType.equals("timestamp");
        }

        /** Whether it holds a date in no time zone. */
        public boolean isLocalDate() {
            return dataType.equals("date") || dataType.equals("datetime");
        }

        /** Corrects a value of an integer column from the binary log, which has them all as signed. One past 2^63-1 stays negative. */
        public long fromLog(long signed) {
            int bits = INTEGER_BITS.getOrDefault(dataType, Long.SIZE);
            return bits < Long.SIZE && isUnsigned() ? signed & ((1L << bits) - 1) : signed;
        }

        public String toSql() {
            return quote(name);
        }
    }

    /**
     * One index.
     *
     * @param columns an empty name stands for an expression
     */
    public record Index(String name, boolean isUnique, List<String> columns) {}

    /** What InnoDB does by itself to a row whose parent is deleted, or gets another key. */
    public enum Action {
        NONE,
        CASCADE,
        SET_NULL
    }

    /** One foreign key of this table. */
    public record ForeignKey(
            List<String> columns, Name parent, List<String> parentColumns, Action onDelete, Action onUpdate) {
        public boolean hasAction() {
            return onDelete != Action.NONE || onUpdate != Action.NONE;
        }
    }

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public Optional<Column> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(columnName))
                .findFirst();
    }

    /** Returns no columns if it has none. */
    public List<Column> primaryKey() {
        return indexes.stream()
                .filter(index -> index.name().equals(PRIMARY))
                .flatMap(index -> index.columns().stream())
                .flatMap(each -> column(each).stream())
                .toList();
    }

    /** Returns the primary key if that is one integer column, and so can be an object's id. */
    public Optional<Column> integerKey() {
        List<Column> key = primaryKey();
        return key.size() == 1 && key.get(0).isInteger() ? Optional.of(key.get(0)) : Optional.empty();
    }

    /** Whether some index starts with a column. */
    public boolean isIndexed(Column column) {
        return indexes.stream().anyMatch(index -> index.columns().get(0).equalsIgnoreCase(column.name()));
    }
}
