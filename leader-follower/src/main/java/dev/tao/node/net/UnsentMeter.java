package dev.tao.node.net;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelOutboundHandlerAdapter;

/** Charges an account for what was written to a socket and the kernel has not taken. It goes first in the pipeline. */
public final class UnsentMeter extends ChannelOutboundHandlerAdapter {
    private final MemoryBudgets.Account account;
    private long charged;
    private boolean watching;

    public UnsentMeter(MemoryBudgets.Account account) {
        this.account = account;
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        context.flush();
        measure(context);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the socket, and so the account.
    private void measure(ChannelHandlerContext context) {
        ChannelOutboundBuffer queue = context.channel().unsafe().outboundBuffer();
        long unsent = queue == null ? 0 : queue.totalPendingWriteBytes();
        if (unsent > 0 && !watching) {
            // An empty write ends when those before it have, which spares every other write a listener.
            watching = true;
            context.writeAndFlush(Unpooled.EMPTY_BUFFER)
                    .addListener(sent -> context.executor().execute(() -> {
                        watching = false;
                        measure(context);
                    }));
        }
        long change = unsent - charged;
        charged = unsent;
        account.buffer(change);
    }
}
