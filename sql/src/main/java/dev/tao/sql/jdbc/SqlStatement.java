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

    /** Appends the statement with its parameters in place. They are only ever digits and hexadecimal, so none needs escaping. */
    void appendWithLiterals(StringBuilder out) {
        String marked = text();
        int from = 0;
        for (Object value : parameters) {
            int mark = marked.indexOf('?', from);
            out.append(marked, from, mark);
            if (value instanceof Blob blob) {
                out.append("x'").append(HexFormat.of().formatHex(blob.array())).append('\'');
            } else {
                out.append(toLong(value));
            }
            from = mark + 1;
        }
        out.append(marked, from, marked.length());
    }

    static long toLong(Object value) {
        return value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue();
    }

    List<Object> parameters() {
        return parameters;
    }
}
