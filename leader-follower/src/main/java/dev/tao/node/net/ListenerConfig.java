package dev.tao.node.net;

import dev.tao.node.access.Keyring;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.ServerSSLOptions;
import org.jspecify.annotations.Nullable;

/**
 * What all the ports of a process have in common.
 *
 * @param tls null for plain text
 */
public record ListenerConfig(
        Vertx vertx,
        int eventLoops,
        String host,
        Keyring keyring,
        @Nullable ServerSSLOptions tls) {
    /** Sets a server up for this door's TLS, if it has any. */
    public <T extends NetServerOptions> T secure(T options) {
        if (tls != null) {
            options.setSsl(true).setKeyCertOptions(tls.getKeyCertOptions());
        }
        return options;
    }
}
