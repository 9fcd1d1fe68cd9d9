package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Stage.assertFails;
import static dev.tao.system.scenarios.Stage.named;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.BatchException;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.schema.write.Inverse;
import dev.tao.server.Server;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Ids that are equal modulo 4 share a shard; even ids are in the first database and odd ids in the second. */
@Heavy
class TransactionTest {
    private static TestCluster cluster;
    private static Tao tao;
    private static Http http;
    private static Server otherTier;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.MYSQL, Queries.SCHEMA, Stage.SHARDS, Stage.CACHE_BYTES);
        tao = cluster.tao();
        http = new Http(cluster.httpUrl());
        otherTier = cluster.addFollower();
    }

    /** A late inverse would show in the next test's change feed. */
    @AfterEach
    void awaitInverses() {
        Stage.eventually().until(() -> cluster.databases().queryLong(0, "SELECT COUNT(*) FROM tao_outbox") == 0);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void stepsSeeThoseBeforeThemAndLeaveOneChangeForEachRowAtOneStamp() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        var created = Op.objPut("user", 100, named("first")).ifExists(false);
        var renamed = Op.objUpdate("user", 100, named("second"));
        var followed = Op.assocChangeType(100, "asks", 104, "follows");
        var gone = Op.requireAssoc(104, "asked_by", 100).ifExists(false);
        var inverse = Op.requireAssoc(104, "followed_by", 100);

        Batch results = tao.transaction(
                created, renamed, Op.assocAdd(100, "asks", 104, 5, named("hi")), followed, gone, inverse);

        long stamp = results.result(created).stamp();
        var origin = new GraphChange.Origin(0, stamp);
        assertThat(results.result(created).created()).isTrue();
        assertThat(results.get(created)).isEqualTo(new TaoObject(100, "user", stamp, named("first")));
        assertThat(results.result(followed).inverse()).isEqualTo(Inverse.DONE);
        assertThat(List.of(results.get(gone), results.get(inverse))).containsExactly(false, true);
        assertThat(tao.objGet("user", 100)).contains(results.get(renamed));
        assertThat(List.of(tao.assocCount(100, "asks"), tao.assocCount(104, "followed_by")))
                .containsExactly(0L, 1L);
        assertThat(feed)
                .toIterable()
                .containsExactlyInAnyOrder(
                        new GraphChange.ObjPut(origin, new TaoObject(100, "user", stamp, named("second"))),
                        new GraphChange.AssocDelete(origin, 100, "asks", 104, stamp),
                        new GraphChange.AssocDelete(origin, 104, "asked_by", 100, stamp),
                        new GraphChange.AssocAdd(origin, new Assoc(100, "follows", 104, 5, stamp, named("hi"))),
                        new GraphChange.AssocAdd(origin, new Assoc(104, "followed_by", 100, 5, stamp, named("hi"))));
    }

    @Test
    void overHttpEachStepHasAResultAsInABatch() {
        Http.Response response = transact(
                "{'op': 'obj_add', 'type': 'post', 'fields': {'name': 'new'}}",
                "{'op': 'require_object', 'type': 'user', 'id': 202, 'if_exists': false}",
                "{'op': 'obj_put', 'type': 'user', 'id': 202, 'fields': {'name': 'a'}}",
                "{'op': 'obj_update', 'type': 'user', 'id': 202, 'fields': {'name': 'b'}}",
                "{'op': 'assoc_add', 'id1': 202, 'atype': 'asks', 'id2': 206, 'time': 7}",
                "{'op': 'assoc_change_type', 'id1': 202, 'atype': 'asks', 'id2': 206, 'to': 'blocks'}",
                "{'op': 'require_assoc', 'id1': 202, 'atype': 'blocks', 'id2': 206}",
                "{'op': 'assoc_delete', 'id1': 202, 'atype': 'follows', 'id2': 206}",
                "{'op': 'obj_delete', 'type': 'user', 'id': 202, 'if_exists': true}");

        JsonNode results = response.expect(200).get("results");
        assertThat(results)
                .map(result -> result.get("status").intValue())
                .containsExactly(201, 200, 201, 200, 201, 200, 200, 200, 200);
        assertThat(results)
                .map(result -> result.get("stamp").textValue())
                .containsOnly(response.headers().get("tao-stamp"));
        assertThat(results.at("/0/body/id").asLong() % Stage.SHARDS).isEqualTo(2);
        assertThat(results.at("/1/body")).hasToString("{\"exists\":false}");
        assertThat(results.at("/3/body/fields/name").textValue()).isEqualTo("b");
        assertThat(results.at("/7/body")).hasToString("{\"deleted\":false,\"inverse\":\"done\"}");
        assertThat(tao.assocGet(202, "blocks", 206).map(Assoc::time)).contains(7L);
    }

    @Test
    void stepThatFailsUndoesAllBeforeIt() {
        long version = tao.objPut("user", 300, named("kept")).version();
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        Map<WriteOp<?>, ErrorCode> failures = Map.of(
                Op.requireObject("user", 304),
                ErrorCode.CONDITION_FAILED,
                Op.requireAssoc(300, "follows", 301).ifExists(false),
                ErrorCode.CONDITION_FAILED,
                Op.objDelete("user", 300).ifVersion(version),
                ErrorCode.CONDITION_FAILED,
                Op.objUpdate("user", 304, named("x")),
                ErrorCode.NOT_FOUND,
                Op.assocChangeType(300, "asks", 301, "blocks"),
                ErrorCode.NOT_FOUND,
                Op.assocDelete(301, "followed_by", 300),
                ErrorCode.CROSS_SHARD,
                Op.objUpdate("user", 303, named("x")),
                ErrorCode.NOT_FOUND,
                ImportOps.importObject("user", 300, Fields.NONE),
                ErrorCode.INVALID_REQUEST,
                Op.erase("user", 300),
                ErrorCode.INVALID_REQUEST,
                Op.objDelete("user", 300).requestId("own"),
                ErrorCode.INVALID_REQUEST);

        failures.forEach((last, code) -> assertFails(
                code,
                () -> tao.transaction(
                        Op.objAdd("post", Fields.NONE),
                        Op.objPut("user", 300, named("lost")).ifVersion(version),
                        Op.assocAdd(300, "follows", 301, Fields.NONE),
                        last)));
        String first = "{'op': 'assoc_add', 'id1': 300, 'atype': 'follows', 'id2': 301}";
        transact(first, "{'op': 'require_object', 'type': 'user', 'id': 300, 'if_version': '1'}")
                .expectProblem(409, "condition_failed", "user 300 exists at version " + version);
        transact(first, "{'op': 'obj_update', 'type': 'user', 'id': 304}").expectProblem(404, "not_found", "user 304");
        transact(first, "{'op': 'assoc_delete', 'id1': 301, 'atype': 'followed_by', 'id2': 300}")
                .expectProblem(400, "cross_shard", "its inverse (301, followed_by, 300)");
        transact(first, "{'op': 'obj_get', 'type': 'user', 'id': 300}").expectProblem(400, "invalid_request", "ops[1]");
        transact(first, "{'op': 'obj_delete', 'type': 'user', 'id': 300, 'if_exist': true}")
                .expectProblem(400, "invalid_request", "if_exist");
        transact(first, "{'op': 'obj_delete', 'type': 'user', 'id': 300, 'if_version': null}")
                .expectProblem(400, "invalid_request", "if_version");
        transact().expectProblem(400, "invalid_request", "at least one");
        assertFails(
                ErrorCode.INVALID_REQUEST,
                () -> tao.call(
                        Op.transaction(List.of(Op.requireObject("user", 300))).ifExists(true)));

        assertThat(feed).isExhausted();
        assertThat(Stage.name(tao.objGet("user", 300))).contains("kept");
        assertThat(List.of(tao.assocCount(300, "follows"), tao.assocCount(301, "followed_by")))
                .containsOnly(0L);
    }

    @Test
    void hundredStepsAreTakenAndOneMoreIsRefused() {
        List<WriteOp<TaoObject>> adds =
                Stream.generate(() -> Op.objAdd("post", Fields.NONE)).limit(101).toList();

        Batch results = tao.call(Op.transaction(adds.subList(0, 100)));

        List<Long> ids =
                adds.subList(0, 100).stream().map(add -> results.get(add).id()).toList();
        assertThat(ids).doesNotHaveDuplicates().allMatch(id -> (id - ids.get(0)) % Stage.SHARDS == 0);
        assertFails(ErrorCode.TOO_LARGE, () -> tao.call(Op.transaction(adds)));
        transact(Collections.nCopies(101, "{'op': 'obj_add', 'type': 'post'}").toArray(String[]::new))
                .expectProblem(413, "too_large", "100");
    }

    @Test
    void limitOnFieldsIsTheSameWhereverTheInversesLive() {
        Fields large = named("x".repeat(65_000));
        // On the same shard, in the same database, and in the other.
        for (long offset : new long[] {0, 2, 1}) {
            List<WriteOp<Assoc>> adds = LongStream.range(1, 26)
                    .mapToObj(i -> Op.assocAdd(400, "follows", 400 + 4 * i + offset, large))
                    .toList();

            tao.call(Op.transaction(adds.subList(0, 24)));

            assertFails(ErrorCode.TOO_LARGE, () -> tao.call(Op.transaction(adds)));
            Stage.eventually().until(() -> tao.assocCount(496 + offset, "followed_by") == 1);
        }
    }

    @Test
    void smallStepsThatEachAnswerWithALargeRowAreRefusedRatherThanOverflowTheReply() {
        TaoObject large = tao.objPut("user", 600, named("x".repeat(1_000_000)));
        List<WriteOp<TaoObject>> touches = Stream.generate(() -> Op.objUpdate("user", 600, Fields.NONE))
                .limit(100)
                .toList();

        assertFails(ErrorCode.TOO_LARGE, () -> tao.call(Op.transaction(touches)));

        assertThat(tao.objGet("user", 600).map(TaoObject::version)).contains(large.version());
    }

    @Test
    void retryWithAKeyGivesTheFirstResultsAndWritesNothing() {
        String[] steps = {
            "{'op': 'obj_add', 'type': 'post', 'fields': {'name': 'once'}}",
            "{'op': 'obj_put', 'type': 'user', 'id': 700, 'fields': {'name': 'a'}, 'if_exists': false}",
            "{'op': 'obj_update', 'type': 'user', 'id': 700, 'fields': {'name': 'b'}}",
            "{'op': 'assoc_add', 'id1': 700, 'atype': 'follows', 'id2': 701, 'fields': {'name': 'c'}}"
        };
        String first = withKey("k1", steps).expect(200).toString();
        tao.assocDelete(700, "follows", 701);
        awaitInverses();
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);

        String again = withKey("k1", steps).expect(200).toString();

        assertThat(again.replace("pending", "done")).isEqualTo(first.replace("pending", "done"));
        withKey("k1", steps[0], steps[1]).expectProblem(409, "key_reused", "different write");
        assertThat(feed).isExhausted();

        var guarded = Op.transaction(List.of(Op.objPut("user", 704, named("a")), Op.requireObject("user", 708)))
                .requestId("k2");
        assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(guarded));
        tao.objPut("user", 708, Fields.NONE);
        assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(guarded));
    }

    @Test
    void ticketShowsTheInversesOfEveryShardOnAnotherTier() {
        String[] steps = LongStream.range(801, 804)
                .mapToObj("{'op': 'assoc_add', 'id1': 800, 'atype': 'follows', 'id2': %d}"::formatted)
                .toArray(String[]::new);

        // An inverse that takes long is pending, and then in no ticket.
        Http.Response response = Stage.eventually()
                .until(() -> transact(steps), reply -> !reply.text().contains("pending"));

        assertThat(response.expect(200).findValuesAsText("inverse")).containsExactly("done", "done", "done");
        for (long id = 801; id < 804; id++) {
            Http.Response inverse = new Http(otherTier.httpUrl())
                    .send(
                            "GET",
                            "/v1/assocs/" + id + "/followed_by/800",
                            "",
                            "Tao-Ticket",
                            response.headers().get("tao-ticket"));
            assertThat(inverse.expect(200).get("version").textValue())
                    .isEqualTo(response.headers().get("tao-stamp"));
        }
    }

    @Test
    void readersOfEitherListAndOfTheChangeFeedNeverSeeHalfOfOne() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        // Each transaction moves four edges to a new time: two of 900's own, and two that point at 901.
        LongConsumer move = time -> tao.transaction(
                Op.assocDelete(900, "follows", 1001 + 4 * (time - 1)),
                Op.assocAdd(900, "follows", 901, time, Fields.NONE),
                Op.assocAdd(904, "follows", 901, time, Fields.NONE),
                Op.assocAdd(900, "follows", 1001 + 4 * time, time, Fields.NONE));
        move.accept(1);
        Stage.eventually().until(() -> tao.assocCount(901, "followed_by") == 2);
        Tao elsewhere = cluster.connect(otherTier);

        var writing =
                CompletableFuture.runAsync(() -> LongStream.rangeClosed(2, 60).forEach(move));
        do {
            for (Page<Assoc> list : List.of(
                    elsewhere.assocRange(900, "follows", Range.ALL),
                    elsewhere.assocRange(901, "followed_by", Range.ALL))) {
                assertThat(list)
                        .hasSize(2)
                        .map(Assoc::time)
                        .containsOnly(list.items().get(0).time());
            }
        } while (!writing.isDone());
        writing.join();

        awaitInverses();
        Queries overHttp = new QueriesOverHttp(http);
        int pages = 0;
        for (Page<GraphChange> page = overHttp.changes(feed.cursor(), 1, 0);
                !page.items().isEmpty();
                page = overHttp.changes(page.next(), 1, 0)) {
            assertThat(page)
                    .hasSize(4)
                    .map(GraphChange::origin)
                    .containsOnly(page.items().get(0).origin());
            pages++;
        }
        assertThat(pages).isGreaterThan(60);
    }

    @Test
    void followThatRacesABlockNeverOutlivesIt() {
        for (long blocker = 2000; blocker < 2072; blocker += 4) {
            long other = blocker + 1 + blocker / 4 % 3;
            tao.assocAdd(blocker, "asked_by", other);
            var block = Op.transaction(List.of(
                    Op.assocAdd(blocker, "blocks", other, Fields.NONE),
                    Op.assocDelete(blocker, "asked_by", other),
                    Op.assocDelete(blocker, "followed_by", other)));
            var accept = Op.transaction(List.of(
                    Op.assocDelete(blocker, "asked_by", other).ifExists(true),
                    Op.assocAdd(blocker, "followed_by", other, Fields.NONE)));
            var follow = Op.transaction(List.of(
                    Op.requireAssoc(blocker, "blocks", other).ifExists(false),
                    Op.assocAdd(blocker, "followed_by", other, Fields.NONE)));

            if (blocker < 2012) {
                tao.call(accept);
                tao.call(block);
            } else if (blocker < 2024) {
                tao.call(block);
                assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(accept));
                assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(follow));
            } else {
                var racing = new ArrayList<>(List.of(block, accept, follow));
                Collections.shuffle(racing, new Random(blocker));
                try {
                    tao.batch(racing);
                } catch (BatchException lostTheRace) {
                    lostTheRace.batch().get(block);
                }
            }

            awaitInverses();
            assertThat(tao.assocCount(blocker, "blocks")).isOne();
            assertThat(Stream.of(
                                    Op.assocCount(blocker, "followed_by"),
                                    Op.assocCount(other, "follows"),
                                    Op.assocCount(blocker, "asked_by"),
                                    Op.assocCount(other, "asks"))
                            .map(count -> tao.call(count.latest())))
                    .containsOnly(0L);
        }
    }

    private static Http.Response transact(String... steps) {
        return withKey(UUID.randomUUID().toString(), steps);
    }

    private static Http.Response withKey(String key, String... steps) {
        return http.send(
                "POST", "/v1/transactions", "{'ops': [" + String.join(",", steps) + "]}", "Idempotency-Key", key);
    }
}
