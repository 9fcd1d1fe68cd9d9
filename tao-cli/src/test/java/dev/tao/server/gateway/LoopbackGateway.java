package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.node.access.Keyring;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.protocol.wire.Call;
import dev.tao.server.access.ListenerConfig;
import dev.tao.server.testing.BareGateway;
import dev.tao.system.fuzz.EmptyGraph;
import dev.tao.system.fuzz.Parsing;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.util.NetUtil;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;

/** A real gateway over an {@link EmptyGraph}, which is sent bytes that no HTTP client would send. */
final class LoopbackGateway implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    /** @param calls what the gateway asked of the node */
    record Response(int status, JsonNode body, List<Call<?>> calls) {}

    private final EmptyGraph graph = new EmptyGraph();
    private final Vertx vertx = Gateway.newVertx(1);
    private final Gateway gateway;

    LoopbackGateway(Keyring keyring) {
        gateway = Gateway.start(
                vertx,
                1,
                new ListenerConfig(HOST, keyring, null),
                0,
                BareGateway.backend(graph.tao(), () -> true),
                MemoryBudgets.besideCache(0));
    }

    int port() {
        return gateway.port();
    }

    /** Sends a character of the request as one byte, on a new connection. The reply must be JSON, and no 500. */
    Response send(String request) {
        graph.calls().clear();
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            // A reset leaves no port waiting, of which a long run would have too few.
            socket.setSoLinger(true, 0);
            socket.connect(new InetSocketAddress(NetUtil.LOCALHOST4, gateway.port()));
            socket.getOutputStream().write(request.getBytes(ISO_8859_1));
            FullHttpResponse reply = read(socket.getInputStream());
            byte[] body = ByteBufUtil.getBytes(reply.content());
            reply.release();
            var response = new Response(reply.status().code(), Parsing.json(body), List.copyOf(graph.calls()));
            Parsing.require(response.status() != 500 && response.body().isObject(), "the reply is %s", response);
            return response;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        gateway.close();
        vertx.close().await();
    }

    private static FullHttpResponse read(InputStream in) throws IOException {
        var decoder = new EmbeddedChannel(new HttpResponseDecoder(), new HttpObjectAggregator(Integer.MAX_VALUE));
        try {
            while (true) {
                FullHttpResponse reply = decoder.readInbound();
                if (reply == null) {
                    byte[] part = new byte[4096];
                    int length = in.read(part);
                    Parsing.require(length > 0, "the connection closed with no whole reply");
                    decoder.writeInbound(Unpooled.wrappedBuffer(part, 0, length));
                } else if (reply.status().code() == 100) {
                    reply.release();
                } else {
                    return reply;
                }
            }
        } finally {
            decoder.finishAndReleaseAll();
        }
    }
}
