package dev.tao.protocol.net;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import java.util.function.Consumer;

/** Dials over TCP, and refuses a node of another cluster. */
public final class SocketDialer implements Dialer {
    private final Connector connector;
    private final long clusterId;

    public SocketDialer(Connector connector, Cluster cluster) {
        this.connector = connector;
        this.clusterId = cluster.id();
    }

    @Override
    public Transport dial(String address, Consumer<Push> onPush, Runnable onClosed) {
        return Connection.open(connector, address, new Connection.Listener() {
            @Override
            public void onWelcome(HandshakeResponse welcome) {
                if (welcome.cluster().id() != clusterId) {
                    throw TaoException.unavailable("belongs to another cluster");
                }
            }

            @Override
            public void onPush(Push push) {
                onPush.accept(push);
            }

            @Override
            public void onClosed(TaoException cause) {
                onClosed.run();
            }
        });
    }
}
