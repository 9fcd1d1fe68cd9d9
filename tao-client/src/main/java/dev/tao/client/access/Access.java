package dev.tao.client.access;

import dev.tao.protocol.net.ConnectionSettings;
import dev.tao.protocol.net.Tokens;
import dev.tao.schema.TaoException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The token that a client shows, and whether it speaks TLS. Immutable. Files are read again for each new connection, so
 * they can be replaced while the client runs.
 */
public final class Access implements ConnectionSettings {
    /** No token and no TLS, for a node on this machine that asks for neither. */
    public static final Access NONE = new Access(() -> "", false, null);

    private final Supplier<String> token;
    private final boolean tls;
    private final @Nullable Path authorities;

    private Access(Supplier<String> token, boolean tls, @Nullable Path authorities) {
        this.token = token;
        this.tls = tls;
        this.authorities = authorities;
    }

    public Access withToken(String value) {
        Tokens.checked(value, "a token");
        return new Access(() -> value, tls, authorities);
    }

    /** Shows the first token in a file. */
    public Access withTokenFile(Path file) {
        return new Access(
                () -> Tokens.read(file).stream()
                        .findFirst()
                        .orElseThrow(() -> TaoException.invalid(
                                TaoException.quote(file.toString()) + " has no token; put one on a line")),
                tls,
                authorities);
    }

    /** Speaks TLS, and trusts the authorities that the JVM does. */
    public Access withTls() {
        return new Access(token, true, null);
    }

    /** Speaks TLS, and trusts only the certificates in a PEM file. */
    public Access withTlsCa(Path file) {
        return new Access(token, true, file);
    }

    /** Empty if there is none. */
    @Override
    public String token() {
        return token.get();
    }

    @Override
    public boolean usesTls() {
        return tls;
    }

    @Override
    public Optional<Path> tlsCa() {
        return Optional.ofNullable(authorities);
    }
}
