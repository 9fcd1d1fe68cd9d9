package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.client.WriteOp;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A link aggregator's data layer, over HTTP and in Java. Ids that are equal modulo 8 share a shard. */
class IndexRoutesTest {
    private static final String SCHEMA = """
            objects:
              user:
                fields:
                  username: {type: string, unique: ignore_case}
                  email: {type: string, unique: true}
                  badge: {type: int, unique: true}
                  value: {type: bytes, unique: true}
                  type: {type: id, unique: true}
                  karma: {type: int, default: 10}
                  weight: float
                  about: string
              story:
                fields:
                  title: string
                  author: {type: id, ref: user}
                  created: time
                  removed: {type: bool, default: false}
              session:
                expires: until
                fields: {token: {type: string, unique: true}, until: time}
            associations:
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int, cost: int}, sum: [vote, cost]}
              follows: {from: user, to: user, inverse: followed_by}
            lists:
              submitted: {of: story, per: author, by: created, unless: removed}
              top: {of: story, by: voted_by.vote}
            """;

    private static TestCluster cluster;
    private static Tao tao;
    private static Http http;
    private static Http otherTier;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.MYSQL, SCHEMA, 8, 8 << 20);
        tao = cluster.tao();
        http = new Http(cluster.httpUrl());
        otherTier = new Http(cluster.addFollower().httpUrl());
        tao.objPut("user", 1, Fields.of("username", "root", "karma", Long.MAX_VALUE, "weight", Double.MAX_VALUE));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void signUpIsOneRequestAndALookUpAnother() {
        otherTier.get("/v1/objects/user?username=ada").expectProblem(404, "not_found", "no user has this username");
        Http.Response signUp =
                http.send("POST", "/v1/objects/user", "{'fields': {'username': 'Ada', 'email': 'ada+1@example.com'}}");
        JsonNode ada = signUp.expect(201);

        for (String query : List.of("username=ADA", "email=ada%2B1@example.com", "username=Ada&consistency=latest")) {
            assertThat(read("/v1/objects/user?" + query, signUp)).isEqualTo(ada);
        }
        http.get("/v1/objects/user?email=ADA%2B1@example.com").expect(404);
        JsonNode clash = http.send(
                        "POST", "/v1/objects/user", "{'fields': {'username': 'Eve', 'email': 'ada+1@example.com'}}")
                .expect(409);
        assertThat(clash.get("code").textValue()).isEqualTo("not_unique");
        assertThat(clash.get("field").textValue()).isEqualTo("email");
        assertThat(clash.has("step")).isFalse();
        http.get("/v1/objects/user?username=Eve").expect(404);

        Http.Response rename = http.send(
                "PATCH", "/v1/objects/user/" + ada.get("id").asText(), "{'fields': {'username': 'Lovelace'}}");
        assertThat(read("/v1/objects/user?username=lovelace", rename)).isEqualTo(rename.expect(200));
        assertThat(read("/v1/objects/user?username=Ada", rename).get("status").intValue())
                .isEqualTo(404);
    }

    @Test
    void everyKindOfUniqueFieldFindsItsObjectEvenIfNamedLikeAnArgument() throws IOException {
        TaoObject user = tao.objPut(
                "user",
                20,
                Fields.of("badge", -7, "value", new byte[] {-5, -1}, "type", 9).with("username", "Zoë"));

        assertThat(Stream.of(
                        tao.objFind("user", "badge", -7),
                        tao.objFind("user", "value", new byte[] {-5, -1}),
                        tao.objFind("user", "type", 9L),
                        tao.objFind("user", "username", "ZOË")))
                .containsOnly(Optional.of(user));
        for (String query : List.of("badge=-7", "value=%2B/8%3D", "type=9", "username=zo%C3%AB", "username=zoë")) {
            JsonNode found = http.raw(
                            "GET /v1/objects/user?" + query + "&consistency=latest HTTP/1.1", "Host: localhost")
                    .expect(200);
            assertThat(found.get("id").textValue()).as(query).isEqualTo("20");
        }
        JsonNode batch = http.batch(List.of(
                        "{'op': 'obj_find', 'type': 'user', 'field': 'badge', 'value': -7}",
                        "{'op': 'obj_find', 'type': 'user', 'field': 'badge', 'value': 8}",
                        "{'op': 'obj_find', 'type': 'user', 'field': 'username', 'value': null}",
                        "{'op': 'obj_find', 'type': 'user', 'field': 'username'}"))
                .expect(200);
        assertThat(batch.get("results"))
                .map(result -> result.get("status").intValue())
                .containsExactly(200, 404, 400, 400);
        assertThat(batch.get("failed").intValue()).isEqualTo(3);
    }

    @Test
    void aClaimWhoseOwnerLacksTheValueFindsNothing() {
        tao.objPut("user", 30, Fields.of("username", "lost"));
        tao.objPut("user", 32, Fields.of("username", "changed"));
        // As after a restore of the objects' database alone.
        cluster.databases().execute(0, "DELETE FROM tao_objects WHERE id = 30");
        cluster.databases().execute(0, "UPDATE tao_objects SET data = '' WHERE id = 32");

        for (String name : List.of("lost", "changed", "lost", "changed")) {
            assertThat(tao.objFind("user", "username", name)).isEmpty();
            http.get("/v1/objects/user?username=" + name).expect(404);
        }
    }

    @Test
    void twoObjectsSwapTheirValuesInOneTransaction() {
        tao.objPut("user", 40, Fields.of("username", "castor"));
        tao.objPut("user", 41, Fields.of("username", "pollux"));
        WriteOp<TaoObject> takesPollux = Op.objUpdate("user", 40, Fields.of("username", "Pollux"));

        TaoException clash = failureOf(() -> tao.transaction(Op.requireObject("user", 41), takesPollux));
        assertThat(clash.code()).isEqualTo(ErrorCode.NOT_UNIQUE);
        assertThat(clash.field()).contains("username");
        assertThat(clash.step()).hasValue(1);
        assertThat(failureOf(() -> tao.batch(List.of(takesPollux))).field()).contains("username");

        tao.transaction(takesPollux, Op.objUpdate("user", 41, Fields.of("username", "Castor")));
        assertThat(tao.objFind("user", "username", "pollux").map(TaoObject::id)).contains(40L);
        assertThat(tao.objFind("user", "username", "castor").map(TaoObject::id)).contains(41L);
    }

    @Test
    void aVoteMovesScoreKarmaAndRankingInOneRequest() {
        tao.objPut("user", 50, Fields.NONE);
        tao.objPut("story", 51, Fields.of("author", 50));
        assertThat(otherTier.get("/v1/assocs/51/voted_by/count").expect(200))
                .isEqualTo(Http.json("{'count': 0, 'sums': {'vote': 0, 'cost': 0}}"));

        // On a busy machine a write may end as pending, and its retry then waits again.
        Http.Response vote = await().pollDelay(Duration.ZERO)
                .until(
                        () -> transact(
                                "vote",
                                "{'op': 'assoc_add', 'id1': 52, 'atype': 'voted', 'id2': 51, 'fields': {'vote': 9000}}",
                                "{'op': 'obj_update', 'type': 'user', 'id': 50, 'add': {'karma': 1}}"),
                        reply -> !reply.text().contains("pending"));

        JsonNode reply = vote.expect(200);
        assertThat(reply.get("derived").textValue()).isEqualTo("done");
        assertThat(reply.at("/results/0/body/derived").textValue()).isEqualTo("done");
        assertThat(reply.at("/results/1/body").has("derived")).isFalse();
        assertThat(read("/v1/objects/user/50", vote).at("/fields/karma").intValue())
                .isEqualTo(11);
        assertThat(read("/v1/assocs/0/top?limit=1", vote).at("/assocs/0/time").intValue())
                .isEqualTo(9000);
        for (String list : List.of("51/voted_by", "52/voted")) {
            assertThat(read("/v1/assocs/" + list + "/count", vote))
                    .isEqualTo(Http.json("{'count': 1, 'sums': {'vote': 9000, 'cost': 0}}"));
            assertThat(read("/v1/assocs/" + list + "/count?sums=false", vote)).isEqualTo(Http.json("{'count': 1}"));
        }
        assertThat(http.get("/v1/assocs/51/voted_by/count?consistency=latest").headers())
                .containsKey("tao-stamp");
    }

    @Test
    void thirtySimultaneousVotersAllSucceed() throws Exception {
        tao.objPut("user", 60, Fields.NONE);
        tao.objPut("story", 61, Fields.of("author", 60));
        List<Callable<Http.Response>> voters = IntStream.range(600, 630)
                .<Callable<Http.Response>>mapToObj(voter -> () -> transact(
                        "voter " + voter,
                        "{'op': 'assoc_add', 'id1': %d, 'atype': 'voted', 'id2': 61, 'fields': {'vote': 2}, 'if_exists': false}"
                                .formatted(voter),
                        "{'op': 'obj_update', 'type': 'user', 'id': 60, 'add': {'karma': 1}}"))
                .toList();

        ExecutorService threads = Executors.newFixedThreadPool(voters.size());
        try {
            for (Future<Http.Response> vote : threads.invokeAll(voters)) {
                vote.get().expect(200);
            }
        } finally {
            threads.shutdown();
        }

        assertThat(tao.call(Op.objGet("user", 60).latest())
                        .orElseThrow()
                        .fields()
                        .getLong("karma"))
                .isEqualTo(40);
        await().pollDelay(Duration.ZERO).untilAsserted(() -> {
            assertThat(tao.assocTotals(61, "voted_by")).isEqualTo(new Totals(30, Map.of("vote", 60L, "cost", 0L)));
            assertThat(tao.assocGet(0, "top", 61).map(Assoc::time)).contains(60L);
        });
    }

    @Test
    void laterStepsNameNewObjectsAndARetryGivesTheSameOnes() {
        String[] steps = {
            "{'op': 'obj_add', 'type': 'user', 'near': 3, 'fields': {'username': 'new', 'about': '$0'}}",
            "{'op': 'obj_add', 'type': 'story', 'near': '$0', 'fields': {'author': '$0', 'created': 5}}",
            "{'op': 'assoc_add', 'id1': '$0', 'atype': 'voted', 'id2': '$1', 'fields': {'vote': 1}}",
            "{'op': 'assoc_add', 'id1': 70, 'atype': 'follows', 'id2': '$0'}",
            "{'op': 'obj_update', 'type': 'user', 'id': '$0', 'add': {'karma': 2}, 'fields': {'type': '$1'}}",
            "{'op': 'require_object', 'type': 'story', 'id': '$1'}"
        };

        JsonNode results = transact("new ids", steps).expect(200).get("results");

        long user = results.at("/0/body/id").asLong();
        long story = results.at("/1/body/id").asLong();
        assertThat(results)
                .map(result -> result.get("status").intValue())
                .containsExactly(201, 201, 201, 201, 200, 200);
        assertThat(List.of(user % 8, story % 8)).containsOnly(3L);
        assertThat(tao.call(Op.objFind("user", "type", story).latest())
                        .orElseThrow()
                        .fields())
                .isEqualTo(
                        Fields.of("username", "new", "about", "$0", "karma", 12).with("type", story));
        assertThat(tao.call(Op.assocGet(70, "follows", user).latest())).isPresent();
        assertThat(tao.call(Op.assocGet(user, "submitted", story).latest())).isPresent();
        assertThat(transact("new ids", steps).expect(200).get("results").findValues("id"))
                .isEqualTo(results.findValues("id"));
    }

    @Test
    void inJavaAPlaceholderNamesANewObjectOnlyInItsTransaction() {
        Instant created = Instant.parse("2030-01-31T12:00:00.123Z");
        WriteOp<TaoObject> user = Op.objAdd("user", Fields.NONE);
        WriteOp<TaoObject> story = Op.objAdd("story", Fields.of("author", Op.newId(0), "created", created), 84);
        WriteOp<Assoc> follow = Op.assocAdd(Op.newId(0), "follows", 81, Fields.NONE);

        Result<Batch> done = tao.execute(Op.transaction(List.of(user, story, follow)));

        long id = done.value().get(user).id();
        assertThat(done.value().get(story).fields().getLong("author")).isEqualTo(id);
        assertThat(done.value().get(story).fields().getInstant("created")).isEqualTo(created);
        assertThat(done.value().get(follow).id1()).isEqualTo(id);
        assertThat(done.value().result(story).derived())
                .isEqualTo(done.derived())
                .isNotEqualTo(Inverse.NONE);
        assertThat(done.value().result(follow).derived()).isEqualTo(Inverse.NONE);
        assertThat(failureOf(() -> tao.call(follow))).hasMessageContaining("only in a transaction");
        assertThat(failureOf(() -> tao.call(story))).hasMessageContaining("only in a transaction");
        assertThat(failureOf(() -> tao.transaction(user, Op.objAdd("user", Fields.of("karma", Op.newId(0))))))
                .hasMessageContaining("only in an id field");
    }

    @Test
    void incrementsStartFromTheDefaultOrZeroAndKeepTheirConditions() {
        long version = tao.objPut("user", 90, Fields.NONE).version();

        JsonNode user = http.send(
                        "PATCH",
                        "/v1/objects/user/90",
                        "{'add': {'karma': -1, 'weight': 0.5}, 'fields': {'about': 'x'}}")
                .expect(200);

        assertThat(user.get("fields")).isEqualTo(Http.json("{'karma': 9, 'weight': 0.5, 'about': 'x'}"));
        assertThat(tao.objIncrement("user", 90, Fields.of("weight", 2, "badge", 90))
                        .fields())
                .isEqualTo(Fields.of("karma", 9, "weight", 2.5, "about", "x").with("badge", 90));
        assertThat(tao.objFind("user", "badge", 90)).isPresent();
        assertThat(failureOf(() -> tao.call(Op.objIncrement("user", 90, Fields.of("karma", 1))
                                .ifVersion(version)))
                        .code())
                .isEqualTo(ErrorCode.CONDITION_FAILED);
        assertThat(failureOf(() -> tao.objIncrement("user", 90, Fields.of("karma", null))))
                .hasMessageContaining("not null");
    }

    @Test
    void declaredListsAreReadAsAssociationListsAre() {
        tao.assocAdd(100, "follows", 101);
        tao.assocAdd(100, "voted", 111);
        List<String> times = List.of("1000", "'1970-01-01T01:00:02+01:00'", "'1970-01-02'");
        JsonNode batch = http.batch(IntStream.range(0, 3)
                        .mapToObj(i ->
                                "{'op': 'obj_put', 'type': 'story', 'id': %d, 'fields': {'author': 101, 'created': %s}}"
                                        .formatted(110 + i, times.get(i)))
                        .toList())
                .expect(200);
        assertThat(batch.findValuesAsText("created")).containsExactly("1000", "2000", "86400000");
        assertThat(batch.findValuesAsText("derived")).hasSize(3).isSubsetOf("done", "pending");
        await().pollDelay(Duration.ZERO).until(() -> tao.assocCount(101, "submitted") == 3);

        assertThat(http.get("/v1/assocs/101/submitted").expect(200).findValuesAsText("id2"))
                .containsExactly("112", "111", "110");
        assertThat(http.get("/v1/assocs/101/submitted/count").expect(200)).isEqualTo(Http.json("{'count': 3}"));
        assertThat(http.get("/v1/assocs/101/submitted/111")
                        .expect(200)
                        .get("time")
                        .intValue())
                .isEqualTo(2000);
        assertThat(http.get("/v1/feed/100/follows/submitted?expand=true&high=2000")
                        .expect(200)
                        .findValuesAsText("created"))
                .containsExactly("2000", "1000");
        assertThat(http.get("/v1/intersect?list=100/voted&list=101/submitted")
                        .expect(200)
                        .get("ids"))
                .isEqualTo(Http.json("['111']"));
        assertThat(tao.stream(Op.assocRange(101, "submitted", Range.oldest(1))).map(Assoc::id2))
                .containsExactly(110L, 111L, 112L);
        assertThat(http.get("/v1/schema").expect(200).at("/lists/top/by").textValue())
                .isEqualTo("voted_by.vote");
    }

    @Test
    void theChangeFeedAndTheMetricsShowNoIndexAndAnExpiryIsADelete() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        tao.objPut("story", 120, Fields.of("author", 121, "created", 1));
        tao.assocAdd(121, "voted", 120, Fields.of("vote", 1));
        TaoObject session = tao.objPut("session", 122, Fields.of("token", "t", "until", Instant.now()));
        tao.assocTotals(121, "voted");

        List<GraphChange> changes = new ArrayList<>();
        await().pollDelay(Duration.ZERO).until(() -> {
            feed.forEachRemaining(changes::add);
            return changes.stream().anyMatch(GraphChange.ObjDelete.class::isInstance);
        });

        assertThat(changes)
                .filteredOn(GraphChange.ObjDelete.class::isInstance)
                .singleElement()
                .isInstanceOfSatisfying(
                        GraphChange.ObjDelete.class,
                        delete -> assertThat(delete.version()).isEqualTo(session.version()));
        assertThat(changes)
                .filteredOn(GraphChange.AssocAdd.class::isInstance)
                .map(change -> ((GraphChange.AssocAdd) change).assoc().atype())
                .contains("voted")
                .isSubsetOf("voted", "voted_by", "followed_by");
        assertThat(changes).noneMatch(GraphChange.AssocDelete.class::isInstance);
        assertThat(tao.objFind("session", "token", "t")).isEmpty();
        assertThat(http.get("/metrics").text())
                .containsPattern("tao_reads_total\\{op=\"obj_find\".*type=\"session\"")
                .containsPattern("tao_reads_total\\{op=\"assoc_count\".*type=\"voted\"")
                .doesNotContain("(index", "(sums");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            GET /v1/objects/user?about=x | | 400 | unknown_type | no unique field
            GET /v1/objects/nobody?about=x | | 400 | unknown_type | nobody
            GET /v1/objects/user?nickname=x | | 400 | invalid_request | nickname
            GET /v1/objects/user?username=a&email=b | | 400 | invalid_request | one unique field
            GET /v1/objects/user?username=a&username=b | | 400 | invalid_request | more than once
            GET /v1/objects/user?badge=seven | | 400 | invalid_request | field badge must be a whole number
            GET /v1/objects/user?type=$0 | | 400 | invalid_request | field type must be a whole number
            GET /v1/objects/1?username=root | | 400 | invalid_request | no query parameter
            GET /v1/assocs/1/voted/count?sums=no | | 400 | invalid_request | true or false
            PATCH /v1/objects/user/1 | {'add': {'karma': 1}, 'fields': {'about': 'x'}} | 400 | invalid_request | out of its range
            PATCH /v1/objects/user/1 | {'add': {'weight': 1e308}} | 400 | invalid_request | out of its range
            PATCH /v1/objects/user/1 | {'add': {'karma': 0.5}} | 400 | invalid_request | whole number
            PATCH /v1/objects/user/1 | {'add': {'karma': -99999999999999999999}} | 400 | invalid_request | whole number
            PATCH /v1/objects/user/1 | {'add': {'karma': null}} | 400 | invalid_request | must be a number
            PATCH /v1/objects/user/1 | {'add': {'about': 1}} | 400 | invalid_request | an int or a float
            PATCH /v1/objects/user/1 | {'add': {'age': 1}} | 400 | invalid_request | no field
            PATCH /v1/objects/user/1 | {'add': 1} | 400 | invalid_request | add must be an object
            PATCH /v1/objects/user/1 | {'add': {'karma': -1}, 'fields': {'karma': null}} | 400 | invalid_request | both set and added to
            PATCH /v1/objects/user/2 | {'add': {'karma': 1}} | 404 | not_found | user 2
            PUT /v1/objects/user/1 | {'add': {'karma': 1}} | 400 | invalid_request | no body key
            PUT /v1/objects/story/2 | {'fields': {'created': '2030-01-31T12:00:00'}} | 400 | invalid_request | with an offset
            PUT /v1/objects/story/2 | {'fields': {'created': 1.5}} | 400 | invalid_request | ISO 8601
            PUT /v1/objects/story/2 | {'fields': {'author': '$0'}} | 400 | invalid_request | only in a transaction
            PUT /v1/assocs/0/top/2 | {} | 400 | invalid_request | cannot be written
            PATCH /v1/assocs/0/top/2 | {'time': 1} | 400 | invalid_request | cannot be written
            DELETE /v1/assocs/0/top/2 | | 400 | invalid_request | cannot be written
            POST /v1/assocs/1/voted/2/change-type | {'to': 'submitted'} | 400 | invalid_request | cannot be written
            """)
    void badInputIsRefusedAndNothingIsWritten(
            String line, @Nullable String body, int status, String code, String detail) {
        String[] request = line.split(" ", -1);
        Optional<TaoObject> before = tao.objGet("user", 1);

        http.send(request[0], request[1], body == null ? "" : body).expectProblem(status, code, detail);

        assertThat(tao.call(Op.objGet("user", 1).latest())).isEqualTo(before);
        assertThat(tao.call(Op.objGet(2).latest())).isEmpty();
    }

    /** Step 1 is the bad one, and step 2 fails too: in the gateway if step 1 is invalid there or in the client. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'op': 'obj_get', 'id': 1} | true | 400 | ops[1]
            {'op': 'obj_delete', 'type': 'nobody', 'id': 1} | true | 400 | nobody
            {'op': 'obj_delete', 'type': 'user', 'id': '$0'} | true | 400 | $0 must be an earlier step that is an obj_add
            {'op': 'obj_add', 'type': 'user', 'near': '$1'} | true | 400 | $1 must be an earlier step
            {'op': 'obj_add', 'type': 'story', 'fields': {'author': '$100'}} | true | 400 | $100 must be an earlier step
            {'op': 'obj_delete', 'type': 'user', 'id': '$-1'} | true | 400 | whole number
            {'op': 'obj_delete', 'type': 'user', 'id': 1, 'if_version': '$0'} | true | 400 | if_version
            {'op': 'assoc_add', 'id1': 0, 'atype': 'top', 'id2': 1} | true | 400 | cannot be written
            {'op': 'assoc_change_type', 'id1': 1, 'atype': 'voted', 'id2': 2, 'to': 'follows'} | true | 400 | leads to
            {'op': 'assoc_delete', 'id1': 131, 'atype': 'followed_by', 'id2': 130} | false | 400 | its inverse
            {'op': 'obj_update', 'type': 'user', 'id': 1, 'add': {'karma': 1}} | false | 400 | out of its range
            {'op': 'require_object', 'type': 'user', 'id': 135} | false | 409 | user 135
            {'op': 'obj_update', 'type': 'user', 'id': 133} | false | 404 | user 133
            """)
    void aFailedTransactionNamesItsLowestBadStep(String step, boolean isInvalid, int status, String detail) {
        JsonNode problem = transact(
                        step,
                        "{'op': 'assoc_add', 'id1': 130, 'atype': 'follows', 'id2': 131}",
                        step,
                        isInvalid ? "{'op': 'nothing'}" : "{'op': 'require_object', 'type': 'user', 'id': 136}")
                .expect(status);

        assertThat(problem.get("detail").textValue()).contains(detail);
        assertThat(problem.get("step").intValue()).isOne();
        assertThat(tao.call(Op.assocCount(130, "follows").latest())).isZero();
    }

    private static Http.Response transact(String key, String... steps) {
        return http.send(
                "POST", "/v1/transactions", "{'ops': [" + String.join(",", steps) + "]}", "Idempotency-Key", key);
    }

    /** Reads on another tier, with a write's ticket. */
    private static JsonNode read(String path, Http.Response write) {
        return otherTier
                .send("GET", path, "", "Tao-Ticket", write.headers().get("tao-ticket"))
                .json();
    }

    private static TaoException failureOf(Runnable call) {
        return assertThrows(TaoException.class, call::run);
    }
}
