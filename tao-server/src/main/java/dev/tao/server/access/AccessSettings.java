package dev.tao.server.access;

import static java.util.Objects.requireNonNull;

import dev.tao.node.access.Keyring;
import dev.tao.node.net.ConnectionSettings;
import dev.tao.protocol.net.Tokens;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a node's tokens and certificate come from.
 *
 * @param given the tokens that are in no file
 * @param tlsCa whom it trusts when it dials other nodes; null for the JVM's authorities
 */
public record AccessSettings(
        Keyring.Valid given,
        @Nullable Path readTokenFile,
        @Nullable Path tokenFile,
        @Nullable Path adminTokenFile,
        @Nullable Path tlsCert,
        @Nullable Path tlsKey,
        @Nullable Path tlsCa) {
    public static final AccessSettings NONE =
            new AccessSettings(new Keyring.Valid(List.of(), List.of(), List.of()), null, null, null, null, null, null);

    public Keyring.Valid readTokens() {
        return new Keyring.Valid(
                with(given.read(), readTokenFile),
                with(given.application(), tokenFile),
                with(given.admin(), adminTokenFile));
    }

    public boolean asksForTokens() {
        return !given.isEmpty() || readTokenFile != null || tokenFile != null || adminTokenFile != null;
    }

    public boolean usesTls() {
        return tlsCert != null;
    }

    Certificate readCertificate() {
        return new Certificate(Tokens.text(requireNonNull(tlsCert)), Tokens.text(requireNonNull(tlsKey)));
    }

    /** Returns the settings for dialling other nodes. */
    public ConnectionSettings toPeers(String secret) {
        return new ConnectionSettings(secret, usesTls(), tlsCa);
    }

    private static List<String> with(List<String> tokens, @Nullable Path file) {
        return file == null
                ? tokens
                : Stream.concat(tokens.stream(), Tokens.read(file).stream()).toList();
    }
}
