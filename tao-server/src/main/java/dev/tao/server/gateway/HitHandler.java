package dev.tao.server.gateway;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers one connection's plain hits between Netty's HTTP decoder and Vert.x, which gets every other request. A hit is answered
 * here only while Vert.x owes the client nothing, so pipelined replies stay in order.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the connection.
final class HitHandler extends ChannelDuplexHandler {
    private static final Logger LOG = LoggerFactory.getLogger(HitHandler.class);

    private final ConnectionMemory peer;
    private final HitQueue queue;

    /** What is written from here does not pass the HTTP encoder. */
    private final ChannelHandlerContext encoder;

    @SuppressWarnings("NullAway.Init") // Set when it joins a pipeline, before any other use.
    private ChannelHandlerContext own;

    /** A head whose end the decoder has not passed on yet. */
    private HitResponder.@Nullable Candidate begun;

    private HitResponder.@Nullable Candidate queued;

    /** Requests that were passed on and whose replies have not ended. */
    private int unanswered;

    private boolean closing;
    /** Where the flush that is due at the end of the turn starts. */
    private @Nullable ChannelHandlerContext unflushed;

    private HitHandler(ConnectionMemory peer, HitQueue queue, ChannelHandlerContext encoder) {
        this.peer = peer;
        this.queue = queue;
        this.encoder = encoder;
    }

    static void attach(ConnectionMemory peer, HitQueue queue) {
        ChannelPipeline pipeline = peer.pipeline();
        pipeline.addBefore(
                pipeline.context(peer).name(),
                "hits",
                new HitHandler(peer, queue, pipeline.context(HttpResponseEncoder.class)));
        // Otherwise a client that shuts its output after the request would be gone before the turn ends.
        pipeline.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        own = context;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        answerQueued();
        HitResponder.Candidate candidate = begun;
        begun = null;
        if (candidate != null && message.equals(LastHttpContent.EMPTY_LAST_CONTENT)) {
            peer.onDecoded(candidate.request());
            queued = candidate;
            queue.add(this, candidate.query().read().key());
            return;
        }
        if (candidate != null) {
            passOn(candidate.request());
        }
        if (message instanceof HttpRequest request && unanswered == 0 && !closing && !peer.isBehind()) {
            begun = queue.responder().admit(request);
        }
        if (begun == null) {
            passOn(message);
        }
    }

    /** Answers the queued request, or passes it on if it is no hit. */
    void answer(long nowNanos) {
        HitResponder.Candidate candidate = requireNonNull(queued);
        queued = null;
        if (!own.channel().isActive()) {
            return;
        }
        try {
            ByteBuf response = queue.responder().respond(candidate, nowNanos, own.alloc());
            if (response != null) {
                encoder.write(response, encoder.voidPromise());
                unflushed = unflushed == null ? encoder : unflushed;
                return;
            }
        } catch (RuntimeException bug) {
            // The rest of the queue is other connections', and must still be answered.
            LOG.error("a hit failed unexpectedly", bug);
        }
        passOn(candidate.request());
        passOn(LastHttpContent.EMPTY_LAST_CONTENT);
        own.fireChannelReadComplete();
    }

    void flush() {
        ChannelHandlerContext from = unflushed;
        unflushed = null;
        if (from != null) {
            from.flush();
        }
    }

    /** Vert.x's replies go out with the hits, at the end of the turn, unless much is waiting to be sent. */
    @Override
    public void flush(ChannelHandlerContext context) {
        unflushed = context;
        if (context.channel().isWritable()) {
            queue.flushLater(this);
        } else {
            flush();
        }
    }

    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
        flush();
        context.close(promise);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            answerQueued();
            flush();
            context.close();
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        boolean interim = false;
        if (message instanceof HttpResponse response) {
            interim = response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
            closing |= response.headers().contains(HttpHeaderNames.CONNECTION);
        }
        if (message instanceof LastHttpContent && !interim) {
            unanswered--;
        }
        context.write(message, promise);
    }

    private void answerQueued() {
        if (queued != null) {
            queue.answerAll();
        }
    }

    private void passOn(Object message) {
        if (message instanceof HttpRequest request) {
            unanswered++;
            closing |= !HttpUtil.isKeepAlive(request);
        }
        own.fireChannelRead(message);
    }
}
