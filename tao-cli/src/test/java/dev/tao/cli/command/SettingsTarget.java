package dev.tao.cli.command;

import dev.tao.protocol.Address;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.TextTarget;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.TypeConversionException;

/** A flag's value, as a size, a length of time, an address and a database's URL. Nothing connects to the last two. */
public final class SettingsTarget implements TextTarget {
    private static final Pattern QUANTITY = Pattern.compile("([0-9.]+) ?(.*)");
    private static final Map<String, Long> MILLISECONDS =
            Map.of("", 0L, "ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);
    private static final String PASSWORD = "password=Hunter2Hunter2";

    @Override
    public List<String> texts() {
        return List.of(
                "1.5 GiB",
                "512m",
                "2.125s",
                "500ms",
                "unlimited",
                "[::1]:7071",
                "localhost",
                "jdbc:mysql://ada:p%40ssword1@localhost:3306/app?useSSL=true&" + PASSWORD,
                "jdbc:sqlite:file:/data/a%20b.db?mode=ro",
                "jdbc:sqlite:a.db");
    }

    @Override
    public boolean check(String text) {
        Optional<Long> bytes = Parsing.attempt(text, TypeConversionException.class, () -> new ByteSize().convert(text));
        Optional<Long> millis =
                Parsing.attempt(text, TypeConversionException.class, () -> new Milliseconds().convert(text));
        Matcher parts = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
        if (parts.matches()) {
            bytes.ifPresent(size -> Parsing.same(
                    times(parts, 1024L << (10 * "kmgt".indexOf(parts.group(2).charAt(0)))), size));
            millis.ifPresent(time -> Parsing.same(
                    Math.min(FreshnessBound.UNLIMITED_MS, times(parts, MILLISECONDS.get(parts.group(2)))), time));
        }
        Optional<Address> address = Parsing.attempt(text, TaoException.class, () -> Address.parse(text));
        address.ifPresent(found -> Parsing.same(found, Address.parse(found.toString())));
        Optional<DatabaseUrl> url = Parsing.attempt(
                text,
                TaoException.class,
                () -> DatabaseUrl.parseAll(List.of(text), null).get(0));
        url.filter(found -> found.file().isEmpty()).ifPresent(found -> {
            String shown = found + " " + found.explain(new IllegalStateException("cannot use " + found.withSecrets()));
            Parsing.require(!shown.contains(PASSWORD), "it shows the password in %s", shown);
        });
        return Stream.of(bytes, millis, address, url).anyMatch(Optional::isPresent);
    }

    private static long times(Matcher quantity, long unit) {
        return new BigDecimal(quantity.group(1))
                .multiply(BigDecimal.valueOf(unit))
                .toBigInteger()
                .longValueExact();
    }
}
