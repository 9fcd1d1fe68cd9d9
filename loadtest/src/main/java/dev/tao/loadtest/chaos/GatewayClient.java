package dev.tao.loadtest.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Page;
import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.client.Totals;
import dev.tao.loadtest.chaos.GatewayConnection.Operation;
import dev.tao.loadtest.chaos.GatewayConnection.Reply;
import dev.tao.loadtest.history.CheckedClient;
import dev.tao.loadtest.history.Precondition;
import dev.tao.loadtest.history.QueryEvent.Found;
import dev.tao.loadtest.history.ReadRequest;
import dev.tao.loadtest.history.RowKey;
import dev.tao.loadtest.history.WriteStep;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Schema;
import dev.tao.schema.write.Inverse;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through one follower's HTTP gateway, as an end user's requests would: it keeps the tickets of its writes and
 * sends them with its reads, since a gateway that restarts forgets them. It belongs to the traffic's loop.
 */
final class GatewayClient implements CheckedClient {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String OBJECTS = "/v1/objects/{type}";
    private static final String LIST = "/v1/assocs/{id1}/{atype}";
    private static final String TRANSACTIONS = "/v1/transactions";

    private final GatewayConnection gateway;
    private final GraphQlQueries graphQl;
    private final HttpRowCodec json;
    private final RandomGenerator random;
    private Ticket written = Ticket.NONE;

    GatewayClient(Vertx vertx, int port, Schema schema, RandomGenerator random, Duration deadline) {
        this.gateway = new GatewayConnection(vertx, port, deadline);
        this.json = new HttpRowCodec(schema);
        this.graphQl = new GraphQlQueries(json);
        this.random = random;
    }

    @Override
    public CompletableFuture<Result<Page<Row>>> rows(
            RowKey list, ReadRequest request, @Nullable String cursor, Freshness freshness) {
        if (request instanceof ReadRequest.Span span) {
            ObjectNode range = list(list)
                    .put("limit", span.limit())
                    .put("order", span.ascending() ? "asc" : "desc")
                    .put("pos", span.pos())
                    .put("low", span.low())
                    .put("high", span.high());
            return readPage(get("assoc_range", LIST, after(range, cursor)), freshness, json::row);
        }
        List<Long> id2s = ((ReadRequest.Among) request).id2s();
        if (id2s.size() > 1) {
            ObjectNode among = list(list);
            id2s.forEach(among.putArray("id2")::add);
            return readPage(get("assoc_get", LIST, among), freshness, json::row);
        }
        RowKey rowKey = list.to(id2s.get(0));
        return read(get(rowKey.isObject() ? "obj_get" : "assoc_get", pathOf(rowKey), row(rowKey)), freshness)
                .thenApply(
                        reply -> reply.holding(new Page<>(rowIn(reply).stream().toList(), null)));
    }

    @Override
    public CompletableFuture<Result<Long>> count(RowKey list, Freshness freshness) {
        ObjectNode arguments = list(list);
        // Otherwise it would wait for as long as the new sum is being filled.
        if (SchemaChanges.addsASumTo(list.type())) {
            arguments.put("sums", false);
        }
        return readCount(arguments, freshness)
                .thenApply(reply ->
                        reply.holding(reply.orThrow().body().required("count").longValue()));
    }

    @Override
    public CompletableFuture<Totals> totals(RowKey list, Freshness freshness) {
        return readCount(list(list), freshness)
                .thenApply(reply -> new Totals(
                        reply.orThrow().body().required("count").longValue(),
                        reply.body()
                                .path("sums")
                                .propertyStream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey, sum -> sum.getValue().longValue()))));
    }

    /** A URL names the field, and a batch has it as a value. */
    @Override
    public CompletableFuture<Optional<Row>> find(String type, String field, String value, Freshness freshness) {
        boolean inBatch = isNextInBatch();
        ObjectNode arguments = JSON.createObjectNode().put("type", type);
        return read(
                        get(
                                "obj_find",
                                OBJECTS,
                                inBatch
                                        ? arguments.put("field", field).put("value", value)
                                        : arguments.put(field, value)),
                        freshness,
                        inBatch)
                .thenApply(this::rowIn);
    }

    @Override
    public CompletableFuture<Result<Page<Found>>> query(Query query, @Nullable String cursor) {
        if (random.nextBoolean()) {
            return gateway.read(graphQl.request(query, cursor), written)
                    .thenApply(reply ->
                            reply.holding(graphQl.pageIn(reply.orThrow().body(), query)));
        }
        RowKey list = query.list();
        RowKey other = query.other();
        ObjectNode page = after(JSON.createObjectNode().put("limit", query.limit()), cursor);
        Freshness freshness = query.freshness();
        return switch (query.kind()) {
            case EXPAND ->
                readPage(
                        get("assoc_range", LIST, page.put("expand", true).setAll(list(list))),
                        freshness,
                        edge -> Found.of(
                                json.row(edge), edge.hasNonNull("object") ? json.row(edge.get("object")) : null));
            case EXCEPT -> {
                page.putArray("except").add(other.id() + "/" + other.type());
                yield readPage(
                        get("assoc_range", LIST, page.setAll(list(list))),
                        freshness,
                        edge -> Found.of(json.row(edge), null));
            }
            case INTERSECT -> {
                page.putArray("list").add(list.id() + "/" + list.type()).add(other.id() + "/" + other.type());
                yield readPage(
                        get("intersect", "/v1/intersect", page),
                        freshness,
                        id -> new Found(list.to(id.asLong()), null, null));
            }
            case FEED ->
                readPage(
                        get(
                                "feed",
                                "/v1/feed/{id}/{via}/{atype}",
                                page.put("id", list.id())
                                        .put("via", list.type())
                                        .put("atype", other.type())),
                        freshness,
                        edge -> Found.of(json.row(edge), null));
        };
    }

    @Override
    public CompletableFuture<Page<Change>> changes(String cursor, int limit) {
        Operation changes =
                get("changes", "/v1/changes", after(JSON.createObjectNode().put("limit", limit), cursor));
        return gateway.read(changes, Ticket.NONE)
                .thenApply(reply -> pageOf(reply.orThrow().body(), "changes", json::change));
    }

    @Override
    public CompletableFuture<Result<List<StepReply>>> write(Submission write) {
        List<Operation> steps =
                write.steps().stream().map(GatewayClient::encode).toList();
        Operation whole = steps.size() == 1 ? steps.get(0) : together("transaction", TRANSACTIONS, steps);
        return gateway.write(whole, write.key(), write.ticket()).thenApply(answer -> {
            written = written.and(answer.orThrow().ticket());
            List<Reply> replies = steps.size() == 1
                    ? List.of(answer)
                    : IntStream.range(0, steps.size()).mapToObj(answer::element).toList();

            return new Result<>(
                    replies.stream().map(this::stepReplyOf).toList(),
                    replies.get(0).stamp(),
                    0,
                    false,
                    statusOf("inverse", replies),
                    answer.ticket(),
                    statusOf("derived", List.of(answer)));
        });
    }

    private static Inverse statusOf(String key, List<Reply> replies) {
        List<String> said =
                replies.stream().map(reply -> reply.body().path(key).asText()).toList();
        return said.contains("pending") ? Inverse.PENDING : said.contains("done") ? Inverse.DONE : Inverse.NONE;
    }

    private StepReply stepReplyOf(Reply reply) {
        JsonNode body = reply.orThrow().body();
        if (body.has("deleted")) {
            return new StepReply(body.get("deleted").booleanValue() ? Outcome.DELETED : Outcome.ABSENT, null);
        }
        if (body.has("exists")) {
            return new StepReply(body.get("exists").booleanValue() ? Outcome.UNCHANGED : Outcome.ABSENT, null);
        }
        return new StepReply(reply.status() == 201 ? Outcome.CREATED : Outcome.REPLACED, json.row(body));
    }

    private Optional<Row> rowIn(Reply reply) {
        return reply.status() == 404
                ? Optional.empty()
                : Optional.of(json.row(reply.orThrow().body()));
    }

    private CompletableFuture<Reply> readCount(ObjectNode arguments, Freshness freshness) {
        return read(get("assoc_count", LIST + "/count", arguments), freshness);
    }

    private <T> CompletableFuture<Result<Page<T>>> readPage(
            Operation operation, Freshness freshness, Function<JsonNode, T> item) {
        String key = operation.name().equals("intersect") ? "ids" : "assocs";
        return read(operation, freshness)
                .thenApply(reply -> reply.holding(pageOf(reply.orThrow().body(), key, item)));
    }

    /** Some reads go as a batch of one, which the gateway parses and answers with other code. */
    private boolean isNextInBatch() {
        return random.nextInt(4) == 0;
    }

    private CompletableFuture<Reply> read(Operation operation, Freshness freshness) {
        return read(operation, freshness, isNextInBatch());
    }

    private CompletableFuture<Reply> read(Operation operation, Freshness freshness, boolean inBatch) {
        if (freshness.latest()) {
            operation.arguments().put("consistency", "latest");
        }
        if (freshness.staleMsMax() != Long.MAX_VALUE) {
            operation.arguments().put("max_staleness", freshness.staleMsMax());
        }
        Ticket ticket = written.and(freshness.ticket());
        return inBatch
                ? gateway.read(together("batch", "/v1/batch", List.of(operation)), ticket)
                        .thenApply(batch -> batch.orThrow().element(0))
                : gateway.read(operation, ticket);
    }

    private static Operation encode(WriteStep step) {
        RowKey rowKey = step.rowKey();
        String kind = rowKey.isObject() ? "obj_" : "assoc_";
        ObjectNode arguments = row(rowKey);
        step.time().ifPresent(time -> arguments.put("time", time));
        if (!step.fields().isEmpty()) {
            arguments.set(step.kind() == WriteStep.Kind.ADD ? "add" : "fields", HttpRowCodec.toJson(step.fields()));
        }
        if (step.condition() instanceof Precondition.Exists wanted) {
            arguments.put("if_exists", wanted.exists());
        } else if (step.condition() instanceof Precondition.AtVersion wanted) {
            arguments.put("if_version", wanted.version());
        }
        return switch (step.kind()) {
            case PUT ->
                new Operation(kind + (rowKey.isObject() ? "put" : "add"), HttpMethod.PUT, pathOf(rowKey), arguments);
            case ALLOCATE ->
                new Operation("obj_add", HttpMethod.POST, OBJECTS, arguments.set("near", arguments.remove("id")));
            case PATCH, ADD -> new Operation(kind + "update", HttpMethod.PATCH, pathOf(rowKey), arguments);
            case DELETE -> new Operation(kind + "delete", HttpMethod.DELETE, pathOf(rowKey), arguments);
            case CHANGE_TYPE ->
                new Operation(
                        "assoc_change_type",
                        HttpMethod.POST,
                        pathOf(rowKey) + "/change-type",
                        arguments.put("to", step.target().type()));
            case REQUIRE ->
                new Operation(
                        rowKey.isObject() ? "require_object" : "require_assoc",
                        HttpMethod.POST,
                        TRANSACTIONS,
                        arguments);
            case IMPORT, ERASE -> throw new IllegalArgumentException(step + " is only sent through the Java client");
        };
    }

    private static Operation together(String name, String path, List<Operation> operations) {
        ObjectNode body = JSON.createObjectNode();
        operations.stream().map(Operation::asElement).forEach(body.putArray("ops")::add);
        return new Operation(name, HttpMethod.POST, path, body);
    }

    private static Operation get(String name, String path, ObjectNode arguments) {
        return new Operation(name, HttpMethod.GET, path, arguments);
    }

    private static <T> Page<T> pageOf(JsonNode body, String key, Function<JsonNode, T> item) {
        return new Page<>(
                body.required(key).valueStream().map(item).toList(),
                body.required("next").textValue());
    }

    private static String pathOf(RowKey row) {
        return row.isObject() ? OBJECTS + "/{id}" : LIST + "/{id2}";
    }

    private static ObjectNode row(RowKey row) {
        return row.isObject()
                ? JSON.createObjectNode().put("type", row.type()).put("id", row.id())
                : list(row).put("id2", row.id2());
    }

    private static ObjectNode list(RowKey list) {
        return JSON.createObjectNode().put("id1", list.id()).put("atype", list.type());
    }

    private static ObjectNode after(ObjectNode arguments, @Nullable String cursor) {
        return cursor == null ? arguments : arguments.put("after", cursor);
    }
}
