package dev.tao.node.net;

import static java.util.Objects.requireNonNullElse;

import dev.tao.node.access.Keyring;
import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.Address;
import dev.tao.schema.TaoException;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A node's binary port. */
public final class BinaryServer implements AutoCloseable {
    private static final long CLOSE_WAIT_MS = 1000;

    private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
    private final Map<EventExecutor, HitBatch> batchByThread = new ConcurrentHashMap<>();
    private final Keyring keyring;
    private final MemoryBudgets memory;
    private final int port;
    private volatile @Nullable SslContext tls;
    private volatile @Nullable CallDispatcher dispatcher;

    /** Binds the port, so that its number is known. Connections are closed at once until {@link #serve}. */
    public BinaryServer(EventLoops loops, Address address, Keyring keyring, MemoryBudgets memory) {
        this.keyring = keyring;
        this.memory = memory;

        ChannelFuture bound = loops.newServer()
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel accepted) {
                        accept(accepted);
                    }
                })
                .bind(address.host(), address.port())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw TaoException.unavailable("cannot listen on %s (%s); stop what uses it or pick another --port"
                    .formatted(address, requireNonNullElse(bound.cause().getMessage(), "the host is unknown")));
        }
        channels.add(bound.channel());
        this.port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    public int port() {
        return port;
    }

    /** Makes new connections use TLS with this certificate. */
    public void useTls(KeyManagerFactory certificate) {
        try {
            tls = SslContextBuilder.forServer(certificate).build();
        } catch (SSLException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void serve(CallDispatcher node) {
        dispatcher = node;
    }

    /** Closes the port and its connections. */
    @Override
    public void close() {
        channels.close().awaitUninterruptibly(CLOSE_WAIT_MS);
    }

    private void accept(Channel channel) {
        CallDispatcher node = dispatcher;
        if (node == null) {
            var unused = channel.close();
            return;
        }
        channels.add(channel);
        SslContext context = tls;
        if (context != null) {
            channel.pipeline().addLast(context.newHandler(channel.alloc()));
        }
        var loop = NettyLoop.on(channel.eventLoop());
        HitBatch batch = batchByThread.computeIfAbsent(channel.eventLoop(), thread -> new HitBatch(node, loop));
        new ServerConnection(channel, loop, node, batch, memory, keyring);
    }
}
