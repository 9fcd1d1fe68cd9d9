package dev.tao.protocol.net;

import dev.tao.schema.TaoException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemTrustOptions;
import org.jspecify.annotations.Nullable;

/** The TLS settings of a connection that this process opens. */
public final class ClientTls {
    private ClientTls() {}

    /** A node's certificate must name the host that was dialled. Null without TLS. */
    public static @Nullable ClientSSLOptions of(ConnectionSettings access) {
        if (!access.usesTls()) {
            return null;
        }
        var options = new ClientSSLOptions().setHostnameVerificationAlgorithm("HTTPS");
        access.tlsCa().ifPresent(file -> {
            String pem = Tokens.text(file);
            if (!pem.contains("-----BEGIN CERTIFICATE-----")) {
                throw TaoException.invalid(
                        TaoException.quote(file.toString()) + " has no certificate; give the authority's, in PEM form");
            }
            options.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(pem)));
        });
        return options;
    }
}
