package dev.tao.cli.command;

import dev.tao.schema.TaoException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes as people write them, in powers of 1024. */
final class ByteSize implements ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(?i)([0-9]{1,6}(?:\\.[0-9]+)?) ?([kmgt])(?:i?b)?");

    @Override
    public Long convert(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException(
                    TaoException.quote(text) + " is not a size; give a number and a unit, such as 512m or 4g");
        }
        int power = 1 + "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT));
        return new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(1L << (10 * power)))
                .longValue();
    }

    static String format(long bytes) {
        return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
    }
}
