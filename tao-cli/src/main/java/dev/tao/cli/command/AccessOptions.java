package dev.tao.cli.command;

import dev.tao.cli.flags.TokenOptions;
import dev.tao.client.access.Access;
import dev.tao.node.access.Keyring;
import dev.tao.protocol.Address;
import dev.tao.schema.TaoException;
import dev.tao.server.access.AccessSettings;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say where a node listens and whom it lets in. */
@SuppressWarnings("NullAway.Init")
final class AccessOptions {
    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description =
                    "The address to listen on. Any but loopback needs a token, and TLS or --plaintext (default: ${DEFAULT-VALUE}).")
    private String bind = "127.0.0.1";

    @Option(
            names = "--advertise",
            paramLabel = "HOST[:PORT]",
            description =
                    "Where clients and other nodes reach the binary port (default: --bind, or this machine's address).")
    private @Nullable String advertise;

    @Mixin
    private TokenOptions tokens;

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "Speak TLS on both ports, with this PEM certificate chain. Changes need no restart.")
    private @Nullable Path tlsCert;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "The certificate's private key, in PEM form.")
    private @Nullable Path tlsKey;

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "Who signed the other nodes' certificates (default: the authorities that Java trusts).")
    private @Nullable Path tlsCa;

    @Option(
            names = "--plaintext",
            description = "Listen beyond loopback without TLS, where the network itself is private.")
    private boolean plaintext;

    /** Throws {@code invalid_request} for any wrong combination of flags. */
    AccessSettings settings() {
        if ((tlsCert == null) != (tlsKey == null) || (tlsCa != null && tlsCert == null)) {
            throw TaoException.invalid("TLS needs both --tls-cert and --tls-key");
        }
        if (plaintext && tlsCert != null) {
            throw TaoException.invalid("give either --plaintext or --tls-cert, not both");
        }
        var settings = new AccessSettings(
                new Keyring.Valid(tokens.read(), tokens.application(), tokens.admin()),
                tokens.readFile(),
                tokens.applicationFile(),
                tokens.adminFile(),
                tlsCert,
                tlsKey,
                tlsCa);
        if (settings.asksForTokens() && settings.readTokens().isEmpty()) {
            throw TaoException.invalid("the token file has no token; put one on each line");
        }
        boolean exposed = !address().isLoopbackAddress();
        if (exposed && !settings.asksForTokens()) {
            throw TaoException.invalid("--bind " + TaoException.quote(bind)
                    + " is not a loopback address, so it needs --token or --token-file");
        }
        if (exposed && !plaintext && tlsCert == null) {
            throw TaoException.invalid("--bind " + TaoException.quote(bind)
                    + " is not a loopback address, so it needs --tls-cert and --tls-key, or --plaintext");
        }
        if (tlsCa != null) {
            var unused = Access.NONE.withTlsCa(tlsCa).sslContext();
        }
        return settings;
    }

    String host() {
        return address().getHostAddress();
    }

    Address advertised() {
        if (advertise == null && address().isAnyLocalAddress()) {
            return new Address(machineAddress(), 0);
        }
        if (advertise == null) {
            // With TLS a host name is not resolved, since it must match the certificate.
            return new Address(tlsCert == null || NetUtil.isValidIpV6Address(bind) ? host() : bind, 0);
        }
        try {
            return Address.parse(advertise, 0);
        } catch (TaoException e) {
            throw TaoException.invalid("--advertise " + e.getMessage());
        }
    }

    private InetAddress address() {
        try {
            return InetAddress.getByName(bind);
        } catch (UnknownHostException e) {
            throw TaoException.invalid("--bind " + TaoException.quote(bind) + " is not an address");
        }
    }

    /** Refuses to choose among several addresses, since a wrong one would leave the node running but unreachable. */
    private static String machineAddress() {
        List<String> own;
        try {
            own = NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> address instanceof Inet4Address
                            && !address.isLoopbackAddress()
                            && !address.isLinkLocalAddress())
                    .map(InetAddress::getHostAddress)
                    .toList();
        } catch (SocketException e) {
            throw TaoException.invalid("this machine's addresses cannot be listed; give --advertise");
        }
        if (own.size() > 1) {
            throw TaoException.invalid("this machine has several addresses (" + String.join(", ", own)
                    + "); say with --advertise where others reach it");
        }
        return own.isEmpty() ? "127.0.0.1" : own.get(0);
    }
}
