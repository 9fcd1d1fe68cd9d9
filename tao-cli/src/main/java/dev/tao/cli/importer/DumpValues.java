package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.cli.importer.ReadOptions.Blobs;
import dev.tao.cli.importer.Splitter.Split;
import dev.tao.schema.FieldType;
import dev.tao.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the cells of a MySQL dump to the text that a query on the same columns would return. */
final class DumpValues {
    static final Pattern ZERO_DATE = Pattern.compile("0000-00-00( 00:00:00(\\.0+)?)?");
    private static final Pattern BASE_64 = Pattern.compile("[A-Za-z0-9+/\n]*+={0,2}");

    /** No number is written with these bytes, so they are those of a BIT. */
    private static final Pattern BITS = Pattern.compile("(?s)(?=.*[^ -~\r]).{1,8}");

    private static final Pattern WHOLE_DECIMAL = Pattern.compile("(-?[0-9]+)\\.0+");

    /** A DOUBLE has an exponent from 1e15 on, but is exact up to 2^53. */
    private static final Pattern LARGE_DOUBLE = Pattern.compile("-?[1-9](\\.[0-9]{1,15})?e15");

    private final Type type;
    private final @Nullable Charset undecoded;
    private final boolean base64;
    private final Set<Column> bitColumns = new HashSet<>();

    DumpValues(Type type, List<Column> columns, List<Split> sample, LineBuffer lines, @Nullable Blobs blobs) {
        this.type = type;
        this.undecoded = lines.undecoded();
        this.base64 = blobs == Blobs.BASE64;
        for (int i = 0; i < columns.size(); i++) {
            int index = i;
            Column column = columns.get(i);
            List<String> values = sample.stream()
                    .map(split -> split.cell(index))
                    .filter(cell -> !cell.isEmpty())
                    .toList();
            if (values.stream().anyMatch(BITS.asMatchPredicate())
                    && values.stream().map(String::length).distinct().count() == 1) {
                bitColumns.add(column);
            }
            // If the sample has no value for the column, later rows may, unless the sample is the whole file.
            if (column.valueType(type) == FieldType.BYTES
                    && blobs == null
                    && (!values.isEmpty() || sample.size() >= SampleLimit.ROWS)
                    && values.stream().allMatch(BASE_64.asMatchPredicate())) {
                throw new Ambiguity(
                        "the cells of " + column.name() + " could be the bytes themselves or their base64",
                        List.of(
                                new Choice("the column was selected as it is", "--blobs=raw"),
                                new Choice("it holds base64", "--blobs=base64")));
            }
        }
    }

    /** Returns null if the cell has no value. */
    @Nullable
    String text(Column column, String cell) {
        FieldType wanted = column.valueType(type);
        if (ZERO_DATE.matcher(cell).matches()) {
            return null;
        }
        if (wanted == FieldType.BYTES) {
            return base64 ? cell.replace("\n", "") : Base64.getEncoder().encodeToString(bytes(cell));
        }
        if (wanted == FieldType.STRING) {
            return decode(cell);
        }
        if (!cell.isEmpty() && bitColumns.contains(column)) {
            return new BigInteger(1, bytes(cell)).toString();
        }
        if (LARGE_DOUBLE.matcher(cell).matches() && Math.abs(Double.parseDouble(cell)) < 0x1p53) {
            return new BigDecimal(cell).toPlainString();
        }
        var whole = WHOLE_DECIMAL.matcher(cell);
        return whole.matches() ? whole.group(1) : decode(cell);
    }

    String decode(String cell) {
        return undecoded == null ? cell : TextInput.decode(bytes(cell), undecoded);
    }

    private byte[] bytes(String cell) {
        return cell.getBytes(undecoded == null ? UTF_8 : ISO_8859_1);
    }
}
