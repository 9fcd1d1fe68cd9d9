package dev.tao.node.net;

import dev.tao.protocol.Address;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.net.Authorities;
import dev.tao.protocol.net.ByteSocket;
import dev.tao.protocol.net.Connection;
import dev.tao.protocol.net.Connector;
import dev.tao.schema.bytes.ByteWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ConnectTimeoutException;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemTrustOptions;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** Opens a node's sockets to other nodes, on one Vert.x event loop. */
final class VertxConnector implements Connector {
    private final VertxLoop loop;
    private final ConnectionSettings settings;
    /** Each socket keeps this reachable, because Vert.x closes the sockets of a client that is garbage collected. */
    private final NetClient client;

    VertxConnector(VertxLoop loop, ConnectionSettings settings) {
        this.loop = loop;
        this.settings = settings;
        this.client = loop.vertx().createNetClient(new NetClientOptions().setConnectTimeout(Connection.SILENCE_MS_MAX));
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public ByteSocket connect(Address address, ByteSocket.Listener listener) {
        var socket = new VertxSocket(listener);
        // Through a future, since a client whose process is stopping throws, as does reading a file that has gone.
        Future.succeededFuture()
                .compose(start -> client.connect(new ConnectOptions()
                        .setHost(address.host())
                        .setPort(address.port())
                        .setSsl(usesTls())
                        .setSslOptions(usesTls() ? tlsOptions() : null)))
                .onSuccess(socket::onConnected)
                // Netty's timeout is a ConnectException, which would pass for a refusal.
                .onFailure(failure -> listener.onConnectFailed(
                        failure instanceof ConnectTimeoutException
                                ? new SocketTimeoutException(failure.getMessage())
                                : failure));
        return socket;
    }

    @Override
    public String token() {
        return settings.token();
    }

    @Override
    public boolean usesTls() {
        return settings.usesTls();
    }

    private ClientSSLOptions tlsOptions() {
        var options = new ClientSSLOptions().setHostnameVerificationAlgorithm("HTTPS");
        return settings.tlsCa() == null
                ? options
                : options.setTrustOptions(
                        new PemTrustOptions().addCertValue(Buffer.buffer(Authorities.read(settings.tlsCa()))));
    }

    private final class VertxSocket implements ByteSocket, Pipe.Listener {
        private final ByteSocket.Listener listener;
        private @Nullable Pipe pipe;
        private boolean closed;

        VertxSocket(ByteSocket.Listener listener) {
            this.listener = listener;
        }

        void onConnected(NetSocket socket) {
            if (closed) {
                socket.close();
            } else {
                pipe = new Pipe(socket, this);
                write();
            }
        }

        @Override
        public void requestWrite() {
            loop.execute(this::write);
        }

        @Override
        public void close() {
            closed = true;
            if (pipe != null) {
                pipe.close();
            }
        }

        @Override
        public void onBytes(ByteBuf bytes) {
            loop.runHere(() -> listener.onBytes(bytes.nioBuffer()));
        }

        @Override
        public void onDrained() {
            write();
        }

        @Override
        public void onClosed(@Nullable Throwable cause) {
            loop.runHere(() -> listener.onClosed(cause));
        }

        private void write() {
            if (pipe != null && !pipe.isFull()) {
                ByteWriter output = listener.takeOutput();
                if (output != null) {
                    pipe.write(output);
                }
            }
        }
    }
}
