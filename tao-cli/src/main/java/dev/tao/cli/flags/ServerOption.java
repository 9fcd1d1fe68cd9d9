package dev.tao.cli.flags;

import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.admin.Admin;
import dev.tao.client.internal.admin.Endpoint;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of every command that talks to a running cluster. */
@SuppressWarnings("NullAway.Init")
public final class ServerOption {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--server",
            paramLabel = "HOST:PORT",
            showDefaultValue = Visibility.NEVER,
            description = "Any follower's binary port (default: ${DEFAULT-VALUE}).")
    private String address = "127.0.0.1:7071";

    @Mixin
    private TokenOptions tokens;

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "Speak TLS, and trust the certificates in this PEM file.")
    private @Nullable Path tlsCa;

    @Option(names = "--tls", description = "Speak TLS, and trust the authorities that Java does.")
    private boolean tls;

    public Endpoint endpoint() {
        Access access = tokens.toAccess(command.commandLine().getParseResult());
        if (tlsCa != null) {
            return new Endpoint(address, access.withTlsCa(tlsCa));
        }
        return new Endpoint(address, tls ? access.withTls() : access);
    }

    public Admin admin() {
        return endpoint().admin();
    }

    public Tao client() {
        return endpoint().client(Tao.DEFAULT_DEADLINE);
    }
}
