package dev.tao.cli.source;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Formats dates and numbers as MySQL prints them, so that a query imports the same text as a dump. The driver receives
 * them in binary and would format them differently.
 */
final class MysqlText {
    /** The decimals that MySQL reports for a FLOAT or DOUBLE that declares none. */
    private static final int FLOATING_SCALE = 31;

    private MysqlText() {}

    /** Null for a zero date. */
    static @Nullable String ofDate(ResultSet rows, int index) throws SQLException {
        String text = rows.getString(index);
        return text == null || text.matches("[-0:. ]+")
                ? null
                : withFraction(text, rows.getMetaData().getColumnDisplaySize(index) - "2024-01-31 09:30:00.".length());
    }

    static @Nullable String ofTime(ResultSet rows, int index) throws SQLException {
        String text = rows.getString(index);
        return text == null
                ? null
                : withFraction(text, rows.getMetaData().getColumnDisplaySize(index) - "-838:59:59.".length());
    }

    /** Unlike MySQL's own text, this keeps every digit of a FLOAT. */
    static String ofNumber(Number number, ResultSet rows, int index) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        if (columns.getColumnTypeName(index).equals("YEAR")) {
            return number.intValue() == 0 ? "0000" : number.toString();
        }
        // The driver pads an integer to its type's greatest width, and hides the column's own.
        if (!columns.isSigned(index) && rows.getString(index).matches("0[0-9].*")) {
            throw new SQLException("it has ZEROFILL; select CAST(it AS CHAR) to keep the zeros, or add + 0");
        }
        var value = new BigDecimal(number.toString());
        return number instanceof Double || number instanceof Float
                ? floating(value.stripTrailingZeros(), columns.getScale(index))
                : value.toPlainString();
    }

    private static String floating(BigDecimal shortest, int scale) {
        if (scale > 0 && scale < FLOATING_SCALE) {
            return shortest.setScale(scale, RoundingMode.HALF_EVEN).toPlainString();
        }
        int exponent = shortest.precision() - shortest.scale() - 1;
        return exponent >= -15 && exponent < 15
                ? shortest.toPlainString()
                : shortest.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
    }

    /** The driver leaves out a fraction that is zero. */
    private static String withFraction(String text, int digits) {
        return digits < 1 || digits > 6 || text.contains(".") ? text : text + "." + "0".repeat(digits);
    }
}
