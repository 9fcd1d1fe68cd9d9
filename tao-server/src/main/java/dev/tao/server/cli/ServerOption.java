package dev.tao.server.cli;

import dev.tao.client.Admin;
import dev.tao.client.Tao;
import picocli.CommandLine.Option;

/** The flag of every command that talks to a running cluster. */
public final class ServerOption {
    @Option(
            names = "--server",
            paramLabel = "HOST:PORT",
            description = "Any follower's binary port (default: ${DEFAULT-VALUE}).")
    private String address = "127.0.0.1:7071";

    Admin admin() {
        return Admin.connect(address);
    }

    Tao client() {
        return Tao.connect(address);
    }

    public String address() {
        return address;
    }
}
