package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.protocol.Limits;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.system.fuzz.EmptyGraph;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Samples;
import dev.tao.system.fuzz.Target;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A request to the API: a line with its method and its URL, and then its body. It must get a reply in JSON
 * that is no 500, and the hit path must make of a URL what the general path does.
 */
public final class RequestsTarget implements Target {
    private static final RequestOptions CALLER = new RequestOptions(Ticket.NONE, null);

    private final List<String> requests;

    private RequestsTarget(String... requests) {
        this.requests = List.of(requests);
    }

    public static Target ofUrls() {
        return new RequestsTarget(
                "GET /v1/objects/thing/7",
                "GET /v1/objects/9223372036854775807",
                "GET /v1/objects/shop?name=Caf%C3%A9+x",
                "GET /v1/objects/thing/7?fields=name,size&consistency=latest&max_staleness=500",
                "GET /v1/objects/thing?limit=5&cursors=true",
                "GET /v1/assocs/7/holds",
                "GET /v1/assocs/7/dearest?limit=20",
                "GET /v1/assocs/7/holds/9",
                "GET /v1/assocs/7/holds/count",
                "GET /v1/assocs/7/sells/count",
                "GET /v1/assocs/7/holds/count?high=9&low=-1&limit=3&sums=false",
                "GET /v1/assocs/7/holds?id2=1,2&order=asc&high=5",
                "GET /v1/assocs/7/holds?except=8/held_by&expand=true&fields=name",
                "GET /v1/intersect?list=7/holds&list=9/held_by&limit=3",
                "GET /v1/feed/7/holds/holds,held_by?self=true&except_via=7/held_by&low=1",
                "GET /v1/jobs/3-ff",
                "GET /v1/changes?limit=5&wait=100&type=thing,holds",
                "DELETE /v1/objects/thing/7?if_version=3",
                "DELETE /v1/assocs/7/holds/9?if_exists=true",
                "GET /v1/assocs/7/holds?pos=2");
    }

    public static Target ofBodies() {
        return new RequestsTarget(
                """
            POST /v1/objects/thing
            {"near": "7", "fields": {"name": "\\u00e9", "size": -1, "weight": 1.5e3, "sold": true, "photo": "AQI=", "owner": 9, "made": "2030-01-31T12:00:00Z"}}""",
                """
            PATCH /v1/objects/thing/7
            {"add": {"size": 1, "weight": 0.5}, "fields": {"name": null}, "if_version": "3"}""",
                """
            PUT /v1/assocs/7/sells/9
            {"time": 5, "fields": {"price": 3}, "if_exists": false}""",
                "POST /v1/assocs/7/holds/9/change-type\n{\"to\": \"held_by\"}",
                "POST /v1/objects/shop/7/erase\n{\"shared_edges\": \"keep\"}",
                """
            POST /v1/batch
            {"ops": [{"op": "obj_find", "type": "shop", "field": "name", "value": "x", "fields": ["name"]},
             {"op": "assoc_get", "id1": 7, "atype": "holds", "id2": [1, "2"]}, {"op": "intersect", "list": ["7/holds", "8/holds"]},
             {"op": "obj_put", "type": "shop", "id": 7, "fields": {"until": 1900000000000}}]}""",
                """
            POST /v1/transactions
            {"ops": [{"op": "obj_add", "type": "thing"}, {"op": "obj_add", "type": "shop", "near": "$0", "fields": {"sign": "$0"}},
             {"op": "assoc_add", "id1": "$1", "atype": "sells", "id2": "$0"},
             {"op": "require_object", "type": "thing", "id": 7, "if_version": 3},
             {"op": "assoc_update", "id1": 7, "atype": "holds", "id2": 9, "time": 1}]}""");
    }

    @Override
    public List<Blob> seeds() {
        return requests.stream().map(Blob::utf8).toList();
    }

    @Override
    public int everydayInputs() {
        return 300;
    }

    @Override
    public boolean check(byte[] input) {
        // As Netty does, this makes a character of each byte.
        String[] parts = new String(input, ISO_8859_1).split("\n", 2);
        String[] line = parts[0].split(" ", 3);
        RequestBody body = parts.length < 2 ? RequestBody.EMPTY : asBody(parts[1].getBytes(ISO_8859_1));
        if (line.length < 2) {
            return false;
        }
        Parsing.same(
                attempt(input, () -> JsonBody.parse(body).size()),
                attempt(input, () -> JsonBody.parseToMap(body).size()));

        var graph = new EmptyGraph();
        Optional<String> operation = attempt(input, () -> serve(graph.tao(), line[0], line[1], body));
        if (line[0].equals("GET") && body.isEmpty()) {
            attempt(input, () -> Optional.ofNullable(PlainGet.parse(line[1], Samples.SCHEMA)))
                    .flatMap(get -> get)
                    .ifPresent(get -> {
                        Parsing.same(Optional.of(get.operation()), operation);
                        Parsing.same(
                                Optional.of(get.read()),
                                graph.calls().stream().findFirst().map(call -> ((ClientCall.Query) call).read()));
                    });
        }
        return !graph.calls().isEmpty();
    }

    /** A body of an odd length is cut in the middle, which may be inside a character. */
    private static RequestBody asBody(byte[] bytes) {
        int middle = bytes.length / 2;
        return bytes.length % 2 == 0
                ? RequestBody.of(bytes)
                : new RequestBody(
                        List.of(Arrays.copyOf(bytes, middle), Arrays.copyOfRange(bytes, middle, bytes.length)));
    }

    private static <T> Optional<T> attempt(byte[] input, Supplier<T> parser) {
        return Parsing.attempt(Parsing.Budget.TEXT, input.length, TaoException.class, parser);
    }

    /** Takes the router's steps, which need a connection there, and returns the operation's name. */
    private static String serve(Tao tao, String method, String uri, RequestBody body) {
        String[] url = uri.split("\\?", 2);
        RequestTarget target = RequestTarget.parse(url[0]).withQuery(url.length < 2 ? null : url[1]);
        if (url[0].equals("/v1/transactions")) {
            run(tao, TransactionPlan.of(tao, body), Args.ofUrl(Route.of(OperationTable.TRANSACTIONS), target));
            return "transaction";
        }
        if (url[0].equals("/v1/batch")) {
            JsonBody.operations(body, "a batch", Limits.BATCH_OPS).forEachRemaining(element -> {
                Args args = Args.ofJson(element);
                run(tao, OperationTable.named(args).checkedAgainst(element).plan(tao, args), args);
            });
            return "batch";
        }
        for (Route route : OperationTable.BY_ROUTE.keySet()) {
            Args args = route.method().name().equals(method) && route.matches(target.segments())
                    ? HttpRouter.argsOf(route, target)
                    : null;
            if (args != null) {
                HttpOperation operation = HttpOperation.choose(OperationTable.BY_ROUTE.get(route), args);
                args.complete(operation.name(), operation.parameters(), operation.bodyKeys(), JsonBody.parse(body));
                run(tao, operation.plan(tao, args), args);
                return operation.name();
            }
        }
        throw new TaoException(ErrorCode.NOT_FOUND, "no route");
    }

    private static void run(Tao tao, OperationPlan<?> plan, Args args) {
        var out = new JsonOut();
        Reply reply = plan.run(tao, args, CALLER).join();
        out.write(reply::writeBody);
        JsonNode json = Parsing.json(out.finish().getBytes());
        Parsing.require(reply.status() < 500, "the reply is %s", json);
    }
}
