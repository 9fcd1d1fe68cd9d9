package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.async.Futures;
import dev.tao.server.status.ClusterOverview;
import dev.tao.server.status.StatusJson;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tao status}. */
@Command(name = "status", description = "Show the nodes and the databases, and say what is wrong.")
public final class StatusCommand extends ClientSubcommand implements Runnable {
    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public void run() {
        Endpoint endpoint = server.endpoint();
        try (RemoteTransport any = RemoteTransport.connectToAnyRole(endpoint.address(), endpoint.access())) {
            ClusterOverview overview =
                    Futures.await(ClusterOverview.gather(any.cluster().current(), any, any.dialer()));
            if (json) {
                out().println(StatusJson.of(overview).toPrettyString());
            } else {
                StatusText.print(overview, out());
            }
        }
    }
}
