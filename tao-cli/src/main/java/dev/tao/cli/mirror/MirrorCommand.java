package dev.tao.cli.mirror;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.cli.flags.Shutdown;
import dev.tao.cli.flags.SourceOptions;
import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSession;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.loadtest.run.Terminal;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao mirror}. */
@Command(
        name = "mirror",
        description = "Copy the tables that the schema names, and follow their binary log until stopped.")
@SuppressWarnings("NullAway.Init")
public final class MirrorCommand extends ClientSubcommand implements Callable<Integer> {
    @Option(
            names = "--verify",
            description = "Compare every mirrored type with its table, and exit with 1 if any row differs.")
    private boolean verifies;

    @Mixin
    private SourceOptions source;

    @Mixin
    private MirrorOptions options;

    @Override
    public Integer call() throws InterruptedException {
        MirrorSettings settings = options.settings(source.url());
        Endpoint endpoint = server.endpoint();
        try (RemoteTransport transport = RemoteTransport.connect(List.of(endpoint.address()), endpoint.access())) {
            var destination = new Destination(transport.cluster(), transport);
            return verifies ? verify(destination, settings) : follow(destination, settings);
        }
    }

    private int verify(Destination destination, MirrorSettings settings) {
        Preflight.requireTables(destination.latestSchema());
        try (SourceSession session = SourceSession.open(settings.source())) {
            return new MirrorVerifier(destination, new SourceServer(session), settings, out()).run() ? 0 : 1;
        }
    }

    private int follow(Destination destination, MirrorSettings settings) throws InterruptedException {
        try {
            Preflight.check(settings, destination.latestSchema());
        } catch (TaoException e) {
            // A source that has been mirrored before is more likely down than misspelled, so the mirror waits for it.
            if (e.code() != ErrorCode.UNAVAILABLE
                    || Checkpoint.in(destination.latestMark().progress()).isEmpty()) {
                throw e;
            }
        }
        try (Mirror mirror = Mirror.start(destination, settings, Terminal.isOnStderr() ? err() : null)) {
            Shutdown.onExit(mirror::close);
            Throwable cause = Futures.await(mirror.crash());
            if (cause instanceof TaoException refusal) {
                throw refusal;
            }
            throw new IllegalStateException("the mirror has met a bug in tao and cannot go on", cause);
        }
    }
}
