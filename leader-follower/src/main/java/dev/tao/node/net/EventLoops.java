package dev.tao.node.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.resolver.DefaultHostsFileEntriesResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A group of Netty's threads, on epoll where it is available. They do not keep the JVM alive. */
public final class EventLoops implements AutoCloseable {
    private static final boolean EPOLL = Epoll.isAvailable();
    private static final int NAME_KEPT_SECONDS = 1;

    private final MultiThreadIoEventLoopGroup group;

    public EventLoops(String name, int threads) {
        group = new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory(name, true),
                EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    public int size() {
        return group.executorCount();
    }

    /** Returns the next thread as a loop on which a task that throws is logged, and the others go on. */
    public NettyLoop next() {
        return new NettyLoop(group.next(), null);
    }

    /** Returns the next thread as a loop on which a task that throws is the last, since it may have left its state half changed. */
    public NettyLoop nextFailStop(Consumer<Throwable> onCrash) {
        return new NettyLoop(group.next(), onCrash);
    }

    /** Closes the threads' sockets and drops their timers. It does not wait. */
    @Override
    public void close() {
        var unused = group.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }

    /** Returns a server that spreads its connections over the threads. */
    ServerBootstrap newServer() {
        return new ServerBootstrap()
                .group(group)
                .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class);
    }

    static Bootstrap newClient(EventLoop thread) {
        return new Bootstrap().group(thread).channel(EPOLL ? EpollSocketChannel.class : NioSocketChannel.class);
    }

    /** Returns a resolver that soon follows a name to a new address, whatever its record's time to live. */
    static DnsNameResolverBuilder newResolver() {
        return new DnsNameResolverBuilder()
                .datagramChannelType(EPOLL ? EpollDatagramChannel.class : NioDatagramChannel.class)
                .socketChannelType(EPOLL ? EpollSocketChannel.class : NioSocketChannel.class)
                .ttl(0, NAME_KEPT_SECONDS)
                // Netty's own reads the hosts file only once.
                .hostsFileEntriesResolver((host, types) -> new DefaultHostsFileEntriesResolver().address(host, types));
    }
}
