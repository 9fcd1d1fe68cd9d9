package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.client.Ticket;
import dev.tao.client.TicketShards;
import dev.tao.node.access.Keyring;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.server.testing.BareGateway;
import dev.tao.system.fuzz.EmptyGraph;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Target;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.vertx.core.http.impl.http1.VertxHttpRequestDecoder;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A digit that picks the request line, and then the headers. The gateway must refuse just what the manual says, before it calls
 * the node. The rest must reach the node with their ticket and their idempotency key.
 */
public final class HeadersTarget implements Target {
    private static final List<String> LINES = List.of(
            "GET /v1/objects/thing/7 HTTP/1.1",
            "DELETE /v1/objects/thing/7 HTTP/1.1",
            "GET /v1/objects/thing/7 HTTP/1.0");
    private static final int SHARD = 3;
    private static final int ADMITTED = 0;
    private static final int BODY_BYTES_MAX = 1000;
    private static final String READER = "reader7";
    private static final String WRITER = "writer7";
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(localhost|\\[::1]|127(\\.(25[0-5]|2[0-4]\\d|[01]?\\d?\\d)){3})(:\\d*)?");
    private static final Pattern CREDENTIALS = Pattern.compile("(?is)(bearer|basic) (.*)");
    private static final String TICKET =
            Ticket.everythingAt(Instant.ofEpochSecond(1_700_000_000)).toString();

    private final Keyring keyring;
    private final LoopbackGateway gateway;
    private final List<String> heads;

    private HeadersTarget(Keyring keyring, String... heads) {
        this.keyring = keyring;
        this.gateway = new LoopbackGateway(keyring);
        this.heads = List.of(heads);
    }

    public static Target withoutTokens() {
        return new HeadersTarget(
                BareGateway.keyring(),
                "0Host: localhost:7070\nOrigin: http://localhost:7070\nSec-Fetch-Site: same-origin",
                "0Host: 127.0.0.1\nTao-Ticket: " + TICKET + "\nTao-Ticket: AQkAAQMA, AQUAAQAA\nAccept: text/html",
                "0Host: [::1]:80\nSec-Fetch-Site: cross-site\nSec-Fetch-Dest: document",
                "1Host: localhost\nIdempotency-Key: k-1\nContent-Type: application/json\nContent-Length: 2\nExpect: 100-continue",
                "1Host: localhost\nTransfer-Encoding: chunked\nConnection: close\nUpgrade: websocket",
                "2Connection: keep-alive\nSec-Fetch-Site: none");
    }

    public static Target withTokens() {
        return new HeadersTarget(
                new Keyring(
                        "the secret of the nodes",
                        false,
                        new Keyring.Valid(List.of(READER), List.of(WRITER), List.of())),
                "0Host: tao\nAuthorization: Bearer " + READER + "\nTao-Ticket: " + TICKET,
                "1Host: tao\nAuthorization: bearer  " + WRITER + "\nIdempotency-Key: k-1\nContent-Length: 2",
                "2Authorization: Basic " + Base64.getEncoder().encodeToString(("ada:" + WRITER).getBytes(UTF_8))
                        + "\nSec-Fetch-Site: cross-site\nSec-Fetch-Dest: document");
    }

    @Override
    public List<Blob> seeds() {
        return heads.stream().map(Blob::utf8).toList();
    }

    @Override
    public int everydayInputs() {
        return 40;
    }

    @Override
    public boolean check(byte[] input) {
        if (input.length == 0) {
            return false;
        }
        String head = Stream.concat(
                        Stream.of(LINES.get(Math.floorMod(input[0] - '0', LINES.size()))),
                        new String(input, 1, input.length - 1, ISO_8859_1)
                                .lines()
                                .filter(line -> !line.isEmpty()))
                .collect(Collectors.joining("\r\n", "", "\r\n\r\n"));
        HttpRequest request = decode(head);
        if (request.decoderResult().isFailure()) {
            LoopbackGateway.Response response = gateway.send(head);
            requireRefusal(400, response);
            Parsing.require(!response.body().toString().contains(WRITER), "it shows a token in %s", response);
            return false;
        }
        long length = HttpUtil.getContentLength(request, 0L);
        if (length > BODY_BYTES_MAX && length <= HttpLimits.BODY_BYTES) {
            return false;
        }
        int refusal = keyring.isOpen() ? refusalOfPage(request) : refusalOfCaller(request);
        Parsing.require(
                refusal == ADMITTED || !AdmissionCheck.admitsAtOnce(request, keyring),
                "the hit path admits %s",
                request);
        if (refusal == ADMITTED) {
            refusal = length > HttpLimits.BODY_BYTES ? 413 : refusalOfOperation(request);
        }
        // A blank body means {}.
        String body = HttpUtil.isTransferEncodingChunked(request)
                ? "0\r\n\r\n"
                : " ".repeat(length > BODY_BYTES_MAX ? 0 : (int) length);
        LoopbackGateway.Response response = gateway.send(head + body);
        if (refusal == ADMITTED) {
            requireCall(request, response);
        } else {
            requireRefusal(refusal, response);
        }
        return refusal == ADMITTED;
    }

    @Override
    public OptionalInt port() {
        return OptionalInt.of(gateway.port());
    }

    @Override
    public void close() {
        gateway.close();
    }

    private static HttpRequest decode(String head) {
        var decoder = new EmbeddedChannel(
                new VertxHttpRequestDecoder(Gateway.options().getHttp1Config()));
        decoder.writeInbound(Unpooled.wrappedBuffer(head.getBytes(ISO_8859_1)));
        HttpRequest request = decoder.readInbound();
        decoder.finishAndReleaseAll();
        return request;
    }

    private static int refusalOfPage(HttpRequest request) {
        HttpHeaders headers = request.headers();
        int hosts = headers.getAll("host").size();
        if (hosts > 1 || (hosts == 0 && request.protocolVersion().equals(HttpVersion.HTTP_1_1))) {
            return 400;
        }
        String host = headers.get("host", "localhost");
        return LOOPBACK.matcher(host).matches()
                        && headers.getAll("origin").stream().allMatch(("http://" + host)::equalsIgnoreCase)
                        && !isEmbedded(headers)
                ? ADMITTED
                : 403;
    }

    private static int refusalOfCaller(HttpRequest request) {
        Matcher credentials = CREDENTIALS.matcher(request.headers().get("authorization", ""));
        if (!credentials.matches()) {
            return 401;
        }
        String token = credentials.group(2).strip();
        if (credentials.group(1).equalsIgnoreCase("basic")) {
            if (writes(request)) {
                return 401;
            }
            if (isEmbedded(request.headers())) {
                return 403;
            }
            token = passwordIn(token);
        }
        return token.equals(READER) || token.equals(WRITER) ? ADMITTED : 401;
    }

    private int refusalOfOperation(HttpRequest request) {
        if (!keyring.isOpen()
                && writes(request)
                && request.headers().get("authorization").contains(READER)) {
            return 403;
        }
        List<String> keys = request.headers().getAll("idempotency-key");
        return keys.size() > 1
                        || keys.stream().anyMatch(String::isBlank)
                        || ticketOf(request).isEmpty()
                ? 400
                : ADMITTED;
    }

    private static void requireRefusal(int status, LoopbackGateway.Response response) {
        Parsing.require(
                response.status() == status && response.calls().isEmpty(), "expected %s but got %s", status, response);
    }

    private static void requireCall(HttpRequest request, LoopbackGateway.Response response) {
        Parsing.require(response.calls().size() == 1, "expected one call but got %s", response);
        if (response.calls().get(0) instanceof ClientCall.GetStampLimit) {
            // A ticket that seems to be of the future is checked first, and this node refuses to say.
            Parsing.require(!ticketOf(request).orElseThrow().isEmpty(), "with no ticket it sent %s", response);
        } else if (writes(request)) {
            RequestId sent =
                    ((ClientCall.Apply) response.calls().get(0)).request().requestId();
            String key = request.headers().get("idempotency-key");
            Parsing.require(
                    key == null ? !sent.chosenByCaller() : RequestId.ofKey(key).equals(sent),
                    "the key %s became %s",
                    key,
                    sent);
        } else {
            FreshnessBound bound = ((ClientCall.Query) response.calls().get(0)).freshness();
            long stamp = ticketOf(request).orElseThrow().stampOn(SHARD);
            Parsing.require(bound.latest() || bound.minStamp() >= stamp, "the stamp %s became %s", stamp, bound);
        }
    }

    private static boolean writes(HttpRequest request) {
        return request.method().equals(HttpMethod.DELETE);
    }

    private static boolean isEmbedded(HttpHeaders headers) {
        return !headers.get("sec-fetch-site", "none").matches("none|same-origin")
                && !headers.get("sec-fetch-dest", "").equals("document");
    }

    private static String passwordIn(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8).replaceFirst("^[^:]*:", "");
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }

    /** Empty if the headers hold no ticket of this cluster. */
    private static Optional<Ticket> ticketOf(HttpRequest request) {
        try {
            return Optional.of(request.headers().getAll("tao-ticket").stream()
                            .map(Ticket::parse)
                            .reduce(Ticket.NONE, Ticket::and))
                    .filter(ticket -> TicketShards.of(ticket).stream().allMatch(shard -> shard < EmptyGraph.SHARDS));
        } catch (TaoException notTicket) {
            return Optional.empty();
        }
    }
}
