package dev.tao.cli.command;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.TaoException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Lengths of time as people write them. */
final class Milliseconds implements ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,8}(?:\\.[0-9]+)?) ?(ms|s|m|h)");
    private static final Map<String, Long> UNITS = Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);

    @Override
    public Long convert(String text) {
        if (text.equals("unlimited") || text.equals("0")) {
            return text.equals("0") ? 0 : FreshnessBound.UNLIMITED_MS;
        }
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException(TaoException.quote(text)
                    + " is not a length of time; give a number and a unit, such as 500ms, 30s or 5m");
        }
        return Math.min(
                FreshnessBound.UNLIMITED_MS,
                new BigDecimal(parts.group(1))
                        .multiply(BigDecimal.valueOf(requireNonNull(UNITS.get(parts.group(2)))))
                        .longValue());
    }
}
