package dev.tao.server.graphql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.server.testing.BareQueryContext;
import dev.tao.system.fuzz.EmptyGraph;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Samples;
import dev.tao.system.fuzz.TextTarget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** A line of variables, and then a query. It must be refused, or run to a reply in JSON that has no internal error. */
public final class QueriesTarget implements TextTarget {
    private static final ObjectReader VARIABLES = new JsonMapper().readerFor(Map.class);

    private final GraphTypes types = new GraphTypes(Samples.SCHEMA, new Workers());

    @Override
    public List<String> texts() {
        return List.of("""
            {"id": "7", "n": 5, "no": false}
            query Q($id: ID!, $n: Int = 3, $no: Boolean = true) { thing(id: $id) { name size made photo
              holds(first: $n, low: 1, high: 9) @skip(if: $no) { count(limit: 9) has(id: $id) nodes { ...F } pageInfo { hasNextPage } } } }
            fragment F on thing { id __typename }""", """
            {"not": [{"id": 1, "list": "holds"}]}
            query($not: [ListName!]) { a: thing(id: 7) { dearest { edges { cursor node { name } } }
              holds(except: $not) { feed(of: ["held_by"], self: true, except_via: [{id: "1", list: "holds"}], first: 2) { edges { node { ... on thing { weight } } } } } } }""", """
            {}
            { shop(name: "Ad\\u00e9") { id } s: shop(id: 3) { sign { name } sells { sums { price } } } __type(name: "shop") { fields { name } } }""");
    }

    @Override
    public int everydayInputs() {
        return 60;
    }

    @Override
    public boolean check(String text) {
        String[] parts = text.split("\n", 2);
        Map<String, Object> variables;
        try {
            variables = VARIABLES.readValue(parts[0]);
        } catch (JsonProcessingException notJson) {
            return false;
        }
        if (variables == null || parts.length < 2) {
            return false;
        }
        var request = new GraphQlRequest(parts[1], null, variables);
        Optional<QueryResult> result =
                Parsing.attempt(Parsing.Budget.SEARCH, text.length(), TaoException.class, () -> run(request));
        result.ifPresent(ran -> {
            var bytes = new ByteWriter();
            ran.toJson().forEach(bytes::raw);
            JsonNode reply = Parsing.json(bytes.toArray());
            Parsing.require(
                    reply.has("data")
                            && !reply.path("errors").findValuesAsText("code").contains(ErrorCode.INTERNAL.code()),
                    "the reply is %s",
                    reply);
        });
        return result.isPresent();
    }

    private QueryResult run(GraphQlRequest request) {
        Tao tao = new EmptyGraph().tao();
        BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        CompletableFuture<QueryResult> result = Planner.plan(types, request).run(request, new BareQueryContext() {
            @Override
            public <T> CompletableFuture<Result<T>> submit(ReadOp<T> op) {
                return tao.submit(op);
            }

            @Override
            public void execute(Runnable task) {
                tasks.add(task);
            }
        });
        try {
            while (!result.isDone()) {
                tasks.take().run();
            }
        } catch (InterruptedException e) {
            throw new AssertionError("the query never ended", e);
        }
        return result.join();
    }
}
