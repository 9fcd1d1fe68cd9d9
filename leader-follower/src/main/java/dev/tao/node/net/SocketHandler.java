package dev.tao.node.net;

import dev.tao.schema.bytes.ByteWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import org.jspecify.annotations.Nullable;

/** The last handler of a channel, at either end of a connection. It is confined to the channel's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A write or a close that fails ends in onClosed.
final class SocketHandler extends ChannelInboundHandlerAdapter {
    /** Receives the channel's events. */
    interface Listener {
        /** The buffer is valid only during the call. */
        void onBytes(ByteBuf bytes);

        /** The socket was full and no longer is. */
        void onDrained();

        /** The peer will send no more, and the channel is about to close. Only a channel that allows half closure reports it. */
        default void onInputEnded() {}

        /** The cause is null if the peer closed the channel. */
        void onClosed(@Nullable Throwable cause);
    }

    private final Listener listener;

    @SuppressWarnings("NullAway.Init") // Set when it joins a pipeline, before any other use.
    private ChannelHandlerContext channel;

    SocketHandler(Listener listener) {
        this.listener = listener;
    }

    void write(ByteWriter bytes) {
        queue(bytes);
        flush();
    }

    /** Writes without flushing. */
    void queue(ByteWriter bytes) {
        channel.write(
                channel.alloc().ioBuffer(bytes.size()).writeBytes(bytes.array(), 0, bytes.size()),
                channel.voidPromise());
    }

    void flush() {
        channel.flush();
    }

    boolean isFull() {
        return !channel.channel().isWritable();
    }

    void setReading(boolean reading) {
        channel.channel().config().setAutoRead(reading);
    }

    /** Closes at once, without waiting to send what a frozen peer would never take. */
    void close() {
        channel.close();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        channel = context;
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
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (!isFull()) {
            // Later, since this can be called from inside a write.
            context.executor().execute(listener::onDrained);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            listener.onInputEnded();
            close();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        listener.onClosed(null);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // TLS wraps its failures.
        listener.onClosed(cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause);
        close();
    }
}
