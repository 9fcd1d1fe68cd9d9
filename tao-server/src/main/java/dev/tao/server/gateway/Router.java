package dev.tao.server.gateway;

import dev.tao.client.Tao;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a request through the guard, its body and its route. Shared by all event loops. */
final class Router {
    private interface Handler {
        void handle(Exchange exchange, Args args, byte[] body);
    }

    private record Endpoint(Route route, Handler handler) {}

    private final List<Endpoint> endpoints = new ArrayList<>();
    private final @Nullable Tao tao;

    Router(@Nullable Tao tao, BooleanSupplier ready) {
        this.tao = tao;
        Operations.BY_ROUTE.forEach((route, candidates) -> endpoints.add(
                new Endpoint(route, (exchange, args, body) -> runOperation(candidates, exchange, args, body))));
        endpoints.add(new Endpoint(Route.of("POST /v1/batch"), this::runBatch));
        endpoints.add(new Endpoint(Route.of(Operations.TRANSACTIONS), this::runTransaction));
        addDocument("GET /v1/schema", () -> Reply.of(tao().schema().describe()));
        addDocument("GET /healthz", () -> Reply.of(Map.of("status", "alive")));
        addDocument(
                "GET /readyz",
                () -> ready.getAsBoolean()
                        ? Reply.of(Map.of("status", "ready"))
                        : Problems.of(ErrorCode.UNAVAILABLE, "this node is starting or stopping"));
    }

    void accept(HttpServerRequest request) {
        var exchange = new Exchange(request);
        if (exchange.peer().isBehind()) {
            exchange.holdUntilClientReads(() -> begin(exchange));
        } else {
            begin(exchange);
        }
    }

    private void begin(Exchange exchange) {
        try {
            BrowserGuard.check(exchange.request());
            BodyReader.read(exchange, body -> dispatch(exchange, body));
        } catch (RuntimeException refused) {
            exchange.sendAndClose(Problems.of(refused));
        }
    }

    static void refuseMalformed(HttpServerRequest request) {
        Throwable cause = request.decoderResult().cause();
        Reply problem;
        if (cause instanceof TooLongHttpLineException) {
            problem = Problems.of(
                    414,
                    ErrorCode.TOO_LARGE.code(),
                    "the request line is longer than " + HttpLimits.REQUEST_LINE_BYTES
                            + " bytes; ask for fewer ids at once, or send the operation in a batch");
        } else if (cause instanceof TooLongHttpHeaderException) {
            problem = Problems.of(
                    431,
                    ErrorCode.TOO_LARGE.code(),
                    "the headers take more than " + HttpLimits.HEADER_BYTES + " bytes");
        } else {
            // The decoder's own message may quote a header, and with it a secret.
            problem = Problems.of(ErrorCode.INVALID_REQUEST, "the request line or a header is not valid HTTP/1.1");
        }
        new Exchange(request).sendAndClose(problem);
    }

    private void dispatch(Exchange exchange, byte[] body) {
        try {
            exchange.peer().onDispatched();
            HttpServerRequest request = exchange.request();
            Target target = Target.parse(request.path(), request.query());
            HttpMethod method = request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
            for (Endpoint endpoint : endpoints) {
                if (endpoint.route().method().equals(method) && endpoint.route().matches(target.segments())) {
                    endpoint.handler().handle(exchange, Args.ofUrl(endpoint.route(), target), body);
                    return;
                }
            }
            refuseRoute(exchange, target);
        } catch (RuntimeException refused) {
            exchange.send(Problems.of(refused));
        }
    }

    private void runOperation(List<Operation> candidates, Exchange exchange, Args args, byte[] body) {
        Tao graph = tao();
        Operation operation = Operation.choose(candidates, args);
        args.complete(operation.name(), operation.parameters(), operation.bodyKeys(), JsonBody.parse(body));
        answer(exchange, operation.plan(graph, args).run(graph, args, exchange.caller()));
    }

    private void runTransaction(Exchange exchange, Args args, byte[] body) {
        Tao graph = tao();
        args.checkParameters("a transaction", List.of());
        answer(exchange, TransactionPlan.of(graph, body).run(graph, args, exchange.caller()));
    }

    private static void answer(Exchange exchange, CompletableFuture<Reply> reply) {
        if (reply.isDone()) {
            exchange.send(reply.join());
        } else {
            exchange.resumeAfter(reply, () -> exchange.send(reply.join()));
        }
    }

    private void runBatch(Exchange exchange, Args args, byte[] body) {
        Tao graph = tao();
        args.checkParameters("a batch", Operation.FRESHNESS);
        new BatchRun(graph, exchange, args, body).advance();
    }

    private void addDocument(String route, Supplier<Reply> document) {
        endpoints.add(new Endpoint(Route.of(route), (exchange, args, body) -> {
            args.complete(route, List.of(), List.of(), JsonBody.parse(body));
            exchange.send(document.get());
        }));
    }

    private void refuseRoute(Exchange exchange, Target target) {
        HttpServerRequest request = exchange.request();
        String path = TaoException.quote(request.path());
        String allowed = endpoints.stream()
                .map(Endpoint::route)
                .filter(route -> route.matches(target.segments()))
                .map(route -> route.method().equals(HttpMethod.GET)
                        ? "GET, HEAD"
                        : route.method().name())
                .distinct()
                .sorted()
                .collect(Collectors.joining(", "));
        if (allowed.isEmpty()) {
            exchange.send(
                    Problems.of(
                            ErrorCode.NOT_FOUND,
                            "there is no route " + path
                                    + "; a follower serves the graph under /v1: objects, assocs, batch, transactions, intersect, feed, jobs, changes and schema"));
        } else {
            request.response().putHeader("Allow", allowed);
            exchange.send(Problems.of(
                    405,
                    "method_not_allowed",
                    path + " takes " + allowed + ", not "
                            + TaoException.quote(request.method().name())));
        }
    }

    private Tao tao() {
        if (tao == null) {
            throw TaoException.unavailable(
                    "this node is a leader, which serves only /healthz and /readyz; send the request to a follower");
        }
        return tao;
    }
}
