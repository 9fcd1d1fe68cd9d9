package dev.tao.cli.draft;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.schema.FieldType;
import java.util.regex.Pattern;

/** Chooses the field type that holds every value of a column. */
record ColumnTypes(Inventory inventory, ColumnRanges ranges) {
    private static final Pattern WHOLE_DECIMAL = Pattern.compile("decimal\\(([1-9]|1[0-8]),0\\).*");
    private static final Pattern SHORT_DECIMAL = Pattern.compile("decimal\\(([1-9]|1[0-5]),.*");

    FieldType of(SourceTable table, Column column) {
        if (column.isInteger()) {
            return ofInteger(table, column);
        }
        String declaration = column.declaration();
        return switch (column.dataType()) {
            case "date", "datetime", "timestamp" -> FieldType.TIME;
            case "float", "double" -> FieldType.FLOAT;
            case "year" -> FieldType.INT;
            case "bit" ->
                declaration.equals("bit(1)")
                        ? FieldType.BOOL
                        : declaration.equals("bit(64)") ? FieldType.BYTES : FieldType.INT;
            case "decimal" ->
                WHOLE_DECIMAL.matcher(declaration).matches()
                        ? FieldType.INT
                        : isZeroFilled(column)
                                        && SHORT_DECIMAL.matcher(declaration).matches()
                                ? FieldType.FLOAT
                                : FieldType.STRING;
            case "time", "json", "enum", "set", "uuid", "inet4", "inet6" -> FieldType.STRING;
            default ->
                column.collation().isEmpty() || column.collation().equals("binary")
                        ? FieldType.BYTES
                        : FieldType.STRING;
        };
    }

    /** The driver does not give the text of a number that has ZEROFILL. */
    static boolean canBeRead(Column column, FieldType type) {
        return type != FieldType.STRING || !isZeroFilled(column);
    }

    private FieldType ofInteger(SourceTable table, Column column) {
        if (inventory.conventionsOf(table).isFlag(column) && ranges.fitsBool(table, column)) {
            return FieldType.BOOL;
        }
        if (!column.dataType().equals("bigint") || !column.isUnsigned()) {
            return FieldType.INT;
        }
        return Words.snakeCase(column.name()).endsWith("_id") && ranges.fitsId(table, column)
                ? FieldType.ID
                : FieldType.STRING;
    }

    private static boolean isZeroFilled(Column column) {
        return column.declaration().endsWith(" zerofill");
    }
}
