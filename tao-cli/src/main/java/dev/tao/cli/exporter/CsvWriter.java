package dev.tao.cli.exporter;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.Fields;
import dev.tao.schema.Type;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;

/**
 * Writes a header and a row for each object or edge. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe.
 */
final class CsvWriter implements RowWriter {
    private static final CSVFormat FORMAT =
            CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.NON_NUMERIC).get();

    /** The signs that start a formula, full-width ones too. Spreadsheets skip blanks and controls before them. */
    private static final Pattern FORMULA =
            Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{C}]*+[-=+@\uff0d\uff1d\uff0b\uff20]");

    private final Type type;
    private final boolean withVersion;
    private final CSVPrinter csv;

    CsvWriter(Type type, boolean withVersion, Writer out) throws IOException {
        this.type = type;
        this.withVersion = withVersion;
        this.csv = new CSVPrinter(out, FORMAT);
        List<String> own = new ArrayList<>(type instanceof AssocType ? List.of("id1", "id2", "time") : List.of("id"));
        if (withVersion) {
            own.add("version");
        }
        csv.printRecord(Stream.concat(
                own.stream(),
                type.fields().stream().map(field -> (own.contains(field.name()) ? "fields." : "") + field.name())));
    }

    @Override
    public void write(Key key, Row row) throws IOException {
        csv.print(key.id());
        if (key instanceof EdgeKey edge) {
            csv.print(edge.id2());
            csv.print(row.time());
        }
        if (withVersion) {
            csv.print(row.version());
        }
        Fields fields = StoredRows.fieldsOf(type, row);
        for (Field field : type.fields()) {
            Object value = fields.getIfDeclared(field.name());
            if (value instanceof byte[] bytes) {
                value = Base64.getEncoder().encodeToString(bytes);
            } else if (value instanceof Instant time) {
                // A year that does not have four digits gets a sign, which starts a formula.
                value = Character.isDigit(time.toString().charAt(0)) ? time.toString() : (Object) time.toEpochMilli();
            }
            csv.print(value instanceof String text && FORMULA.matcher(text).lookingAt() ? "'" + text : value);
        }
        csv.println();
    }

    @Override
    public void flush() throws IOException {
        csv.flush();
    }
}
