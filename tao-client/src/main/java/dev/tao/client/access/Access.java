package dev.tao.client.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tao.protocol.net.Authorities;
import dev.tao.protocol.net.Tokens;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The token that a client presents, and whether it speaks TLS. Immutable: start from {@link #NONE}, and each {@code
 * with} method returns a copy. Files are read again for each new connection, so they can be replaced while the client
 * runs. With TLS, a node's certificate must always name the host that was dialled.
 */
public final class Access {
    /** No token and no TLS, for a node on this machine that asks for neither. */
    public static final Access NONE = new Access(() -> "", null, null);

    private interface TlsSource {
        SSLContext load() throws GeneralSecurityException, IOException;
    }

    private final Supplier<String> token;
    private final @Nullable TlsSource tls;
    private final @Nullable Path authorities;

    private Access(Supplier<String> token, @Nullable TlsSource tls, @Nullable Path authorities) {
        this.token = token;
        this.tls = tls;
        this.authorities = authorities;
    }

    /**
     * Presents a token.
     *
     * @param value 1 to 1,024 printable ASCII characters, with no space or comma
     * @return a copy with this token
     */
    public Access withToken(String value) {
        Tokens.checked(value, "a token");
        return new Access(() -> value, tls, authorities);
    }

    /**
     * Presents the first token in a file.
     *
     * @param file one token on each line; blank lines and those that begin with {@code #} are skipped
     * @return a copy with this token
     */
    public Access withTokenFile(Path file) {
        return new Access(
                () -> Tokens.read(file).stream()
                        .findFirst()
                        .orElseThrow(() -> TaoException.invalid(
                                TaoException.quote(file.toString()) + " has no token; put one on a line")),
                tls,
                authorities);
    }

    /**
     * Speaks TLS, and trusts the authorities that the JVM does.
     *
     * @return a copy with these TLS settings
     */
    public Access withTls() {
        return new Access(token, SSLContext::getDefault, null);
    }

    /**
     * Speaks TLS with the application's own trust store and protocols.
     *
     * @param context an initialised context
     * @return a copy with these TLS settings
     */
    public Access withTls(SSLContext context) {
        requireNonNull(context, "context");
        return new Access(token, () -> context, null);
    }

    /**
     * Speaks TLS, and trusts only the certificates in a file.
     *
     * @param file one or more certificates in PEM form
     * @return a copy with these TLS settings
     */
    public Access withTlsCa(Path file) {
        return new Access(token, () -> trusting(file), file);
    }

    /** {@return the token that a new connection would present, or an empty string if there is none} */
    public String token() {
        return token.get();
    }

    /** {@return whether connections speak TLS} */
    public boolean usesTls() {
        return tls != null;
    }

    /** {@return the file given to {@link #withTlsCa}, if any} */
    public Optional<Path> tlsCa() {
        return Optional.ofNullable(authorities);
    }

    /** {@return the context that a new connection would use, or nothing without TLS} */
    public Optional<SSLContext> sslContext() {
        try {
            return tls == null ? Optional.empty() : Optional.of(tls.load());
        } catch (GeneralSecurityException | IOException e) {
            String source = authorities == null ? "the JVM's trust store" : TaoException.quote(authorities.toString());
            throw TaoException.invalid("cannot use " + source + " for TLS: " + e.getMessage());
        }
    }

    private static SSLContext trusting(Path file) throws GeneralSecurityException, IOException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, Authorities.trustManagers(Authorities.read(file).getBytes(UTF_8)), null);
        return context;
    }
}
