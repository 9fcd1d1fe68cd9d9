package dev.tao.cli.flags;

import dev.tao.schema.TaoException;
import java.time.DateTimeException;
import java.time.ZoneId;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the value of {@code --time-zone}. */
public final class ZoneConverter implements ITypeConverter<ZoneId> {
    @Override
    public ZoneId convert(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new TypeConversionException(
                    TaoException.quote(text) + " is not a time zone such as Europe/Berlin or +05:30");
        }
    }
}
