package dev.tao.system.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column of the table that has every type.
 *
 * @param literals the values that the workload writes, besides NULL; none if it is generated
 */
record SampleColumn(String name, String declaration, String fieldType, List<String> literals) {
    static final List<SampleColumn> ALL = List.of(
            of("i8", "TINYINT", "int", "-128", "127", "0"),
            of("u8", "TINYINT UNSIGNED", "int", "255", "128"),
            of("i16", "SMALLINT", "int", "-32768", "32767"),
            of("u16", "SMALLINT UNSIGNED", "int", "65535", "1"),
            of("i24", "MEDIUMINT", "int", "-8388608", "8388607"),
            of("u24", "MEDIUMINT UNSIGNED", "int", "16777215", "2"),
            of("i32", "INT", "int", "-2147483648", "2147483647", "-1", "7"),
            of("u32", "INT UNSIGNED", "int", "4294967295", "3"),
            of("i64", "BIGINT", "int", "-9223372036854775808", "9223372036854775807"),
            of("u64", "BIGINT UNSIGNED", "string", "18446744073709551615", "4"),
            of("exact", "DECIMAL(30,10)", "string", "-12345678901234567890.0123456789", "0", "0.5"),
            of("price", "DECIMAL(8,2)", "float", "999999.99", "-0.01"),
            of("narrow", "FLOAT", "float", "0.1", "16777216", "-1.2345678e-20"),
            of("wide", "DOUBLE", "float", "0.1", "1.7976931348623157e308", "-2.5e-300"),
            of("bit1", "BIT(1)", "bool", "0", "1"),
            of("bit13", "BIT(13)", "int", "8191", "49"),
            of("bit64", "BIT(64)", "string", "0xFFFFFFFFFFFFFFFF", "5"),
            of("flag", "BOOL", "bool", "TRUE", "FALSE"),
            of("fixed_text", "CHAR(100)", "string", "'é😀 '", "''", "'NULL'"),
            of("short_text", "VARCHAR(300)", "string", "REPEAT('語', 300)", "' a\\0\\n\\\\ '", "''", "'\ufffd'"),
            of("long_text", "MEDIUMTEXT", "string", "REPEAT('😀', 20000)", "'x'"),
            of("fixed_latin", "CHAR(4) CHARACTER SET latin1", "string", "X'81E9'", "X'80'"),
            of("short_latin", "VARCHAR(9) CHARACTER SET latin1", "string", "X'41819DFF'", "''"),
            of("long_latin", "TEXT CHARACTER SET latin1", "string", "X'818D8F909D'", "'plain'"),
            of("fixed_bytes", "BINARY(4)", "bytes", "X'00FF'", "X'80818283'"),
            of("short_bytes", "VARBINARY(9)", "bytes", "X'FF00'", "''"),
            of("long_bytes", "LONGBLOB", "bytes", "REPEAT(X'C328', 500)", "X'00'"),
            of("choice", "ENUM('a', 'é', '3')", "string", "'a'", "'é'", "'3'"),
            of("choices", "SET('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i')", "string", "'a,i'", "''"),
            of("document", "JSON", "string", "'{\"a\": [1, 2.5, null, \"é\"]}'", "'null'", "'[]'"),
            of("on_day", "DATE", "time", "'1000-01-01'", "'9999-12-31'", "'2024-02-29'", "'0000-00-00'"),
            of(
                    "moment",
                    "DATETIME(6)",
                    "time",
                    "'2024-01-31 09:30:00.123456'",
                    "'1969-12-31 23:59:59.999'",
                    "'0000-00-00'"),
            of("moment_text", "DATETIME(6)", "string", "'2024-01-31 09:30:00.000001'", "'2024-01-31'", "'0000-00-00'"),
            of(
                    "instant",
                    "TIMESTAMP(3) NULL",
                    "time",
                    "'1970-01-01 00:00:01'",
                    "'2038-01-19 03:14:07.999'",
                    "'0000-00-00'"),
            of("span", "TIME(3)", "string", "'-838:59:59'", "'-00:00:00.5'", "'100:00:01.25'", "'00:00:00'"),
            of("in_year", "YEAR", "int", "1901", "2155", "0"),
            of("place", "GEOMETRY", "bytes", "POINT(1.5, -2)", "ST_GeomFromText('LINESTRING(0 0, 1 1)')"),
            of("computed", "BIGINT AS (i32 + 1) VIRTUAL", "int"),
            of("kept", "BIGINT AS (i16 * 2) STORED", "int"));

    static final List<SampleColumn> WRITTEN =
            ALL.stream().filter(column -> !column.literals.isEmpty()).toList();

    /** The key comes last, so that the mirror finds it only by getting past every type in a row's image. */
    static String table() {
        return ALL.stream()
                .map(column -> column.name + " " + column.declaration)
                .collect(Collectors.joining(", ", "CREATE TABLE samples (", ", id TINYINT UNSIGNED PRIMARY KEY)"));
    }

    static String fields() {
        return ALL.stream()
                .map(column -> column.name + ": " + column.fieldType)
                .collect(Collectors.joining(", ", "{", "}"));
    }

    static String namesOf(List<SampleColumn> columns) {
        return columns.stream().map(SampleColumn::name).collect(Collectors.joining(", "));
    }

    /** Returns an SQL condition that the column holds what a field does. */
    String equalsSql(@Nullable Object field) {
        boolean isDate = declaration.matches("DATE.*|TIMESTAMP.*");
        if (field == null) {
            return name + " IS NULL" + (isDate ? " OR " + name + " + 0 = 0" : "");
        }
        if (field instanceof Instant time) {
            return "FLOOR(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %s) / 1000.0) = %d"
                    .formatted(name, time.toEpochMilli());
        }
        if (field instanceof byte[] bytes) {
            return "HEX(%s) = '%s'"
                    .formatted(name, HexFormat.of().withUpperCase().formatHex(bytes));
        }
        if (field instanceof String text) {
            return "HEX(CONVERT(%s USING utf8mb4)) = '%s'"
                    .formatted(
                            declaration.startsWith("BIT") ? "CAST(" + name + " AS UNSIGNED)" : name,
                            HexFormat.of().withUpperCase().formatHex(text.getBytes(UTF_8)));
        }
        // A FLOAT is compared as the double that it widens to.
        return name + " = " + (declaration.equals("FLOAT") ? (Object) (double) ((Double) field).floatValue() : field);
    }

    private static SampleColumn of(String name, String declaration, String fieldType, String... literals) {
        return new SampleColumn(name, declaration, fieldType, List.of(literals));
    }
}
