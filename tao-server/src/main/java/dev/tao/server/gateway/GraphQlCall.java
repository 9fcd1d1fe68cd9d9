package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.server.graphql.GraphQlRequest;
import dev.tao.server.graphql.Plan;
import dev.tao.server.graphql.PlanCache;
import dev.tao.server.graphql.QueryContext;
import dev.tao.server.graphql.QueryLimits;
import dev.tao.server.graphql.QueryResult;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.internal.buffer.BufferInternal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One request to {@code /graphql}, as "GraphQL over HTTP" has it. Confined to its event loop. */
final class GraphQlCall {
    private static final Logger LOG = LoggerFactory.getLogger(GraphQlCall.class);
    private static final String RESPONSE_TYPE = "application/graphql-response+json";
    private static final List<String> KEYS = List.of("query", "operationName", "variables", "extensions");
    private static final List<String> GET_PARAMETERS =
            Stream.concat(KEYS.stream(), HttpOperation.FRESHNESS.stream()).toList();

    private final Exchange exchange;
    private final PlanCache plans;
    private final ResultMemory memory;

    /** Clients that do not know this type expect 200 for any query that they can be told the errors of. */
    private final boolean acceptsResponseType;

    /** Cleared when it ends, so that its result is not kept while a long reply is sent. */
    private @Nullable CompletableFuture<QueryResult> unfinished;

    GraphQlCall(Exchange exchange, PlanCache plans) {
        this.exchange = exchange;
        this.plans = plans;
        this.memory = new ResultMemory(exchange);
        this.acceptsResponseType = requireNonNullElse(exchange.request().getHeader(HttpHeaders.ACCEPT), "")
                .contains(RESPONSE_TYPE);
    }

    void start(Supplier<GraphClient> client, Args args, RequestBody body) {
        GraphQlRequest request;
        QueryContext context;
        Schema schema;
        try {
            boolean isPost = exchange.request().method().equals(HttpMethod.POST);
            args.checkParameters("/graphql", isPost ? HttpOperation.FRESHNESS : GET_PARAMETERS);
            request = isPost ? fromBody(body) : fromUrl(args);
            context = new GraphQlContext(client.get(), ReadFreshness.of(args, exchange.caller()), exchange, memory);
            schema = client.get().tao().schema();
        } catch (TaoException malformed) {
            send(ProblemDetails.status(malformed.code()), QueryResult.refused(malformed));
            return;
        }
        CompletableFuture<Plan> planned = plans.planOf(request, schema);
        if (planned.isDone()) {
            run(planned, request, context);
        } else {
            exchange.resumeAfter(planned, () -> run(planned, request, context));
        }
    }

    private void run(CompletableFuture<Plan> planned, GraphQlRequest request, QueryContext context) {
        if (exchange.isOver()) {
            return;
        }
        CompletableFuture<QueryResult> running;
        try {
            running = planned.join().run(request, context);
        } catch (CompletionException | TaoException e) {
            refuse(TaoException.from(e));
            return;
        }
        if (running.isDone()) {
            send(200, running.join());
            return;
        }
        unfinished = running;
        exchange.whenOver(() -> Optional.ofNullable(unfinished).ifPresent(query -> query.cancel(false)));
        exchange.resumeAfter(running, () -> {
            unfinished = null;
            if (!running.isCancelled()) {
                send(200, running.join());
            }
        });
    }

    private void refuse(TaoException cause) {
        if (cause.code() == ErrorCode.INTERNAL) {
            LOG.error("A GraphQL query could not be planned", cause);
        }
        boolean isOfTheQuery =
                cause.code() != ErrorCode.INTERNAL && !cause.code().retryable();
        send(
                !isOfTheQuery ? ProblemDetails.status(cause.code()) : acceptsResponseType ? 400 : 200,
                QueryResult.refused(cause));
    }

    private void send(int status, QueryResult result) {
        Buffer body;
        try {
            body = BufferInternal.buffer(Unpooled.wrappedBuffer(result.toJson().toArray(byte[][]::new)));
        } catch (TaoException tooLarge) {
            send(status, QueryResult.abandoned(tooLarge));
            return;
        }
        ErrorCode code = result.code();
        var head = new Reply(
                status, code == null ? null : code.code(), Result.NO_STAMP, result.staleMs(), Ticket.NONE, none -> {});
        CharSequence contentType = acceptsResponseType ? RESPONSE_TYPE : Exchange.JSON;
        if (body.length() <= Exchange.PART_BYTES) {
            exchange.send(head, contentType, body);
        } else if (memory.resize(body.length())) {
            exchange.sendInParts(head, contentType, body);
        } else {
            send(status, QueryResult.abandoned(QueryLimits.noRoomForResult()));
        }
    }

    private static GraphQlRequest fromBody(RequestBody body) {
        Map<String, @Nullable Object> members = JsonBody.parseToMap(body);
        members.keySet().forEach(key -> Args.checkName("a GraphQL request", "key", key, KEYS));
        if (!(members.get("query") instanceof String query)) {
            throw TaoException.invalid(
                    "query must be a string; a request is {\"query\": \"...\", \"variables\": {...}}");
        }
        Object name = members.get("operationName");
        Object variables = members.get("variables");
        if ((name != null && !(name instanceof String)) || (variables != null && !(variables instanceof Map))) {
            throw TaoException.invalid("operationName must be a string, and variables an object");
        }
        @SuppressWarnings("unchecked") // The keys of a JSON object are strings.
        var byName = (Map<String, @Nullable Object>) variables;
        return new GraphQlRequest(query, (String) name, byName == null ? Map.of() : byName);
    }

    private static GraphQlRequest fromUrl(Args args) {
        return new GraphQlRequest(
                args.text("query"),
                args.has("operationName") ? args.text("operationName") : null,
                args.has("variables")
                        ? JsonBody.parseToMap(
                                RequestBody.of(args.text("variables").getBytes(UTF_8)))
                        : Map.of());
    }
}
