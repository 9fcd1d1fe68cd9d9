package dev.tao.protocol.net;

import dev.tao.schema.TaoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Checks tokens and reads files of them. No error message includes a token. */
public final class Tokens {
    private static final int LENGTH_MAX = 1024;
    private static final Pattern FORM = Pattern.compile("[\\p{Graph}&&[^,]]{1," + LENGTH_MAX + "}");

    private Tokens() {}

    public static String checked(String token, String where) {
        if (!FORM.matcher(token).matches()) {
            throw TaoException.invalid(
                    where + " must be 1 to " + LENGTH_MAX + " ASCII letters, digits and signs, with no space or comma");
        }
        return token;
    }

    /** Returns the token on each line, skipping blank lines and those that begin with {@code #}. */
    public static List<String> read(Path file) {
        return text(file)
                .lines()
                .map(line -> line.replace("\ufeff", "").strip())
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> checked(line, "each token in " + TaoException.quote(file.toString())))
                .toList();
    }

    /** Reads a file of tokens, keys or certificates. */
    public static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw TaoException.invalid("cannot read " + TaoException.quote(file.toString())
                    + "; check that it exists, may be read, and is UTF-8 text");
        }
    }
}
