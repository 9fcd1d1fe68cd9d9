package dev.tao.node.net;

import dev.tao.schema.bytes.ByteWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetSocket;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one socket, for both ends of the protocol, on the socket's event loop. It sits in front of Vert.x's own
 * handler, whose queues, futures and extra copy in each direction cost more than a cache hit does.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write or a close that fails ends in onClosed.
public final class Pipe extends ChannelInboundHandlerAdapter {
    /** Hears of the socket's life. */
    public interface Listener {
        /** The bytes are only lent. */
        void onBytes(ByteBuf bytes);

        /** The pipe was full and no longer is. */
        void onDrained();

        void onClosed(@Nullable Throwable cause);
    }

    private final Listener listener;
    private final ChannelHandlerContext channel;

    public Pipe(NetSocket socket, Listener listener) {
        this.listener = listener;
        ChannelHandlerContext vertxHandler = ((NetSocketInternal) socket).channelHandlerContext();
        this.channel = vertxHandler
                .pipeline()
                .addBefore(vertxHandler.name(), "tao", this)
                .context(this);
    }

    public void write(ByteWriter bytes) {
        channel.writeAndFlush(
                channel.alloc().ioBuffer(bytes.size()).writeBytes(bytes.array(), 0, bytes.size()),
                channel.voidPromise());
    }

    public boolean isFull() {
        return !channel.channel().isWritable();
    }

    public void setReading(boolean reading) {
        channel.channel().config().setAutoRead(reading);
    }

    /** Closes at once, without waiting to send what a frozen peer would never take. */
    public void close() {
        channel.close();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        var bytes = (ByteBuf) message;
        try {
            listener.onBytes(bytes);
        } finally {
            bytes.release();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {}

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (!isFull()) {
            // Later, since this can be called from inside a write.
            context.executor().execute(listener::onDrained);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        listener.onClosed(null);
        context.fireChannelInactive();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        listener.onClosed(cause);
        close();
    }
}
