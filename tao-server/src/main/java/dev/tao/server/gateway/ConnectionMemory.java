package dev.tao.server.gateway;

import dev.tao.node.net.MemoryBudgets;
import dev.tao.node.net.UnsentMeter;
import dev.tao.schema.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpRequest;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.impl.HttpServerConnection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP connection's use of memory, confined to its event loop. Vert.x bounds each request's head but not all of
 * them together, and it answers pipelined requests into an endless queue whether or not the client reads.
 */
final class ConnectionMemory extends ChannelInboundHandlerAdapter {
    /** What a decoded request takes beside its text. */
    private static final int REQUEST_BYTES = 1024;
    /** The decoder keeps a buffer as long as the longest line that it has seen. Below this it is not worth counting. */
    private static final int LONG_HEAD_BYTES = 8 << 10;

    private final ChannelHandlerContext vertxHandler;
    private final MemoryBudgets.Account account;
    private @Nullable Exchange current;
    private @Nullable Runnable whenWritable;

    private long undecodedBytes;
    private long longestHeadBytes;
    /** Pipelined requests that have not been dispatched, or whose bodies have not arrived. */
    private int waiting;

    private long waitingBytes;
    private long charged;

    private ConnectionMemory(ChannelHandlerContext vertxHandler, MemoryBudgets memory) {
        this.vertxHandler = vertxHandler;
        this.account = memory.openHttp(this::cutOff);
    }

    static ConnectionMemory attach(HttpConnection connection, MemoryBudgets memory) {
        var peer = new ConnectionMemory(handlerOf(connection), memory);
        peer.vertxHandler
                .pipeline()
                .addFirst(new UnsentMeter(peer.account), peer.new BeforeDecoder())
                .addBefore(peer.vertxHandler.name(), "tao", peer);
        return peer;
    }

    static ConnectionMemory of(HttpServerRequest request) {
        return handlerOf(request.connection()).pipeline().get(ConnectionMemory.class);
    }

    ChannelPipeline pipeline() {
        return vertxHandler.pipeline();
    }

    MemoryBudgets.Account account() {
        return account;
    }

    /** Whether the client has left earlier replies unread. */
    boolean isBehind() {
        return !vertxHandler.channel().isWritable();
    }

    void whenCaughtUp(Runnable task) {
        whenWritable = task;
    }

    /** Registers the exchange to be told the cause if the connection is closed before its body is complete. */
    void onUploading(Exchange exchange) {
        current = exchange;
    }

    /** Called when the oldest waiting request is complete and has been dispatched. */
    void onDispatched() {
        current = null;
        waitingBytes -= waitingBytes / waiting--;
        settle();
    }

    /** Called for each head, even if it is answered before it gets here. */
    void onDecoded(HttpRequest head) {
        if (undecodedBytes > LONG_HEAD_BYTES) {
            noteLongLines(head);
        }
        undecodedBytes = 0;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest head) {
            waiting++;
            waitingBytes += REQUEST_BYTES + undecodedBytes;
            onDecoded(head);
        }
        undecodedBytes = 0;
        context.fireChannelRead(message);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        context.fireChannelWritabilityChanged();
        Runnable task = whenWritable;
        if (task != null && !isBehind()) {
            whenWritable = null;
            task.run();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        account.close();
        context.fireChannelInactive();
    }

    private void noteLongLines(HttpRequest head) {
        int longest = head.uri().length();
        for (Map.Entry<String, String> header : head.headers()) {
            longest = Math.max(
                    longest, header.getKey().length() + header.getValue().length());
        }
        longestHeadBytes = Math.max(longestHeadBytes, longest > LONG_HEAD_BYTES ? longest : 0);
    }

    private void settle() {
        long change = undecodedBytes + waitingBytes + longestHeadBytes - charged;
        charged += change;
        account.keep(longestHeadBytes);
        account.buffer(change);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
    private void cutOff() {
        if (!vertxHandler.executor().inEventLoop()) {
            vertxHandler.executor().execute(this::cutOff);
        } else if (current != null && !current.isOver() && !isBehind()) {
            current.sendAndClose(ProblemDetails.of(
                    ErrorCode.OVERLOADED, "the body came too slowly while this node was short of memory; try again"));
        } else {
            // This bypasses Vert.x, which would first wait for the client to read.
            vertxHandler.close();
        }
    }

    private static ChannelHandlerContext handlerOf(HttpConnection connection) {
        return ((HttpServerConnection) connection).channelHandlerContext();
    }

    private final class BeforeDecoder extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            undecodedBytes += ((ByteBuf) message).readableBytes();
            context.fireChannelRead(message);
            settle();
        }
    }
}
