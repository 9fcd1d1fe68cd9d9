package dev.tao.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.FieldType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a column's values become the text that an import reads, with no digit lost and no time shifted. */
enum SqlType {
    DATE,
    /** A wall-clock time, in no zone. */
    DATETIME,
    /** An instant, which the session gets in UTC. */
    TIMESTAMP,
    /** A length of time, which may pass 24 hours. */
    TIME,
    BIT,
    /** Numbers, text and bytes, told apart by each value. */
    OTHER,
    /** The same for SQLite, whose columns have no types. */
    SQLITE;

    private static final double EXACT_IN_DOUBLE = 0x1p53;
    private static final double EXACT_IN_FLOAT = 0x1p24;

    private static final char REPLACEMENT = '\ufffd';

    static SqlType ofMysql(String name) {
        return Stream.of(values())
                .filter(type -> type.name().equals(name))
                .findFirst()
                .orElse(OTHER);
    }

    @Nullable
    String text(ResultSet rows, int index, FieldType wanted) throws SQLException, CharacterCodingException {
        boolean asText = wanted == FieldType.STRING || wanted == FieldType.BYTES;
        Object value = switch (this) {
            case DATE -> asText ? MysqlText.ofDate(rows, index) : rows.getObject(index, LocalDate.class);
            case DATETIME, TIMESTAMP ->
                asText ? MysqlText.ofDate(rows, index) : rows.getObject(index, LocalDateTime.class);
            case TIME -> MysqlText.ofTime(rows, index);
            case BIT -> bits(rows, index);
            case OTHER, SQLITE -> rows.getObject(index);
        };
        if (value == null) {
            return null;
        }
        if (value instanceof String text && text.indexOf(REPLACEMENT) >= 0) {
            // The drivers substitute U+FFFD for bytes that are not UTF-8, so decode the bytes strictly.
            value = rows.getBytes(index);
        }
        if (asText && this == OTHER && value instanceof Number number) {
            value = MysqlText.ofNumber(number, rows, index);
        }
        if (value instanceof byte[] bytes) {
            if (wanted == FieldType.BYTES) {
                return Base64.getEncoder().encodeToString(bytes);
            }
            return this == BIT
                    ? new BigInteger(1, bytes).toString()
                    : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        }
        String text = plain(value, wanted == FieldType.INT || wanted == FieldType.ID || wanted == FieldType.TIME);
        return wanted == FieldType.BYTES ? Base64.getEncoder().encodeToString(text.getBytes(UTF_8)) : text;
    }

    /** A stored BIT comes as its bytes, but a computed one may come as decimal digits, under the same type. */
    private static byte @Nullable [] bits(ResultSet rows, int index) throws SQLException {
        byte[] bytes = rows.getBytes(index);
        if (bytes != null && IntStream.range(0, bytes.length).allMatch(i -> bytes[i] >= '0' && bytes[i] <= '9')) {
            ResultSetMetaData columns = rows.getMetaData();
            if (columns.getTableName(index).isEmpty()
                    || new BigInteger(1, bytes).bitLength() > columns.getPrecision(index)) {
                throw new SQLException("a computed BIT is ambiguous; add + 0 to it in the query");
            }
        }
        return bytes;
    }

    private String plain(Object value, boolean whole) {
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + (this == TIMESTAMP ? "Z" : "");
        }
        if (value instanceof BigDecimal number) {
            return (whole ? number.stripTrailingZeros() : number).toPlainString();
        }
        // A float too large to be exact keeps its exponent, for which the import refuses it as rounded.
        if (whole
                && ((value instanceof Double wide && Math.abs(wide) < EXACT_IN_DOUBLE)
                        || (value instanceof Float narrow && Math.abs(narrow) < EXACT_IN_FLOAT))) {
            return new BigDecimal(value.toString()).toPlainString();
        }
        return value.toString();
    }
}
