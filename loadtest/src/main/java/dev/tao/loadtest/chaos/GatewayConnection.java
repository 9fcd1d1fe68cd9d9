package dev.tao.loadtest.chaos;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import io.netty.handler.codec.http.QueryStringEncoder;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends requests to one follower's HTTP port. A broken connection fails as the Java client's would. */
final class GatewayConnection {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern PATH_VARIABLE = Pattern.compile("\\{(\\w+)}");
    private static final int CONNECTIONS = 32;

    /** {@code arguments} fill in the variables of {@code path}, and the rest of them are the query or the body. */
    record Operation(String name, HttpMethod method, String path, ObjectNode arguments) {
        ObjectNode asElement() {
            return arguments.deepCopy().put("op", name);
        }
    }

    /** A whole response, or one element of a batch's or a transaction's. */
    record Reply(int status, JsonNode body, long stamp, long staleMs, Ticket ticket) {
        Reply element(int index) {
            JsonNode element = body.path("results").path(index);
            return new Reply(
                    element.path("status").asInt(),
                    element.path("body"),
                    element.path("stamp").asLong(Result.NO_STAMP),
                    element.path("stale_ms").asLong(),
                    ticket);
        }

        Reply orThrow() {
            if (status / 100 != 2) {
                TaoException failure = failureOf(body.path("code"), body.path("detail"));
                failure = body.has("step") ? failure.atStep(body.get("step").intValue()) : failure;
                throw body.has("field") ? failure.inField(body.get("field").textValue()) : failure;
            }
            return this;
        }

        <T> Result<T> holding(T value) {
            return new Result<>(value, stamp, staleMs, false, Inverse.NONE, ticket);
        }
    }

    private final HttpClient http;
    private final long deadlineMs;

    GatewayConnection(Vertx vertx, int port, Duration deadline) {
        this.http = vertx.httpClientBuilder()
                .with(new HttpClientOptions()
                        .setDefaultHost(ProcessEnvironment.HOST)
                        .setDefaultPort(port))
                .with(new PoolOptions().setHttp1MaxSize(CONNECTIONS))
                // A killed gateway resets its idle connections too, and each would be logged.
                .withConnectHandler(connection -> connection.exceptionHandler(reset -> {}))
                .build();
        this.deadlineMs = deadline.toMillis();
    }

    /** Turns an error in a reply, from the HTTP API or from GraphQL, into the Java client's. */
    static TaoException failureOf(JsonNode code, JsonNode message) {
        return new TaoException(ErrorCode.valueOf(code.asText().toUpperCase(Locale.ROOT)), message.asText());
    }

    CompletableFuture<Reply> read(Operation operation, Ticket ticket) {
        return send(operation, null, ticket, ErrorCode.UNAVAILABLE);
    }

    CompletableFuture<Reply> write(Operation operation, @Nullable String key, Ticket ticket) {
        return send(operation, key, ticket, ErrorCode.OUTCOME_UNKNOWN);
    }

    private CompletableFuture<Reply> send(
            Operation operation, @Nullable String key, Ticket ticket, ErrorCode ifUnanswered) {
        ObjectNode rest = operation.arguments().deepCopy();
        String path = PATH_VARIABLE
                .matcher(operation.path())
                .replaceAll(variable -> rest.remove(variable.group(1)).asText());
        boolean hasBody = !List.of(HttpMethod.GET, HttpMethod.DELETE).contains(operation.method());
        var options = new RequestOptions()
                .setMethod(operation.method())
                .setURI(hasBody ? path : withQuery(path, rest))
                .setConnectTimeout(deadlineMs)
                .setIdleTimeout(deadlineMs);
        if (key != null) {
            options.putHeader("Idempotency-Key", key);
        }
        if (!ticket.isEmpty()) {
            options.putHeader("Tao-Ticket", ticket.toString());
        }
        return http.request(options)
                .recover(failure -> broken(ErrorCode.UNAVAILABLE, failure))
                // Failures arrive through the response; without a handler each would be logged too.
                .map(request -> request.exceptionHandler(failure -> {}))
                .compose(request -> (hasBody ? request.send(rest.toString()) : request.send())
                        .compose(response -> response.body().map(body -> Map.entry(response, body)))
                        .recover(failure -> broken(ifUnanswered, failure)))
                .map(whole -> replyOf(whole.getKey(), whole.getValue()))
                .toCompletionStage()
                .toCompletableFuture();
    }

    private static <T> Future<T> broken(ErrorCode code, Throwable cause) {
        return Future.failedFuture(new TaoException(code, "the gateway did not answer: " + cause.getMessage()));
    }

    private static Reply replyOf(HttpClientResponse response, Buffer body) {
        try {
            return new Reply(
                    response.statusCode(),
                    JSON.readTree(body.getBytes()),
                    Long.parseLong(requireNonNullElse(response.getHeader("Tao-Stamp"), "" + Result.NO_STAMP)),
                    Long.parseLong(requireNonNullElse(response.getHeader("Tao-Stale-Ms"), "0")),
                    Ticket.parse(requireNonNullElse(response.getHeader("Tao-Ticket"), "")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String withQuery(String path, ObjectNode parameters) {
        var uri = new QueryStringEncoder(path);
        parameters.properties().forEach(parameter -> {
            JsonNode value = parameter.getValue();
            List<String> texts = (value.isArray() ? value.valueStream() : Stream.of(value))
                    .map(JsonNode::asText)
                    .toList();
            // Ids are joined with commas, and lists are repeated.
            (parameter.getKey().equals("id2") ? List.of(String.join(",", texts)) : texts)
                    .forEach(text -> uri.addParam(parameter.getKey(), text));
        });
        return uri.toString();
    }
}
