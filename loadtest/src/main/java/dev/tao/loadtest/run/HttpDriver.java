package dev.tao.loadtest.run;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.net.Authorities;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends to the gateway over HTTP/1.1, on one thread. Replies are read whole, but only errors are parsed. */
public final class HttpDriver implements Driver {
    private static final Pattern URL =
            Pattern.compile("https?://(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]+))(?::([0-9]{1,5}))?/?");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final long DEADLINE_MILLIS = Tao.DEFAULT_DEADLINE.toMillis();

    private final String token;
    private final Vertx vertx;
    private final Context context;
    private final List<HttpClient> clients;

    /** With more than one request in flight on a connection, they are pipelined. */
    public HttpDriver(String url, Access access, int connections, int inFlight) {
        Matcher parts = URL.matcher(url);
        boolean tls = url.startsWith("https:");
        int port = !parts.matches() ? 0 : parts.group(3) == null ? (tls ? 443 : 80) : Integer.parseInt(parts.group(3));
        if (port < 1 || port > 0xffff) {
            throw TaoException.invalid("--http takes a gateway's host and port, such as http://127.0.0.1:7070");
        }
        var options = new HttpClientOptions()
                .setDefaultHost(parts.group(1) == null ? parts.group(2) : parts.group(1))
                .setDefaultPort(port)
                .setSsl(tls)
                .setPipelining(inFlight > 1)
                .setPipeliningLimit(inFlight);
        access.tlsCa()
                .map(Authorities::read)
                .ifPresent(pem -> options.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(pem))));
        if (access.usesTls() && !tls) {
            throw TaoException.invalid("--http must begin with https:// when TLS is asked for");
        }
        this.token = access.token();
        this.vertx = new HttpLoop().vertx();
        this.context = vertx.getOrCreateContext();
        this.clients = Stream.<HttpClient>generate(
                        () -> vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(1)))
                .limit(connections)
                .toList();
        var probe = new CompletableFuture<@Nullable String>();
        send(0, Request.range(LoadTestTypes.LINK, 0, 1), probe::complete);
        String failure = probe.join();
        if (failure != null) {
            close();
            if (failure.equals(ErrorCode.UNAUTHORIZED.code())) {
                throw new TaoException(
                        ErrorCode.UNAUTHORIZED, "the token is missing, or is not one that " + url + " takes");
            }
            throw TaoException.unavailable(
                    "no gateway answers at " + url + " (" + failure + "); give --http a follower's HTTP port");
        }
    }

    @Override
    public int connections() {
        return clients.size();
    }

    @Override
    public void send(int connection, Request request, Done done) {
        if (!context.equals(Vertx.currentContext())) {
            context.runOnContext(unused -> send(connection, request, done));
            return;
        }
        Buffer body = body(request);
        var options = new RequestOptions()
                .setMethod(method(request))
                .setURI(path(request))
                .setConnectTimeout(DEADLINE_MILLIS)
                .setIdleTimeout(DEADLINE_MILLIS);
        if (!token.isEmpty()) {
            options.putHeader("Authorization", "Bearer " + token);
        }
        clients.get(connection)
                .request(options)
                // Failures arrive through the response; without a handler each would be logged too.
                .map(sending -> sending.exceptionHandler(failure -> {}))
                .compose(sending -> (body == null ? sending.send() : sending.send(body))
                        .compose(response -> response.body().map(reply -> errorCode(response.statusCode(), reply))))
                .onComplete(
                        code -> done.accept(code.isEmpty() ? null : Driver.unlessAbsent(request, code)),
                        failure -> done.accept(failure instanceof TimeoutException ? "timeout" : "connection_failed"));
    }

    @Override
    public void close() {
        vertx.close().await();
    }

    private static HttpMethod method(Request request) {
        return switch (request.operation()) {
            case ASSOC_RANGE, ASSOC_TIME_RANGE, ASSOC_COUNT, ASSOC_GET, OBJ_GET -> HttpMethod.GET;
            case ASSOC_ADD, OBJ_ADD -> HttpMethod.PUT;
            case OBJ_UPDATE -> HttpMethod.PATCH;
            case ASSOC_DELETE, OBJ_DELETE -> HttpMethod.DELETE;
            case ASSOC_CHANGE_TYPE -> HttpMethod.POST;
        };
    }

    private static String path(Request request) {
        String list = "/v1/assocs/" + request.id1() + "/" + request.type();
        return switch (request.operation()) {
            case OBJ_GET, OBJ_ADD, OBJ_UPDATE, OBJ_DELETE -> "/v1/objects/" + request.type() + "/" + request.id1();
            case ASSOC_RANGE -> list + "?limit=" + request.limit();
            case ASSOC_TIME_RANGE ->
                list + "?limit=" + request.limit() + "&high=" + request.time() + "&low=" + request.low();
            case ASSOC_COUNT -> list + "/count";
            case ASSOC_GET, ASSOC_ADD, ASSOC_DELETE -> list + "/" + request.id2();
            case ASSOC_CHANGE_TYPE -> list + "/" + request.id2() + "/change-type";
        };
    }

    private static @Nullable Buffer body(Request request) {
        ObjectNode body = switch (request.operation()) {
            case OBJ_ADD, OBJ_UPDATE -> withFields(request);
            case ASSOC_ADD -> withFields(request).put("time", request.time());
            case ASSOC_CHANGE_TYPE -> JSON.createObjectNode().put("to", Request.CHANGED_TYPE);
            default -> null;
        };
        return body == null ? null : Buffer.buffer(body.toString());
    }

    private static ObjectNode withFields(Request request) {
        ObjectNode body = JSON.createObjectNode();
        ObjectNode fields = body.putObject("fields");
        if (request.payload().size() > 0) {
            fields.put(LoadTestTypes.DATA, request.payload().array());
        }
        return body;
    }

    /** Empty for a success. A proxy's error page has no code, so its status stands in. */
    private static String errorCode(int status, Buffer reply) {
        if (status / 100 == 2) {
            return "";
        }
        try {
            String code = JSON.readTree(reply.getBytes()).path("code").asText();
            return code.matches("[a-z_]{1,40}") ? code : "http_" + status;
        } catch (IOException notJson) {
            return "http_" + status;
        }
    }
}
