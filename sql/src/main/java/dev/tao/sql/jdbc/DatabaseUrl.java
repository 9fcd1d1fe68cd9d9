package dev.tao.sql.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.TaoException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JDBC URL. It may hold a password, so print only what {@link #toString} and {@link #explain} return. */
public final class DatabaseUrl {
    static final String SQLITE_PREFIX = "jdbc:sqlite:";
    private static final String EXAMPLE = "jdbc:mysql://HOST:3306/DATABASE?user=USER&password=PASSWORD";
    /** Strict, so that a password with a stray delimiter in it is never taken for a host or a database. */
    private static final Pattern MYSQL = Pattern.compile(
            "jdbc:mysql://(?:[^:/?#@]*(?::(?<password>[^/?#@]*))?@)?"
                    + "(?<hosts>(?:(?:[\\w.-]++|\\[[\\w:.%]++])(?::\\d++)?,?)++)(?:/(?<database>[\\w$%-]*))?(?:\\?(?:[\\w.]+=.*)?)?");

    private static final Pattern PASSWORD_PARAMETER = Pattern.compile("(?i)password\\d?=([^&]+)");

    /** Masking a shorter password wherever its letters occur, as in the user's name, would give it away. */
    private static final int MASKED_LENGTH_MIN = 8;

    private final String text;
    private final String label;
    private final @Nullable Path file;
    private final List<String> secrets;
    private final @Nullable CaBundle ca;

    private DatabaseUrl(String text, String label, @Nullable Path file, List<String> secrets, @Nullable CaBundle ca) {
        this.ca = ca;
        this.text = text;
        this.label = label;
        this.file = file;
        this.secrets = secrets;
    }

    /** {@code caFile} holds, in PEM, the authorities that may sign the servers' certificates in place of Java's own. */
    public static List<DatabaseUrl> parseAll(List<String> urls, @Nullable Path caFile) {
        if (urls.isEmpty()) {
            throw TaoException.invalid("no database was given; give a URL such as " + EXAMPLE);
        }
        CaBundle ca = caFile == null ? null : CaBundle.load(caFile);
        return IntStream.range(0, urls.size())
                .mapToObj(i -> parse(
                        urls.get(i).strip(),
                        urls.size() == 1 ? "the database URL" : "database URL number " + (i + 1),
                        ca))
                .toList();
    }

    private static DatabaseUrl parse(String text, String which, @Nullable CaBundle ca) {
        try {
            return text.startsWith(SQLITE_PREFIX) ? parseSqlite(text, which) : parseMysql(text, which, ca);
        } catch (IllegalArgumentException e) {
            throw malformed(which);
        }
    }

    private static DatabaseUrl parseSqlite(String text, String which) {
        String name = text.substring(SQLITE_PREFIX.length()).replaceFirst("\\?.*", "");
        if (name.isEmpty() || name.contains(":memory:")) {
            throw TaoException.invalid(which + " names no file; write it as jdbc:sqlite:FILE");
        }
        Path file = name.startsWith("file:") ? Path.of(URI.create(name)) : Path.of(name);
        return new DatabaseUrl(text, file.toString(), file.toAbsolutePath(), List.of(), null);
    }

    private static DatabaseUrl parseMysql(String text, String which, @Nullable CaBundle ca) {
        if (text.startsWith("jdbc:mariadb:")) {
            throw TaoException.invalid(which + " must start with jdbc:mysql:, which serves for MariaDB too");
        }
        Matcher parts = MYSQL.matcher(text);
        if (!parts.matches()) {
            throw malformed(which);
        }
        // The driver would read from a replica as if it were the primary, and swap connections under a session.
        if (parts.group("hosts").contains(",")) {
            throw TaoException.invalid(
                    which + " names more than one host; give one address that always leads to the primary");
        }
        String database = parts.group("database");
        if (database == null || database.isEmpty()) {
            throw TaoException.invalid(which + " names no database; write it as " + EXAMPLE);
        }
        List<String> secrets = Stream.concat(
                        Stream.ofNullable(parts.group("password")),
                        PASSWORD_PARAMETER.matcher(text).results().map(match -> match.group(1)))
                .flatMap(secret -> Stream.of(secret, URLDecoder.decode(secret, UTF_8)))
                .filter(secret -> secret.length() >= MASKED_LENGTH_MIN)
                .toList();
        return new DatabaseUrl(text, parts.group("hosts") + "/" + database, null, secrets, ca);
    }

    private static TaoException malformed(String which) {
        return TaoException.invalid(
                which + " is malformed; write it as " + EXAMPLE + ", with special characters percent-encoded");
    }

    Dialect dialect() {
        return file == null ? Dialect.MYSQL : Dialect.SQLITE;
    }

    /** The whole URL, for the driver alone. */
    public String withSecrets() {
        return text;
    }

    Optional<CaBundle> ca() {
        return Optional.ofNullable(ca);
    }

    /** SQLite's file. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** The innermost cause of a failure, on one line and with no password in it. */
    public String explain(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && cause.getCause().getMessage() != null) {
            cause = cause.getCause();
        }
        String message = String.valueOf(cause.getMessage()).replace(text, label);
        for (String secret : secrets) {
            message = message.replace(secret, "***");
        }
        return message.replaceAll("(?i)(password\\d?=)[^&'\\s]+", "$1***")
                .replaceAll("[\\s\\p{Cntrl}]+", " ")
                .strip();
    }

    @Override
    public String toString() {
        return label;
    }
}
