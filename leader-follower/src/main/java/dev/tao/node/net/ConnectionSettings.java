package dev.tao.node.net;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The token and the TLS settings of the connections that a node opens.
 *
 * @param tlsCa a PEM file of the only authorities to trust, read again for each connection; null trusts the JVM's
 */
public record ConnectionSettings(
        String token, boolean usesTls, @Nullable Path tlsCa) {
    public static final ConnectionSettings NONE = new ConnectionSettings("", false, null);

    /** Leaves out the token. */
    @Override
    public String toString() {
        return usesTls ? "TLS" : "plain text";
    }
}
