package dev.tao.server.gateway;

import dev.tao.client.Tao;
import dev.tao.node.access.Keyring;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.server.graphql.PlanCache;
import dev.tao.server.openapi.OpenApiCache;
import dev.tao.server.status.StatusJson;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a request through the guard, its body and its route. Each event loop has one. */
final class HttpRouter {
    private interface Handler {
        void handle(Exchange exchange, Args args, RequestBody body);
    }

    private record Endpoint(String name, Route route, Handler handler) {
        /** Links and health checkers add parameters of their own, so only the API reads a query. */
        boolean readsQuery() {
            String first = route.segments().get(1).text();
            return first.equals("v1") || first.equals("graphql");
        }
    }

    private final List<Endpoint> endpoints = new ArrayList<>();
    private final OpenApiCache openApi = new OpenApiCache(Runtime.getRuntime().maxMemory());
    private final Backend backend;
    private final @Nullable GraphClient client;
    private final Keyring keyring;

    HttpRouter(Backend backend, @Nullable GraphClient client, Keyring keyring, PlanCache plans) {
        this.client = client;
        this.backend = backend;
        this.keyring = keyring;
        OperationTable.BY_ROUTE.forEach((route, candidates) -> endpoints.add(new Endpoint(
                candidates.get(candidates.size() - 1).name(),
                route,
                (exchange, args, body) -> runOperation(candidates, exchange, args, body))));
        endpoints.add(new Endpoint("batch", Route.of("POST /v1/batch"), this::runBatch));
        endpoints.add(new Endpoint("transaction", Route.of(OperationTable.TRANSACTIONS), this::runTransaction));
        for (String line : List.of("POST /graphql", "GET /graphql")) {
            endpoints.add(new Endpoint(
                    "graphql",
                    Route.of(line),
                    (exchange, args, body) -> new GraphQlCall(exchange, plans).start(this::client, args, body)));
        }
        addDocument(
                "schema",
                "GET /v1/schema",
                (exchange, args) -> exchange.send(Reply.of(tao().schema().describe())));
        addDocument("probe", "GET /healthz", (exchange, args) -> exchange.send(Reply.of(Map.of("status", "alive"))));
        addDocument(
                "probe",
                "GET /readyz",
                (exchange, args) -> exchange.send(
                        backend.ready().getAsBoolean()
                                ? Reply.of(Map.of("status", "ready"))
                                : ProblemDetails.of(ErrorCode.UNAVAILABLE, "this node is starting or stopping")));
        addDocument(
                "status",
                "GET /v1/status",
                (exchange, args) -> answerLater(
                        exchange,
                        "application/json",
                        backend.overview().get().thenApplyAsync(overview -> StatusJson.of(overview) + "\n")));
        addDocument(
                "metrics",
                "GET /metrics",
                (exchange, args) -> answerLater(
                        exchange,
                        "text/plain; version=0.0.4; charset=utf-8",
                        backend.metrics().get()));
        addDocument(
                "openapi",
                "GET /openapi.json",
                (exchange, args) -> answerLater(
                        exchange, "application/json", openApi.textFor(client == null ? null : tao().schema())));
        addDocument("console", "GET /", (exchange, args) -> exchange.send(Assets.consolePage()));
        addDocument(
                "console",
                "GET /console/{file}",
                (exchange, args) -> exchange.send(Assets.consoleFile(args.text("file"))));
    }

    List<Route> routes() {
        return endpoints.stream().map(Endpoint::route).toList();
    }

    void accept(HttpServerRequest request) {
        var exchange = new Exchange(request, backend.requests());
        if (exchange.peer().isBehind()) {
            exchange.holdUntilClientReads(() -> begin(exchange));
        } else {
            begin(exchange);
        }
    }

    private void begin(Exchange exchange) {
        try {
            exchange.grant(AdmissionCheck.check(exchange.request(), keyring));
            BodyReader.read(exchange, body -> dispatch(exchange, body));
        } catch (RuntimeException refused) {
            Reply problem = ProblemDetails.of(refused);
            if (problem.status() == 401 && AdmissionCheck.opensConsoleInBrowser(exchange.request())) {
                // The browser shows this if its login is cancelled.
                exchange.send(
                        problem,
                        "text/plain; charset=utf-8",
                        Buffer.buffer(
                                "To log in to tao's console, reload this page. Give any name, and a token as the password.\n"));
            } else {
                exchange.sendAndClose(problem);
            }
        }
    }

    void refuseMalformed(HttpServerRequest request) {
        Throwable cause = request.decoderResult().cause();
        Reply problem;
        if (cause instanceof TooLongHttpLineException) {
            problem = ProblemDetails.of(
                    414,
                    ErrorCode.TOO_LARGE.code(),
                    "the request line is longer than " + HttpLimits.REQUEST_LINE_BYTES
                            + " bytes; ask for fewer ids at once, or send the operation in a batch");
        } else if (cause instanceof TooLongHttpHeaderException) {
            problem = ProblemDetails.of(
                    431,
                    ErrorCode.TOO_LARGE.code(),
                    "the headers take more than " + HttpLimits.HEADER_BYTES + " bytes");
        } else {
            // The decoder's own message may quote a header, and with it a secret.
            problem =
                    ProblemDetails.of(ErrorCode.INVALID_REQUEST, "the request line or a header is not valid HTTP/1.1");
        }
        new Exchange(request, backend.requests()).sendAndClose(problem);
    }

    private void dispatch(Exchange exchange, RequestBody body) {
        try {
            exchange.peer().onDispatched();
            HttpServerRequest request = exchange.request();
            RequestTarget target = RequestTarget.parse(request.path());
            HttpMethod method = request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
            for (Endpoint endpoint : endpoints) {
                if (endpoint.route().method().equals(method) && endpoint.route().matches(target.segments())) {
                    exchange.name(endpoint.name());
                    Args args = argsOf(
                            endpoint.route(), endpoint.readsQuery() ? target.withQuery(request.query()) : target);
                    if (args != null) {
                        endpoint.handler().handle(exchange, args, body);
                        return;
                    }
                }
            }
            refuseRoute(exchange, target);
        } catch (RuntimeException refused) {
            exchange.send(ProblemDetails.of(refused));
        }
    }

    /** Returns null if the target has the route's shape, but is for a later route. */
    static @Nullable Args argsOf(Route route, RequestTarget target) {
        if (!route.equals(FindUrl.ROUTE)) {
            return Args.ofUrl(route, target);
        }
        return FindUrl.namesType(target)
                ? Args.ofUrl(route, FindUrl.isOne(target) ? FindUrl.toArguments(target) : target)
                : null;
    }

    private void runOperation(List<HttpOperation> candidates, Exchange exchange, Args args, RequestBody body) {
        Tao graph = tao();
        HttpOperation operation = HttpOperation.choose(candidates, args);
        exchange.name(operation.name());
        if (operation.writes()) {
            exchange.requireMayWrite();
        }
        args.complete(operation.name(), operation.parameters(), operation.bodyKeys(), JsonBody.parse(body));
        OperationPlan<?> plan = operation.plan(graph, args);
        CompletableFuture<Reply> reply = plan.run(graph, args, exchange.caller());
        answer(exchange, reply);
        if (!reply.isDone() && plan.isLongRunning()) {
            exchange.whenOver(() -> reply.cancel(false));
        }
    }

    private void runTransaction(Exchange exchange, Args args, RequestBody body) {
        Tao graph = tao();
        exchange.requireMayWrite();
        args.checkParameters("a transaction", List.of());
        answer(exchange, TransactionPlan.of(graph, body).run(graph, args, exchange.caller()));
    }

    private static void answer(Exchange exchange, CompletableFuture<Reply> reply) {
        if (reply.isDone()) {
            exchange.send(reply.join());
        } else {
            exchange.resumeAfter(reply, () -> {
                if (!reply.isCancelled()) {
                    exchange.send(reply.join());
                }
            });
        }
    }

    private void runBatch(Exchange exchange, Args args, RequestBody body) {
        Tao graph = tao();
        args.checkParameters("a batch", HttpOperation.FRESHNESS);
        new BatchRun(graph, backend.clock(), exchange, args, body).advance();
    }

    private void addDocument(String name, String route, BiConsumer<Exchange, Args> answer) {
        endpoints.add(new Endpoint(name, Route.of(route), (exchange, args, body) -> {
            args.complete(route, List.of(), List.of(), JsonBody.parse(body));
            answer.accept(exchange, args);
        }));
    }

    private static void answerLater(Exchange exchange, String contentType, CompletableFuture<String> text) {
        exchange.resumeAfter(text, () -> exchange.send(new Assets.Asset(contentType, text.join())));
    }

    private void refuseRoute(Exchange exchange, RequestTarget target) {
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
                    ProblemDetails.of(
                            ErrorCode.NOT_FOUND,
                            "there is no route " + path
                                    + "; a follower serves the graph at /graphql, and under /v1: objects, assocs, batch, transactions, intersect, feed, jobs, changes, schema and status"));
        } else {
            request.response().putHeader("Allow", allowed);
            exchange.send(ProblemDetails.of(
                    405,
                    "method_not_allowed",
                    path + " takes " + allowed + ", not "
                            + TaoException.quote(request.method().name())));
        }
    }

    private Tao tao() {
        return client().tao();
    }

    private GraphClient client() {
        if (client == null) {
            throw TaoException.unavailable(
                    "this node is a leader, which does not serve the graph; send the request to a follower");
        }
        return client;
    }
}
