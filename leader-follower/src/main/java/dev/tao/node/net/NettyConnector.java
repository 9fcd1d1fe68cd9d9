package dev.tao.node.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.protocol.Address;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.net.Authorities;
import dev.tao.protocol.net.ByteSocket;
import dev.tao.protocol.net.Connection;
import dev.tao.protocol.net.Connector;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.util.concurrent.Future;
import java.io.ByteArrayInputStream;
import java.net.SocketTimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens a node's sockets to other nodes, on one loop. */
public final class NettyConnector implements Connector {
    private final NettyLoop loop;
    private final ConnectionSettings settings;
    private final Bootstrap bootstrap;

    public NettyConnector(NettyLoop loop, ConnectionSettings settings) {
        this.loop = loop;
        this.settings = settings;
        this.bootstrap = EventLoops.newClient(loop.thread())
                .resolver(new DnsAddressResolverGroup(EventLoops.newResolver()))
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, Connection.SILENCE_MS_MAX);
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public ByteSocket connect(Address address, ByteSocket.Listener listener) {
        var socket = new NettySocket(listener);
        try {
            socket.connect(address, usesTls() ? newTlsContext() : null);
        } catch (SSLException | TaoException unusableAuthorities) {
            loop.execute(() -> listener.onConnectFailed(unusableAuthorities));
        }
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

    private SslContext newTlsContext() throws SSLException {
        SslContextBuilder context = SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
        if (settings.tlsCa() != null) {
            try {
                context.trustManager(new ByteArrayInputStream(
                        Authorities.read(settings.tlsCa()).getBytes(UTF_8)));
            } catch (IllegalArgumentException damaged) {
                throw new SSLException(damaged);
            }
        }
        return context.build();
    }

    private final class NettySocket implements ByteSocket, SocketHandler.Listener {
        private final ByteSocket.Listener listener;
        private final SocketHandler socket = new SocketHandler(this);
        private @Nullable Channel channel;

        /** Whether the connection, and any TLS handshake, has succeeded. */
        private boolean open;

        NettySocket(ByteSocket.Listener listener) {
            this.listener = listener;
        }

        void connect(Address address, @Nullable SslContext tls) {
            ChannelFuture connecting = bootstrap
                    .clone()
                    .handler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel created) {
                            if (tls != null) {
                                created.pipeline()
                                        .addLast(tls.newHandler(created.alloc(), address.host(), address.port()));
                            }
                            created.pipeline().addLast(socket);
                        }
                    })
                    .connect(address.host(), address.port());
            channel = connecting.channel();
            connecting.addListener(connected -> {
                SslHandler handshake = connecting.channel().pipeline().get(SslHandler.class);
                if (connected.isSuccess() && handshake != null) {
                    handshake.handshakeFuture().addListener(this::onConnectEnded);
                } else {
                    onConnectEnded(connected);
                }
            });
        }

        @Override
        public void requestWrite() {
            loop.execute(this::write);
        }

        @Override
        public void close() {
            if (channel != null) {
                var unused = channel.close();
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
            if (open) {
                loop.runHere(() -> listener.onClosed(cause));
            }
        }

        private void onConnectEnded(Future<?> attempt) {
            Throwable failure = attempt.cause();
            if (failure == null) {
                open = true;
                write();
            } else {
                // Netty's timeout is a ConnectException, which would be taken for a refusal.
                loop.execute(() -> listener.onConnectFailed(
                        failure instanceof ConnectTimeoutException
                                ? new SocketTimeoutException(failure.getMessage())
                                : failure));
            }
        }

        private void write() {
            if (open && !socket.isFull()) {
                ByteWriter output = listener.takeOutput();
                if (output != null) {
                    socket.write(output);
                }
            }
        }
    }
}
