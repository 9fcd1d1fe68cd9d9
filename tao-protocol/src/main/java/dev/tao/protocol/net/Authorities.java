package dev.tao.protocol.net;

import dev.tao.schema.TaoException;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the PEM file of the certificate authorities that a connection trusts. */
public final class Authorities {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");

    private Authorities() {}

    /** Returns the file's certificates in PEM form, without any key that it also holds. */
    public static String read(Path file) {
        String pem = CERTIFICATE
                .matcher(Tokens.text(file))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.joining("\n"));
        if (pem.isEmpty()) {
            throw TaoException.invalid(
                    TaoException.quote(file.toString()) + " has no certificate; give the authority's, in PEM form");
        }
        return pem;
    }
}
