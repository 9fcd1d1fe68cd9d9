package dev.tao.protocol.net;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import io.vertx.core.net.NetClient;
import java.util.function.Consumer;

/** Dials over TCP, and refuses a node of another cluster. */
public final class SocketDialer implements Dialer {
    private final VertxLoop loop;
    private final NetClient client;
    private final long clusterId;
    private final ConnectionSettings access;

    public SocketDialer(VertxLoop loop, Cluster cluster, ConnectionSettings access) {
        this.access = access;
        this.loop = loop;
        this.client = Connection.newClient(loop);
        this.clusterId = cluster.id();
    }

    @Override
    public Transport dial(String address, Consumer<LogEntry> onEntry, Runnable onClosed) {
        return Connection.open(client, loop, address, access, new Connection.Listener() {
            @Override
            public void onWelcome(HandshakeResponse welcome) {
                if (welcome.cluster().id() != clusterId) {
                    throw TaoException.unavailable("belongs to another cluster");
                }
            }

            @Override
            public void onEntry(LogEntry entry) {
                onEntry.accept(entry);
            }

            @Override
            public void onClosed(TaoException cause) {
                onClosed.run();
            }
        });
    }
}
