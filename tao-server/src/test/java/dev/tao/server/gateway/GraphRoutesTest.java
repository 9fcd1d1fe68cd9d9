package dev.tao.server.gateway;

import static dev.tao.server.testing.Http.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.ChangeFeed;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.ObjectType;
import dev.tao.schema.TaoException;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operations over HTTP, against a real cluster. Each test has ids of its own. */
class GraphRoutesTest {
    private static final String SCHEMA = """
            objects:
              user:
                fields:
                  name: string
                  karma: {type: int, default: 0}
              thing:
                fields: {text: string, whole: int, real: float, flag: bool, data: bytes, owner: id}
            associations:
              follows: {from: user, to: user, inverse: followed_by}
              viewed: {from: user, to: thing, fields: {note: string}}
              saved: {from: user, to: thing, limit: 3, fields: {note: string}}
            """;

    private static TestCluster cluster;
    private static Http http;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, SCHEMA);
        http = new Http(cluster.httpUrl());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void objectIsPutPatchedReplacedAndDeleted() {
        String path = "/v1/objects/user/1";
        Http.Response created = http.send("PUT", path, "{'fields': {'name': 'Ada', 'karma': 5}}");
        String version = created.headers().get("tao-stamp");
        assertThat(created.expect(201))
                .isEqualTo(json("{'id': '1', 'type': 'user', 'version': '" + version
                        + "', 'fields': {'name': 'Ada', 'karma': 5}}"));
        assertThat(http.get(path).expect(200)).isEqualTo(created.json());
        assertThat(http.send("PATCH", path, "{'fields': {'name': null}}")
                        .expect(200)
                        .get("fields"))
                .isEqualTo(json("{'karma': 5}"));
        assertThat(http.send("PUT", path, "").expect(200).get("fields")).isEqualTo(json("{'karma': 0}"));
        assertThat(http.send("DELETE", path, "").expect(200)).isEqualTo(json("{'deleted': true}"));
        assertThat(http.send("DELETE", path, "").expect(200)).isEqualTo(json("{'deleted': false}"));
        http.send("PATCH", path, "{'fields': {'karma': 1}}").expectProblem(404, "not_found", "does not exist");
        Http.Response absent = http.get(path);
        absent.expectProblem(404, "not_found", "user 1");
        assertThat(Long.parseLong(absent.headers().get("tao-stamp"))).isGreaterThan(Long.parseLong(version));
    }

    @Test
    void allocatedIdIsReadWithoutATypeUntilTwoTypesShareIt() {
        JsonNode added = http.send("POST", "/v1/objects/user", "{'near': '2'}").expect(201);
        String id = added.get("id").textValue();
        assertThat(http.get("/v1/objects/" + id).expect(200)).isEqualTo(added);
        http.send("PUT", "/v1/objects/thing/" + id, "").expect(201);
        http.get("/v1/objects/" + id).expectProblem(409, "ambiguous_id", id);
        http.get("/v1/objects/2").expectProblem(404, "not_found", "object 2");
    }

    @Test
    void everyFieldTypeSurvivesWithAllItsDigits() {
        String others =
                "'text': 'a=1&b=%20+ \\u0000 é😀', 'whole': -9223372036854775808, 'real': 0.1, 'flag': false, 'data': '/+8A', ";
        String path = "/v1/objects/thing/9223372036854775807";
        http.send("PUT", path, "{'fields': {" + others + "'owner': 9007199254740993}}")
                .expect(201);
        assertThat(http.get(path).expect(200).get("fields"))
                .isEqualTo(json("{" + others + "'owner': '9007199254740993'}"));
        assertThat(cluster.tao()
                        .objGet("thing", Long.MAX_VALUE)
                        .orElseThrow()
                        .fields()
                        .getBytes("data"))
                .containsExactly(0xff, 0xef, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PUT    | /v1/objects/thing/3            | {'fields': {'text': 5}}             | field text must be a string, not 5
            PUT    | /v1/objects/thing/3            | {'fields': {'text': '\\ud800'}}     | field text
            PUT    | /v1/objects/thing/3            | {'fields': {'whole': 1.5}}          | field whole
            PUT    | /v1/objects/thing/3            | {'fields': {'whole': 9223372036854775808}} | field whole
            PUT    | /v1/objects/thing/3            | {'fields': {'real': 1e999}}         | field real
            PUT    | /v1/objects/thing/3            | {'fields': {'real': '1'}}           | field real
            PUT    | /v1/objects/thing/3            | {'fields': {'flag': 1}}             | field flag
            PUT    | /v1/objects/thing/3            | {'fields': {'data': '!'}}           | field data
            PUT    | /v1/objects/thing/3            | {'fields': {'owner': 1e3}}          | field owner
            PUT    | /v1/objects/thing/3            | {'fields': {'colour': null}}        | "colour"
            PUT    | /v1/objects/thing/3            | {'fields': []}                      | fields must be an object
            PUT    | /v1/objects/thing/3            | {'text': 'a'}                       | body key "text"
            PUT    | /v1/objects/thing/3            | {'id': 4}                           | body key "id"
            PUT    | /v1/objects/thing/3            | {'fields': {'flag': true, 'flag': false}} | 'flag'
            PUT    | /v1/objects/thing/3            | {} {}                               | goes on after
            PUT    | /v1/objects/thing/3            | {} oops                             | oops
            PUT    | /v1/objects/thing/3            | {'fields': {                        | ends too soon
            PUT    | /v1/objects/thing/3            | text=a                              | not valid JSON
            PUT    | /v1/objects/thing/3            | null                                | must be a JSON object
            PUT    | /v1/objects/thing/3            | {'if_version': null}                | if_version
            PUT    | /v1/objects/thing/3?if_exists=true | ``                              | query parameter "if_exists"
            DELETE | /v1/objects/thing/3            | {'if_exists': true}                 | body key "if_exists"
            DELETE | /v1/objects/thing/3?if_exists=yes | ``                               | true or false
            POST   | /v1/objects/thing              | {'if_exists': false}                | "if_exists"
            POST   | /v1/objects/thing              | {'near': -1}                        | near
            GET    | /v1/objects/thing/-3           | ``                                  | id must be
            GET    | /v1/objects/thing/%2B3         | ``                                  | id must be
            GET    | /v1/objects/9223372036854775808 | ``                                 | id must be
            GET    | /v1/objects/3?type=thing       | ``                                  | query parameter "type"
            PUT    | /v1/assocs/3/viewed/4          | {'time': 1.5}                       | time
            POST   | /v1/assocs/3/viewed/4/change-type | ``                               | to is missing
            GET    | /v1/assocs/3/viewed?LIMIT=1    | ``                                  | "LIMIT"
            GET    | /v1/assocs/3/viewed?limit=1&limit=2 | ``                             | "limit" is given more than once
            GET    | /v1/assocs/3/viewed?limit=0    | ``                                  | limit
            GET    | /v1/assocs/3/viewed?limit      | ``                                  | limit
            GET    | /v1/assocs/3/viewed?pos=-1     | ``                                  | pos
            GET    | /v1/assocs/3/viewed?order=up   | ``                                  | asc or desc
            GET    | /v1/assocs/3/viewed?after=abc  | ``                                  | after
            GET    | /v1/assocs/3/viewed?id2=1,,2   | ``                                  | id2
            GET    | /v1/assocs/3/viewed/count?pos=1 | ``                                 | "pos"
            GET    | /v1/assocs/3/viewed/count?low=1&sums=true | ``                       | whole lists
            GET    | /v1/assocs/3/viewed?except=3   | ``                                  | an id, a slash and a type
            GET    | /v1/assocs/3/viewed?except=3/follows | ``                            | leads to thing, but follows to user
            GET    | /v1/assocs/3/viewed?except=3/saved&pos=1 | ``                        | no pos
            GET    | /v1/assocs/3/viewed?fields=text | ``                                 | only with expand
            GET    | /v1/assocs/3/viewed?expand=true&fields=name | ``                     | thing has no field "name"
            GET    | /v1/objects/thing/3?fields=text,txt | ``                             | "txt"
            GET    | /v1/objects/3?fields=txt       | ``                                  | "txt"
            GET    | /v1/objects/thing?after=abc    | ``                                  | after
            GET    | /v1/feed/3/follows/viewed?except_via=3/saved | ``                    | leads to user, but saved to thing
            GET    | /v1/changes?type=              | ``                                  | at least one type
            POST   | /v1/batch                      | ``                                  | ops is missing
            POST   | /v1/batch                      | {'ops': {}}                         | ops must be an array
            POST   | /v1/batch?atomic=true          | {'ops': []}                         | "atomic"
            POST   | /v1/batch                      | {'ops': [{'op': 'obj_put', 'type': 'thing', 'id': 3}], 'x': 1} | "x"
            POST   | /v1/batch                      | {'ops': [{'op': 'obj_put', 'type': 'thing', 'id': 3}, {  | ends too soon
            """)
    void mistakeIsNamedAndWritesNothing(String method, String path, String body, String inDetail) {
        http.send(method, path, body).expectProblem(400, "invalid_request", inDetail);
        http.get("/v1/objects/3").expect(404);
    }

    @Test
    void aBatchTakesFiltersAsArraysAndExpansionSendsOnlyTheFieldsAskedFor() {
        cluster.tao()
                .transaction(
                        Op.objPut("thing", 901, Fields.of("text", "shown", "data", new byte[] {1})),
                        Op.assocAdd(900, "viewed", 901, 1, Fields.NONE),
                        Op.assocAdd(900, "saved", 902, 2, Fields.of("note", "n")),
                        Op.assocAdd(900, "viewed", 903, 3, Fields.NONE),
                        Op.assocAdd(904, "saved", 903, 4, Fields.NONE));
        String feed =
                "{'op': 'feed', 'id': 900, 'via': 'follows', 'atype': ['viewed', 'saved'], 'self': true, 'except': ['904/saved'], 'expand': true, 'fields': ['text']}";

        JsonNode page = http.send("POST", "/v1/batch?consistency=latest", "{'ops': [" + feed + "]}")
                .expect(200)
                .at("/results/0/body/assocs");

        assertThat(page.findValuesAsText("atype")).containsExactly("saved", "viewed");
        assertThat(page.at("/0/fields")).isEqualTo(Http.json("{'note': 'n'}"));
        assertThat(page.at("/1/object/fields")).isEqualTo(Http.json("{'text': 'shown'}"));
        assertThatThrownBy(() -> cluster.tao()
                        .call(Op.objGet("thing", 901).fields("text"))
                        .orElseThrow()
                        .fields()
                        .has("data"))
                .hasMessage("this read of thing has no field \"data\"; it has text");
    }

    @Test
    void changesOfATypeLeaveOutItsInverseAndSayWhetherTheyHaveCaughtUp() {
        String start = http.get("/v1/changes?after=now").expect(200).get("next").textValue();
        ChangeFeed ofUsers = cluster.tao().changes(start, Duration.ZERO, List.of("user"));
        cluster.tao().assocAdd(910, "follows", 911);
        cluster.tao().objPut("thing", 912, Fields.NONE);
        cluster.tao().objPut("user", 913, Fields.NONE);

        JsonNode first =
                http.get("/v1/changes?type=user,follows&limit=1&after=" + start).expect(200);
        JsonNode rest = http.get("/v1/changes?type=user,follows&after="
                        + first.get("next").textValue())
                .expect(200);

        assertThat(List.of(first, rest))
                .map(page -> page.get("caught_up").booleanValue())
                .containsExactly(false, true);
        assertThat(List.of(first, rest))
                .flatMap(page -> page.findValuesAsText("op"))
                .containsExactlyInAnyOrder("assoc_add", "obj_put");
        assertThat(ofUsers).toIterable().singleElement().asString().contains("id=913");
        http.get("/v1/changes?type=usr").expectProblem(400, "unknown_type", "usr");
    }

    @Test
    void unknownTypeListsTheKnownOnes() {
        http.get("/v1/objects/usr/1").expectProblem(400, "unknown_type", "user, thing");
        http.send("PUT", "/v1/assocs/1/likes/2", "").expectProblem(400, "unknown_type", "\"likes\"");
    }

    @Test
    void sizesPastTheLimitsAreTooLarge() {
        String path = "/v1/objects/thing/4";
        http.send("PUT", path, "{'fields': {'text': '" + "a".repeat(ObjectType.BYTES_MAX) + "'}}")
                .expectProblem(413, "too_large", "1048576");
        http.send("PUT", path, "{'fields':" + "[".repeat(31) + "]".repeat(31) + "}")
                .expect(400);
        http.send("PUT", path, "{'fields':" + "[".repeat(32) + "]".repeat(32) + "}")
                .expectProblem(413, "too_large", "32 deep");
        http.send("PUT", path, "{'fields': [" + "{},".repeat(HttpLimits.JSON_TOKENS) + "{}]}")
                .expectProblem(413, "too_large", "tokens");
        http.batch(Collections.nCopies(1_001, "{'op': 'obj_put', 'type': 'thing', 'id': 4}"))
                .expectProblem(413, "too_large", "1000");
        http.get(path).expect(404);
    }

    @Test
    void edgeKeepsItsTimeThroughReplacementAndChangeOfType() {
        JsonNode added =
                http.send("PUT", "/v1/assocs/10/viewed/11", "{'time': -5}").expect(201);
        assertThat(added)
                .isEqualTo(json("{'id1': '10', 'atype': 'viewed', 'id2': '11', 'time': -5, 'fields': {}, 'version': '"
                        + added.get("version").textValue() + "'}"));
        http.send("PUT", "/v1/assocs/10/viewed/11", "{'fields': {'note': 'again'}}")
                .expect(200);
        JsonNode moved = http.send("POST", "/v1/assocs/10/viewed/11/change-type", "{'to': 'saved'}")
                .expect(200);
        assertThat(moved.get("time").longValue()).isEqualTo(-5);
        assertThat(moved.get("fields")).isEqualTo(json("{'note': 'again'}"));
        assertThat(http.get("/v1/assocs/10/saved/11").expect(200)).isEqualTo(moved);
        http.get("/v1/assocs/10/saved/11?low=0").expectProblem(404, "not_found", "time range");
        http.get("/v1/assocs/10/viewed/11").expectProblem(404, "not_found", "(10, viewed, 11)");
        http.send("POST", "/v1/assocs/10/viewed/11/change-type", "{'to': 'saved'}")
                .expectProblem(404, "not_found", "does not exist");
        assertThat(http.send("DELETE", "/v1/assocs/10/saved/11", "").expect(200))
                .isEqualTo(json("{'deleted': true}"));
    }

    @Test
    void patchChangesOnlyWhatItNamesOfAnEdgeAloneInABatchAndInATransaction() {
        String path = "/v1/assocs/810/viewed/811";
        http.send("PATCH", path, "{'time': 1}").expectProblem(404, "not_found", "(810, viewed, 811)");
        http.send("PUT", path, "{'time': 5, 'fields': {'note': 'a'}}").expect(201);

        JsonNode moved = http.send("PATCH", path, "{'time': 9}").expect(200);
        assertThat(moved.get("time").longValue()).isEqualTo(9);
        assertThat(moved.get("fields")).isEqualTo(json("{'note': 'a'}"));
        http.send("PATCH", path, "{'time': 2, 'if_version': '1'}").expectProblem(409, "condition_failed", "version");
        http.send("PATCH", path, "{'fields': {'note': 3}}").expect(400);
        assertThat(http.get(path).expect(200)).isEqualTo(moved);

        String op = "{'op': 'assoc_update', 'id1': 810, 'atype': 'viewed', 'id2': 811, 'fields': {'note': %s}}";
        http.batch(List.of(op.formatted("'b'"))).expect(200);
        assertThat(http.get(path).expect(200).get("fields")).isEqualTo(json("{'note': 'b'}"));
        http.send("POST", "/v1/transactions", "{'ops': [" + op.formatted("null") + "]}")
                .expect(200);
        JsonNode unset = http.get(path).expect(200);
        assertThat(unset.get("fields")).isEqualTo(json("{}"));
        assertThat(unset.get("time").longValue()).isEqualTo(9);
    }

    @Test
    void writesToATypeWithAnInverseReportIt() {
        assertThat(http.send("PUT", "/v1/assocs/12/follows/13", "")
                        .expect(201)
                        .get("inverse")
                        .textValue())
                .isIn("done", "pending");
        await().untilAsserted(() -> assertThat(
                        http.get("/v1/assocs/13/followed_by/count").expect(200))
                .isEqualTo(json("{'count': 1}")));
        assertThat(http.get("/v1/assocs/12/follows/13").expect(200).has("inverse"))
                .isFalse();
        assertThat(http.send("DELETE", "/v1/assocs/12/follows/13", "")
                        .expect(200)
                        .get("inverse")
                        .textValue())
                .isIn("done", "pending");
    }

    @Test
    void listsArePagedBoundedAndOrdered() {
        addEdges(20, "viewed", 60, Fields.NONE);
        String list = "/v1/assocs/20/viewed?";
        assertThat(http.get(list).expect(200).get("assocs")).hasSize(50);
        assertThat(http.get(list + "limit=99999999999").expect(200).get("assocs"))
                .hasSize(60);
        assertThat(pages(list + "limit=2&pos=55")).containsExactly(List.of(5L, 4L), List.of(3L, 2L), List.of(1L));
        assertThat(pages(list + "limit=2&order=asc&low=7&high=10")).containsExactly(List.of(7L, 8L), List.of(9L, 10L));
        assertThat(pages(list + "id2=3,99,5,4,3,1&low=2&limit=2")).containsExactly(List.of(5L, 4L), List.of(3L));
        assertThat(pages(list + "id2=")).containsExactly(List.of());
        String cursor = http.get(list).json().get("next").textValue();
        http.get(list + "order=asc&after=" + cursor).expectProblem(400, "invalid_request", "order");
    }

    @Test
    void limitAboveTheTypesGivesShorterPages() {
        addEdges(21, "saved", 4, Fields.NONE);
        assertThat(pages("/v1/assocs/21/saved?limit=10")).containsExactly(List.of(4L, 3L, 2L), List.of(1L));
    }

    @Test
    void sixThousandLongIdsFitInARequestLine() {
        cluster.tao().assocAdd(22, "viewed", Long.MAX_VALUE);
        String ids = LongStream.range(0, 6_000)
                .mapToObj(i -> Long.toString(Long.MAX_VALUE - i))
                .collect(Collectors.joining("%2C"));
        assertThat(pages("/v1/assocs/22/viewed?id2=" + ids)).containsExactly(List.of(Long.MAX_VALUE));
        http.get("/v1/assocs/22/viewed?id2=1," + ids).expectProblem(413, "too_large", "6000");
    }

    @Test
    void pageIsCutByItsSizeAsJson() {
        // A control character is one byte as stored and six as JSON.
        addEdges(23, "viewed", 15, Fields.of("note", "\u0001".repeat(60_000)));
        assertThat(pages("/v1/assocs/23/viewed?order=asc"))
                .containsExactly(LongStream.rangeClosed(1, 11).boxed().toList(), List.of(12L, 13L, 14L, 15L));
        String op = "{'op': 'assoc_range', 'id1': 23, 'atype': 'viewed'}";
        JsonNode alone = http.get("/v1/assocs/23/viewed").expect(200);
        assertThat(http.batch(List.of(op, op)).expect(200).findValues("body")).containsExactly(alone, alone);
    }

    @Test
    void conditionsGuardWritesAndDeletes() {
        String path = "/v1/objects/user/30";
        http.send("PUT", path, "{'if_exists': true}").expectProblem(409, "condition_failed", "does not exist");
        String first = http.send("PUT", path, "{'if_exists': false}")
                .expect(201)
                .get("version")
                .textValue();
        String second = http.send("PATCH", path, "{'if_version': " + first + "}")
                .expect(200)
                .get("version")
                .textValue();
        http.send("PATCH", path, "{'if_version': '" + first + "'}").expectProblem(409, "condition_failed", second);
        http.send("DELETE", path + "?if_version=" + first, "").expectProblem(409, "condition_failed", second);
        assertThat(http.send("DELETE", path + "?if_version=" + second, "").expect(200))
                .isEqualTo(json("{'deleted': true}"));
        http.send("PUT", "/v1/assocs/30/viewed/1", "{'if_exists': true}").expect(409);
    }

    @Test
    void idempotencyKeyReturnsTheFirstResult() {
        JsonNode first = http.send("POST", "/v1/objects/user", "", "Idempotency-Key", "once")
                .expect(201);
        assertThat(http.send("POST", "/v1/objects/user", "", "Idempotency-Key", "once")
                        .expect(201))
                .isEqualTo(first);
        http.send("POST", "/v1/objects/thing", "", "Idempotency-Key", "once")
                .expectProblem(409, "key_reused", "different write");
        http.send("POST", "/v1/objects/user", "", "Idempotency-Key", "")
                .expectProblem(400, "invalid_request", "Idempotency-Key");
    }

    @Test
    void batchKeyCoversEachWriteByItsIndex() {
        List<String> adds = Collections.nCopies(12, "{'op': 'obj_add', 'type': 'user'}");
        List<String> ids = http.batch(adds, "Idempotency-Key", "b").expect(200).findValuesAsText("id");
        assertThat(ids).hasSize(12).doesNotHaveDuplicates();
        assertThat(http.batch(adds, "Idempotency-Key", "b").expect(200).findValuesAsText("id"))
                .isEqualTo(ids);
        assertThat(http.batch(adds, "Idempotency-Key", "b1").expect(200).findValuesAsText("id"))
                .doesNotContainAnyElementsOf(ids);
    }

    @Test
    void batchAnswersAsTheRoutesDo() {
        cluster.tao().objPut("user", 41, Fields.NONE);
        addEdges(40, "viewed", 4, Fields.NONE);
        assertThat(statuses(http.batch(List.of(
                        "{'op': 'obj_add', 'type': 'user', 'near': 40}",
                        "{'op': 'obj_put', 'type': 'user', 'id': '40', 'fields': {'name': 'Bo'}}",
                        "{'op': 'obj_update', 'type': 'user', 'id': 41, 'if_exists': false}",
                        "{'op': 'obj_delete', 'type': 'user', 'id': 42}",
                        "{'op': 'assoc_add', 'id1': 40, 'atype': 'viewed', 'id2': 9, 'time': 9}",
                        "{'op': 'assoc_delete', 'id1': 40, 'atype': 'viewed', 'id2': 1}",
                        "{'op': 'assoc_change_type', 'id1': 40, 'atype': 'viewed', 'id2': 2, 'to': 'saved'}"))))
                .containsExactly(201, 201, 409, 200, 201, 200, 200);
        String list = "'id1': 40, 'atype': 'viewed'";
        Map<String, String> routes = new LinkedHashMap<>();
        routes.put("{'op': 'obj_get', 'type': 'user', 'id': 40}", "/v1/objects/user/40");
        routes.put("{'op': 'obj_get', 'id': 42}", "/v1/objects/42");
        routes.put("{'op': 'assoc_count', " + list + "}", "/v1/assocs/40/viewed/count");
        routes.put("{'op': 'assoc_get', 'id2': 9, " + list + "}", "/v1/assocs/40/viewed/9");
        routes.put("{'op': 'assoc_get', 'id2': [1, '9'], " + list + "}", "/v1/assocs/40/viewed?id2=1,9");
        routes.put("{'op': 'assoc_range', 'limit': 1, 'after': null, " + list + "}", "/v1/assocs/40/viewed?limit=1");
        routes.put("{'op': 'assoc_time_range', 'high': 3, " + list + "}", "/v1/assocs/40/viewed?high=3");
        JsonNode results = http.batch(List.copyOf(routes.keySet())).expect(200).get("results");
        assertThat(results).zipSatisfy(routes.values(), (result, path) -> {
            assertThat(result.get("body"))
                    .isEqualTo(http.get(path).expect(result.get("status").intValue()));
            assertThat(result.get("stamp").textValue()).containsOnlyDigits();
        });
    }

    @Test
    void anErasureTakesSharedEdgesOnItsRouteAndInABatch() {
        try (TestCluster own =
                TestCluster.start(Engine.SQLITE, SCHEMA + "  about: {from: user, to: any}\n", 4, 1 << 20)) {
            var other = new Http(own.httpUrl());
            other.send("PUT", "/v1/objects/thing/301", "{}").expect(201);
            other.send("PUT", "/v1/assocs/1/about/301", "{}").expect(201);
            String erase = "/v1/objects/user/301/erase";

            other.send("POST", erase, "").expectProblem(409, "ambiguous_id", "thing 301");
            other.send("POST", erase, "{'shared_edges': 'yes'}")
                    .expectProblem(400, "invalid_request", "keep or delete");
            awaitDone(
                    other, other.send("POST", erase, "{'shared_edges': 'keep'}").expect(202));
            other.get("/v1/assocs/1/about/301?consistency=latest").expect(200);

            awaitDone(
                    other,
                    other.batch(List.of("{'op': 'erase', 'type': 'user', 'id': 301, 'shared_edges': 'delete'}"))
                            .expect(200));
            other.get("/v1/assocs/1/about/301?consistency=latest").expect(404);
        }
    }

    private static void awaitDone(Http on, JsonNode started) {
        await().until(() -> on.get("/v1/jobs/" + started.findValue("job").asText())
                .expect(200)
                .get("done")
                .asBoolean());
    }

    @Test
    void badOperationFailsAloneInItsBatch() {
        Http.Response response = http.batch(List.of(
                "[]",
                "null",
                "{}",
                "{'op': 'obj_drop'}",
                "{'op': 'obj_get', 'id': 43, 'typ': 'user'}",
                "{'op': 'obj_put', 'type': 'user', 'id': 43}"));
        assertThat(statuses(response)).containsExactly(400, 400, 400, 400, 400, 201);
        assertThat(response.json().get("failed").asInt()).isEqualTo(5);
        assertThat(response.json().findValuesAsText("detail"))
                .zipSatisfy(
                        List.of("an array", "null", "op is missing", "\"obj_drop\"", "\"typ\""),
                        (detail, cause) -> assertThat(detail).contains(cause));
        assertThat(http.batch(List.of()).expect(200)).isEqualTo(json("{'results': [], 'failed': 0}"));
    }

    @Test
    void longBatchKeepsPaceWithItsReaderAndArrivesWhole() throws IOException {
        cluster.tao().objPut("thing", 50, Fields.of("text", "a".repeat(200_000)));
        List<String> ops = new ArrayList<>(Collections.nCopies(999, "{'op': 'obj_get', 'type': 'thing', 'id': 50}"));
        ops.add("{'op': 'obj_put', 'type': 'thing', 'id': 51}");
        List<Integer> statuses = new ArrayList<>();
        try (JsonParser in = Http.JSON.createParser(http.streamBatch(ops))) {
            for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
                if (token == JsonToken.VALUE_NUMBER_INT && in.currentName().equals("status")) {
                    statuses.add(in.getIntValue());
                    if (statuses.size() == 300) {
                        http.get("/v1/objects/thing/51").expect(404);
                    }
                }
            }
        }
        assertThat(statuses).hasSize(1_000).endsWith(201).containsOnlyOnce(201).containsOnly(200, 201);
    }

    @Test
    void schemaIsDescribed() {
        JsonNode schema = http.get("/v1/schema").expect(200);
        assertThat(schema.at("/objects/user/fields/karma")).isEqualTo(json("{'type': 'int', 'default': 0}"));
        assertThat(schema.at("/associations/followed_by/inverse").textValue()).isEqualTo("follows");
    }

    @Test
    void lostRepliesAreNeverTakenForAbsenceOrSuccess() {
        RemoteTransport link = RemoteTransport.connect(List.of(cluster.address()), Access.NONE);
        Vertx vertx = Gateway.newVertx(1);
        try (Tao tao = Internals.get()
                        .newSession(
                                link.cluster(),
                                losingReplies(link),
                                link.loop(),
                                new Random(1),
                                Duration.ofMillis(100));
                Gateway gateway = BareGateway.start(vertx, 1, 0, tao, () -> true, MemoryBudgets.besideCache(0))) {
            var cutOff = new Http("http://127.0.0.1:" + gateway.port());
            cutOff.get("/v1/objects/user/60").expectProblem(503, "unavailable", "lost");
            cutOff.send("PUT", "/v1/objects/user/60", "", "Idempotency-Key", "lost")
                    .expectProblem(504, "outcome_unknown", "lost");
            http.send("PUT", "/v1/objects/user/60", "", "Idempotency-Key", "lost")
                    .expect(201);

            Http.Response batch =
                    cutOff.batch(Collections.nCopies(1_000, "{'op': 'assoc_range', 'id1': 60, 'atype': 'viewed'}"));
            assertThat(statuses(batch)).hasSize(1_000).containsOnly(503);
            assertThat(batch.json().at("/results/999/body/detail").textValue()).contains("not tried");
        } finally {
            vertx.close().await();
        }
    }

    private static Transport losingReplies(Transport link) {
        return new Transport() {
            @Override
            public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
                var lost = new TaoException(
                        call instanceof ClientCall.Apply ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                        "the reply was lost");
                link.send(call, deadline, Callback.of(reply -> callback.fail(lost), failure -> callback.fail(lost)));
            }

            @Override
            public void close() {
                link.close();
            }
        };
    }

    /** Edge n goes to id n at time n. */
    private static void addEdges(long id1, String atype, int count, Fields fields) {
        var ops = LongStream.rangeClosed(1, count)
                .mapToObj(n -> Op.assocAdd(id1, atype, n, n, fields))
                .toList();
        ops.forEach(cluster.tao().batch(ops)::get);
    }

    /** The id2s of each page, following cursors to the end. */
    private static List<List<Long>> pages(String url) {
        List<List<Long>> pages = new ArrayList<>();
        String next = null;
        do {
            Http.Response page = http.get(next == null ? url : url + "&after=" + next);
            assertThat(page.text().length()).isLessThanOrEqualTo(Limits.PAGE_BYTES);
            pages.add(page.expect(200).findValuesAsText("id2").stream()
                    .map(Long::valueOf)
                    .toList());
            next = page.json().get("next").textValue();
        } while (next != null);
        return pages;
    }

    private static List<Integer> statuses(Http.Response batch) {
        return batch.expect(200)
                .get("results")
                .valueStream()
                .map(result -> result.get("status").intValue())
                .toList();
    }
}
