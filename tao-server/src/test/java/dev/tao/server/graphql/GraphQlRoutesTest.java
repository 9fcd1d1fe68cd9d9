package dev.tao.server.graphql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.internal.admin.Admin;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.server.testing.BareQueryContext;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link QueryPropertyTest} leaves out: values, requests, errors, limits, freshness and changes of the schema. */
class GraphQlRoutesTest {
    private static final String SCHEMA = """
            objects:
              user: {fields: {name: string, boss: {type: id, ref: user}, key: {type: bytes, unique: true}, number: {type: int, unique: true}%s}}
              thing: {fields: {real: float, flag: bool, at: time, owner: {type: id, unique: true}}}
            associations:
              follows: {from: user, to: user}
              owns: {from: user, to: any}
            """;
    private static final String RESPONSE_TYPE = "application/graphql-response+json";

    @AutoClose
    private static TestCluster cluster;

    private static Http http;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, SCHEMA.formatted(""), 4, 16 << 20);
        http = new Http(cluster.httpUrl());
        cluster.tao()
                .transaction(
                        Op.objPut(
                                "user",
                                1,
                                Fields.of(
                                        "name",
                                        "<\"Ada\"\n\uD83D\uDE00",
                                        "key",
                                        new byte[] {-1, 0},
                                        "number",
                                        Long.MIN_VALUE)),
                        Op.objPut("user", 2, Fields.of("name", "Bob", "boss", 3)),
                        Op.objPut("user", 3, Fields.of("name", "Eve")),
                        Op.objPut("user", 4, Fields.of("name", "x".repeat(1_000_000))),
                        Op.objPut(
                                "thing",
                                2,
                                Fields.of("real", 0.5, "flag", true, "at", 1000).with("owner", Long.MAX_VALUE)),
                        Op.assocAdd(1, "follows", 2, 20, Fields.NONE),
                        Op.assocAdd(1, "follows", 3, 10, Fields.NONE),
                        Op.assocAdd(1, "owns", 2, 20, Fields.NONE),
                        Op.assocAdd(1, "owns", 3, 10, Fields.NONE));
    }

    @Test
    void everyKindOfValueIsTheSameColdAndWarmAndAsAnArgument() {
        String query = """
                query($key: Bytes, $number: Long, $owner: ID) {
                  user(id: 1) { name key number } thing(id: 2) { real flag at owner }
                  byKey: user(key: $key) { id } byNumber: user(number: $number) { id } byLiteral: user(number: -9223372036854775808) { id } byOwner: thing(owner: $owner) { id }
                }""";
        JsonNode expected = Http.parse("""
                {"data": {"user": {"name": "<\\"Ada\\"\\n\uD83D\uDE00", "key": "/wA=", "number": -9223372036854775808},
                  "thing": {"real": 0.5, "flag": true, "at": 1000, "owner": "9223372036854775807"},
                  "byKey": {"id": "1"}, "byNumber": {"id": "1"}, "byLiteral": {"id": "1"}, "byOwner": {"id": "2"}}}""");

        for (String path : List.of("/graphql?consistency=latest", "/graphql")) {
            assertThat(http.graphQlAt(
                                    path,
                                    query,
                                    Map.of("key", "/wA=", "number", "" + Long.MIN_VALUE, "owner", Long.MAX_VALUE))
                            .expect(200))
                    .isEqualTo(expected);
        }
    }

    @Test
    void oneTextServesEachOfItsOperationsAndConditionsByPostAndGet() {
        String text =
                "query A($more: Boolean = false) { user(id: 2) { id name @include(if: $more) } } query B { __typename __type(name: \"thing\") { kind } }";
        String url = "/graphql?query=" + URLEncoder.encode(text, UTF_8) + "&operationName=";

        assertThat(http.get(url + "A").text()).isEqualTo("{\"data\":{\"user\":{\"id\":\"2\"}}}\n");
        assertThat(http.get(url + "A&variables=%7B%22more%22:true%7D")
                        .expect(200)
                        .at("/data/user/name")
                        .textValue())
                .isEqualTo("Bob");
        assertThat(http.get(url + "A&variables=%7B%22more%22:null%7D")
                        .expect(200)
                        .has("data"))
                .isFalse();
        assertThat(http.get(url + "B").expect(200))
                .isEqualTo(Http.json("{'data': {'__typename': 'Query', '__type': {'kind': 'OBJECT'}}}"));
        assertRefused(http.graphQl(text, Map.of()), 200, "invalid_request", "operation name");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            { user(id: 1) { nick } }                                   | invalid_request | 'nick'
            { user(id: 1) {                                            | invalid_request | syntax
            mutation { x }                                             | invalid_request | Mutation
            { user { id } }                                            | invalid_request | exactly one of id, key, number
            { user(id: 1, number: 2) { id } }                          | invalid_request | exactly one
            { user(id: "-1") { id } }                                  | invalid_request | "-1"
            { user(key: "!") { id } }                                  | invalid_request | base64
            { follows(id: 1, first: 0) { nodes { id } } }              | invalid_request | first must be at least 1
            { follows(id: 1, low: 1.5) { count } }                     | invalid_request | whole number
            query($id: ID!) { user(id: $id) { id } }                   | invalid_request | 'id'
            { follows(id: 1, except: {id: 1, list: "x"}) { nodes { id } } } | unknown_type | follows, owns
            { follows(id: 1, first: 200) { nodes { follows(first: 100) { nodes { id } } } } } | too_large | 20401 reads
            { follows(id: 1, first: 99) { nodes { follows(first: 6000) { edges { id2 } } } } } | too_large | values
            { follows(id: 1) { nodes { follows { feed(of: "owns") { edges { id2 } } } } } } | too_large | reads
            { __schema { types { fields { type { fields { name } } } } } } | too_large | __Type.fields
            """)
    void aQueryThatCannotRunIsRefusedWithItsCause(String query, String code, String inMessage) {
        assertRefused(http.graphQl(query, Map.of()), 200, code, inMessage);

        Http.Response modern = http.graphQl(query, Map.of(), "Accept", RESPONSE_TYPE + ", application/json;q=0.9");
        assertRefused(modern, 400, code, inMessage);
        assertThat(modern.headers()).containsEntry("content-type", RESPONSE_TYPE);
    }

    @Test
    void aRequestThatIsNoGraphQlIsRefusedWhateverItAccepts() {
        assertRefused(
                http.send("POST", "/graphql", "{ user(id: 1) { id } }"), 400, "invalid_request", "not valid JSON");
        assertRefused(http.send("POST", "/graphql", ""), 400, "invalid_request", "query must be a string");
        assertRefused(
                http.send("POST", "/graphql", "{'query': '{__typename}', 'variables': []}"),
                400,
                "invalid_request",
                "variables");
        assertRefused(
                http.send("POST", "/graphql", "{'query': '{__typename}', 'vars': {}}"),
                400,
                "invalid_request",
                "\"vars\"");
        assertRefused(
                http.graphQlAt("/graphql?consistency=strong", "{__typename}", Map.of()),
                400,
                "invalid_request",
                "latest");
        assertRefused(
                http.graphQl("{__typename}", Map.of(), "Tao-Ticket", "hello"), 400, "invalid_request", "not a ticket");
        assertRefused(
                new Http(cluster.leader().httpUrl()).graphQl("{__typename}", Map.of()), 503, "unavailable", "leader");
        http.graphQl("{__typename}", Map.of(), "Origin", "https://example.com")
                .expectProblem(403, "forbidden", "Origin");
    }

    @Test
    void depthAndSizeAreBoundedAlsoThroughFragments() {
        IntFunction<String> nested =
                depth -> "{ user(id: 2) {" + " boss {".repeat(depth - 2) + " id" + " }".repeat(depth);
        String doubling = IntStream.range(0, 40)
                .mapToObj(i ->
                        "fragment F%d on user { a: boss { ...F%d } b: boss { ...F%d } }".formatted(i, i + 1, i + 1))
                .collect(Collectors.joining(" "));
        IntFunction<String> wide = fields -> IntStream.range(0, fields)
                .mapToObj(i -> "a" + i + ": __typename")
                .collect(Collectors.joining(" ", "{", "}"));

        assertThat(http.graphQl(nested.apply(20), Map.of()).expect(200))
                .isEqualTo(Http.json("{'data': {'user': {'boss': {'boss': null}}}}"));
        assertThat(http.graphQl(wide.apply(1000), Map.of()).expect(200).get("data"))
                .hasSize(1000);
        assertRefused(http.graphQl(nested.apply(21), Map.of()), 200, "too_large", "depth");
        assertRefused(http.graphQl(wide.apply(1001), Map.of()), 200, "too_large", "1,001");
        assertRefused(http.graphQl(nested.apply(2000), Map.of()), 200, "too_large", "deep");
        assertRefused(http.graphQl("{" + " a".repeat(20_000) + "}", Map.of()), 200, "too_large", "15,000");
        assertRefused(
                http.graphQl("{ user(id: 2) { ...F0 } } " + doubling + " fragment F40 on user { id }", Map.of()),
                200,
                "too_large",
                "exceeds");
        assertRefused(http.graphQl("{ __typename }" + " ".repeat(70_000), Map.of()), 200, "too_large", "characters");
    }

    @Test
    void aResultPastItsLimitIsGivenUpButUnselectedFieldsDoNotCount() {
        BiFunction<Integer, String, String> copies = (count, field) -> IntStream.range(0, count)
                .mapToObj(i -> "a" + i + ": user(id: 4) { " + field + " }")
                .collect(Collectors.joining(" ", "{", "}"));

        for (String path : List.of("/graphql?consistency=latest", "/graphql")) {
            JsonNode large =
                    http.graphQlAt(path, copies.apply(18, "name"), Map.of()).expect(200);

            assertThat(large.at("/errors/0/extensions/code").textValue()).isEqualTo("too_large");
            assertThat(large.get("data").isNull()).isTrue();
            assertThat(http.graphQlAt(path, copies.apply(18, "id"), Map.of())
                            .expect(200)
                            .get("data"))
                    .hasSize(18);
        }
    }

    @Test
    void aFailedReadIsAnErrorAtItsPathAndTheRestStands() {
        JsonNode reply = http.graphQl(
                        "{ owns(id: 1) { nodes { id } } nobody: user(id: 99) { follows(after: \"x\") { nodes { id } } } }",
                        Map.of())
                .expect(200);

        assertThat(reply.get("data")).isEqualTo(Http.json("{'owns': {'nodes': [null, {'id': '3'}]}, 'nobody': null}"));
        assertThat(reply.get("errors")).singleElement().satisfies(error -> {
            assertThat(error.get("path")).isEqualTo(Http.json("['owns', 'nodes', 0]"));
            assertThat(error.at("/extensions/code").textValue()).isEqualTo("ambiguous_id");
        });
    }

    @Test
    void introspectionNamesOnlyTheDirectivesThatAreHonoured() {
        assertThat(http.graphQl("{ __schema { directives { name } } }", Map.of())
                        .expect(200)
                        .findValuesAsText("name"))
                .containsExactlyInAnyOrder("include", "skip", "deprecated", "specifiedBy", "oneOf");
    }

    @Test
    void theMissesOfEachLevelAreSentTogether() {
        var context = new HeldReads();
        CompletableFuture<QueryResult> result = run(
                "{ user(id: 1) { name follows { count nodes { boss { name } follows { count has(id: 1) } } } } }",
                context);

        assertThat(context.answerAll()).containsExactlyInAnyOrder("obj_get", "assoc_range", "assoc_count");
        assertThat(context.answerAll())
                .containsExactlyInAnyOrder(
                        "obj_get", "obj_get", "assoc_count", "assoc_count", "assoc_get", "assoc_get");
        assertThat(context.answerAll()).containsExactly("obj_get");
        assertThat(result.getNow(null).code()).isNull();
    }

    @Test
    void aLongQueryLetsOthersGoFirstAndInTheEndBeginsNoMoreReads() {
        var context = new SlowReads();
        String counts =
                IntStream.range(0, 20).mapToObj(n -> "c" + n + ": count").collect(Collectors.joining(" "));

        CompletableFuture<QueryResult> result = run("{ follows(id: 1) { " + counts + " } }", context);
        assertThat(context.reads).isEqualTo(1);
        while (!context.tasks.isEmpty()) {
            context.tasks.remove().run();
        }

        assertThat(context.reads).isEqualTo(QueryLimits.TIME.toSeconds());
        assertThat(result.getNow(null).code()).isEqualTo(ErrorCode.UNAVAILABLE);
    }

    @Test
    void fieldsThatAreReadAndNotSelectedDoNotCountAsResult() {
        String large = IntStream.range(0, 20)
                .mapToObj(n -> "u" + n + ": object(id: 4) { version }")
                .collect(Collectors.joining(" "));
        var context = new HeldReads();

        CompletableFuture<QueryResult> result = run("{ " + large + " }", context);
        context.answerAll();

        assertThat(result.getNow(null).code()).isNull();
    }

    @Test
    void aFeedOfNoListsAndTooManyTimedCountsAreRefusedBeforeTheyRun() {
        assertRefused(
                http.graphQl(
                        "{ follows(id: 99, first: 1) { nodes { follows { feed(of: []) { edges { id2 } } } } } }",
                        Map.of()),
                200,
                "invalid_request",
                "feed");
        assertRefused(
                http.graphQl(
                        "{ follows(id: 1, first: 700) { nodes { follows(low: 0) { a: count b: count c: count } } } }",
                        Map.of()),
                200,
                "too_large",
                "reads");
    }

    @Test
    void theSchemaFollowsAnOnlineChangeAndSoDoesACachedPlan() {
        String query = "{ user(id: 3) { nick } }";
        assertRefused(http.graphQl(query, Map.of()), 200, "invalid_request", "'nick'");

        change(", nick: {type: string, default: one}");
        assertThat(http.graphQl(query, Map.of())
                        .expect(200)
                        .at("/data/user/nick")
                        .textValue())
                .isEqualTo("one");
        change(", nick: {type: string, default: two}");
        assertThat(http.graphQl(query, Map.of())
                        .expect(200)
                        .at("/data/user/nick")
                        .textValue())
                .isEqualTo("two");
        change("");
        assertRefused(http.graphQl(query, Map.of()), 200, "invalid_request", "'nick'");
    }

    private static CompletableFuture<QueryResult> run(String query, QueryContext context) {
        var request = new GraphQlRequest(query, null, Map.of());
        return new PlanCache().planOf(request, cluster.tao().schema()).join().run(request, context);
    }

    /** Answers at once, and each read takes a second on its clock. */
    private static final class SlowReads extends BareQueryContext {
        private final Queue<Runnable> tasks = new ArrayDeque<>();
        private long reads;

        @Override
        public <T> CompletableFuture<Result<T>> submit(ReadOp<T> op) {
            reads++;
            return CompletableFuture.completedFuture(cluster.tao().execute(op));
        }

        @Override
        public long nanoTime() {
            return TimeUnit.SECONDS.toNanos(reads);
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }
    }

    /** Answers only when it is told to, and its clock stands still. */
    private static final class HeldReads extends BareQueryContext {
        private final List<String> names = new ArrayList<>();
        private final List<Runnable> answers = new ArrayList<>();

        List<String> answerAll() {
            List<String> sent = List.copyOf(names);
            List<Runnable> due = List.copyOf(answers);
            names.clear();
            answers.clear();
            due.forEach(Runnable::run);
            return sent;
        }

        @Override
        public <T> CompletableFuture<Result<T>> submit(ReadOp<T> op) {
            var held = new CompletableFuture<Result<T>>();
            names.add(op.name());
            answers.add(() -> held.complete(cluster.tao().execute(op)));
            return held;
        }

        @Override
        public long nanoTime() {
            return 0;
        }
    }

    private static void change(String moreFields) {
        try (Admin admin = Admin.connect(cluster.address())) {
            admin.alter(admin.schema().version(), SchemaFile.parse(SCHEMA.formatted(moreFields)), Set.of());
        }
    }

    private static void assertRefused(Http.Response reply, int status, String code, String inMessage) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.json().has("data")).as(reply.text()).isFalse();
        assertThat(reply.json().at("/errors/0/message").textValue()).contains(inMessage);
        assertThat(reply.json().at("/errors/0/extensions/code").textValue()).isEqualTo(code);
    }
}
