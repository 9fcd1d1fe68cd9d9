package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/** A statement under construction, with its parameters: numbers, booleans and {@link Blob}s. */
final class SqlStatement {
    private final StringBuilder text = new StringBuilder();
    private final List<Object> parameters = new ArrayList<>();

    SqlStatement(String start, Object... values) {
        add(start, values);
    }

    /** Placeholders in parentheses. */
    static String tuple(int size) {
        return "(" + "?,".repeat(size - 1) + "?)";
    }

    SqlStatement add(String more, Object... values) {
        text.append(more);
        Collections.addAll(parameters, values);
        return this;
    }

    SqlStatement add(SqlStatement more) {
        text.append(more.text);
        parameters.addAll(more.parameters);
        return this;
    }

    SqlStatement addTuples(List<Object[]> rows) {
        String tuple = tuple(rows.get(0).length);
        String next = "," + tuple;
        for (int i = 0; i < rows.size(); i++) {
            add(i == 0 ? tuple : next, rows.get(i));
        }
        return this;
    }

    String text() {
        return text.toString();
    }

    /** About how long {@link #withLiterals} would be. */
    long literalLength() {
        long length = text.length();
        for (Object value : parameters) {
            length += value instanceof Blob blob ? 2L * blob.size() : Long.BYTES;
        }
        return length;
    }

    /** The statement with its parameters in place. They are only ever digits and hexadecimal, so none needs escaping. */
    String withLiterals() {
        var filled = new StringBuilder();
        int from = 0;
        for (Object value : parameters) {
            int mark = text.indexOf("?", from);
            filled.append(text, from, mark);
            if (value instanceof Blob blob) {
                filled.append("x'")
                        .append(HexFormat.of().formatHex(blob.array()))
                        .append('\'');
            } else {
                filled.append(toLong(value));
            }
            from = mark + 1;
        }
        return filled.append(text, from, text.length()).toString();
    }

    static long toLong(Object value) {
        return value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue();
    }

    List<Object> parameters() {
        return parameters;
    }
}
