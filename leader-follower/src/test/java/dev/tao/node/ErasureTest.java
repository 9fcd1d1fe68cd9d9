package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.harness.JobStory;
import dev.tao.node.harness.Story;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Even and odd ids are in different databases, so an edge between them goes through the outbox. */
class ErasureTest extends JobStory {
    @Test
    void erasingAUserDeletesItsEdgesAndTheirInversesAndLeavesThePostWithItsIdAlone() {
        tao.objPut("user", 42, named("Ada"));
        tao.objPut("user", 7, named("Bob"));
        tao.objPut("post", 42, named("Hello"));
        tao.assocAdd(42, "friend", 42);
        for (long other : List.of(7L, 8L, 46L)) {
            tao.assocAdd(42, "likes", other);
            tao.assocAdd(42, "viewed", other);
            tao.assocAdd(other, "follows", 42);
            importEdge(other, "friend", 42);
            tao.assocAdd(other, "likes", 42);
            tao.assocAdd(other, "viewed", 42);
            tao.assocAdd(other, "follows", 9);
            assertThat(list(other, "follows")).hasSize(2);
        }

        Job job = tao.erase("user", 42);
        assertThat(tao.objGet("user", 42)).isEmpty();
        assertThat(finish(job).rows()).isEqualTo(13);

        assertThat(List.of("likes", "viewed", "followed_by", "friend"))
                .allSatisfy(atype -> assertThat(list(42, atype)).isEmpty());
        for (long other : List.of(7L, 8L, 46L)) {
            assertThat(list(other, "liked_by")).isEmpty();
            assertThat(list(other, "friend")).isEmpty();
            assertThat(list(other, "follows")).containsExactly(9L);
            assertThat(list(other, "viewed")).containsExactly(42L);
        }
        assertThat(list(42, "liked_by")).containsExactlyInAnyOrder(7L, 8L, 46L);
        assertThat(tao.objGet(42).map(Story::name)).contains("Hello");
        assertThat(nameAt(follower, 7)).isEqualTo("Bob");
        assertThat(importEdge(9, "likes", 42)).isEqualTo(Outcome.CREATED);
        assertSettledAndClean();
    }

    @Test
    void oneWayEdgesThatPointAtItAndEndsThatTakeAnyTypeGoTooThoughTheLeaderHadNotHeardOfThem() {
        tao.assocAdd(1, "viewed", 43);
        apply(SCHEMA + "  tagged: {from: any, to: any}\n  mentions: {from: user, to: any, inverse: mentioned_by}\n");
        tao = follower.client();
        for (long id = 0; id < SHARDS; id++) {
            tao.assocAdd(id, "viewed", 42);
            importEdge(id, "skimmed", 42);
            tao.assocAdd(id, "tagged", 42);
            tao.assocAdd(42, "tagged", id);
            tao.assocAdd(id, "mentions", 42);
        }
        tao.assocAdd(42, "mentions", 5);
        restartLeader();

        finish(tao.erase("post", 42, SharedEdges.DELETE));

        assertThat(rowsIn("tao_assocs WHERE type < " + LoadTestTypes.FIRST_NUMBER))
                .isEqualTo(3);
        assertThat(list(1, "viewed")).containsExactly(43L);
        assertThat(list(42, "mentions")).as("the edges of user 42").containsExactly(5L);
        assertThat(List.of(importEdge(9, "viewed", 42), importEdge(9, "tagged", 42), importEdge(42, "tagged", 9)))
                .containsOnly(Outcome.SUPERSEDED);
        assertSettledAndClean();
    }

    @ParameterizedTest
    @EnumSource(SharedEdges.class)
    void whereAnotherTypeHasTheIdItMustBeToldWhatToDoWithEdgesThatMayBeTheOthers(SharedEdges shared) {
        apply(SCHEMA + "  tagged: {from: any, to: any}\n  mentions: {from: user, to: any, inverse: mentioned_by}\n");
        tao = follower.client();
        tao.objPut("post", 42, named("Hello"));
        tao.assocAdd(7, "tagged", 42);
        tao.assocAdd(6, "tagged", 42);
        tao.assocAdd(42, "tagged", 7);
        tao.assocAdd(7, "mentions", 42);
        tao.assocAdd(42, "mentions", 7);

        assertThatThrownBy(() -> tao.erase("user", 42)).hasMessageContainingAll("user 42", "post 42", "shared_edges");
        assertFails(ErrorCode.AMBIGUOUS_ID, () -> tao.call(Op.erase("user", 42).requestId("leave")));
        assertThat(rowsIn("tao_tombstones")).isZero();
        assertThat(noJobIsQueued()).isTrue();

        Job job = tao.call(Op.erase("user", 42, shared).requestId("leave"));
        restartLeader();
        boolean kept = shared == SharedEdges.KEEP;
        assertThat(finish(job).rows()).isEqualTo(kept ? 1 : 5);
        assertThat(list(42, "mentions")).isEmpty();
        assertThat(List.of(
                        list(7, "tagged"),
                        list(6, "tagged"),
                        list(42, "tagged"),
                        list(7, "mentions"),
                        list(42, "mentioned_by")))
                .allSatisfy(ids -> assertThat(ids).hasSize(kept ? 1 : 0));
        assertThat(List.of(importEdge(9, "tagged", 42), importEdge(42, "tagged", 9), importEdge(8, "mentions", 42)))
                .containsOnly(kept ? Outcome.CREATED : Outcome.SUPERSEDED);
        assertThat(importEdge(42, "mentions", 9)).isEqualTo(Outcome.SUPERSEDED);
        assertThat(tao.objGet("post", 42)).isPresent();
        assertSettledAndClean();
    }

    @Test
    void anotherTypeHasTheIdIfItHasOnlyEdges() {
        apply(SCHEMA + "  tagged: {from: any, to: any}\n");
        tao = follower.client();
        tao.assocAdd(7, "tagged", 42);
        tao.assocAdd(42, "viewed", 7);

        assertThatThrownBy(() -> tao.erase("post", 42)).hasMessageContainingAll("post 42", "user 42", "shared_edges");

        tao.assocDelete(42, "viewed", 7);
        finish(tao.erase("post", 42));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherTypeHasTheIdFromEarlierInTheSameCommit(boolean asObject) {
        apply(SCHEMA + "  tagged: {from: any, to: any}\n");
        tao = follower.client();
        tao.assocAdd(7, "tagged", 42);

        // The other two wait for this one's commit, and share the next.
        var held = leader.commits.holdNext(batch -> true);
        var ahead = tao.submit(Op.objPut("post", 42, named("Again")));
        var rival = asObject ? tao.submit(Op.objPut("user", 42, named("Ada"))) : tao.assocAddAsync(42, "viewed", 7);
        var erasure = tao.submit(Op.erase("post", 42));
        cluster.runFor(Duration.ofMillis(50));
        held.release();

        assertFails(ErrorCode.AMBIGUOUS_ID, () -> cluster.await(erasure));
        assertThat(leader.commits.seen()).last().matches(batch -> batch.writes().size() == 2);
        assertThat(List.of(ahead, rival)).allSatisfy(write -> cluster.await(write));
    }

    @Test
    void aRetryReturnsItsJobThoughAnotherTypeHasTakenTheIdSince() {
        apply(SCHEMA + "  tagged: {from: user, to: any}\n");
        tao = follower.client();
        tao.objPut("user", 42, named("Ada"));
        WriteOp<Job> erase = Op.erase("user", 42).requestId("leave");
        Job job = tao.call(erase);
        tao.objPut("post", 42, named("Hello"));

        assertThat(tao.call(erase).id()).isEqualTo(job.id());
    }

    @Test
    void itEndsThoughTheLeaderIsKilledAtEveryStep() {
        tao.batch(LongStream.range(0, 250)
                .mapToObj(user -> Op.assocAdd(user, "likes", 42, Fields.NONE))
                .toList());
        tao.batch(LongStream.range(0, 8)
                .mapToObj(user -> Op.assocAdd(user, "viewed", 42, Fields.NONE))
                .toList());
        Job job = tao.erase("post", 42);

        assertThat(killLeadersUntilDone(() -> {})).isGreaterThanOrEqualTo(3);

        assertThat(isDone(job)).isTrue();
        assertThat(rowsIn("tao_assocs WHERE type < " + LoadTestTypes.FIRST_NUMBER))
                .isZero();
        assertSettledAndClean();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEarlierInverseThatArrivesLateIsTurnedIntoADeleteBeforeTheJobIsDone(boolean imported) {
        var delivery = holdDeliveryTo(42);
        Op<?> follow = imported
                ? ImportOps.importAssoc(7, "follows", 42, 5, Fields.NONE)
                : Op.assocAdd(7, "follows", 42, Fields.NONE);
        var unused = tao.submit(follow);
        delivery.fail(ErrorCode.UNAVAILABLE);
        // By the clock alone the erasure would be the older.
        leader.skewClock(now -> now - TimeUnit.SECONDS.toMicros(10));
        Job job = follower.client().erase("user", 42);
        assertThat(cluster.stored(7, "follows", 42).deleted()).isFalse();

        finish(job);

        assertThat(cluster.stored(7, "follows", 42))
                .matches(Row::deleted)
                .isEqualTo(cluster.stored(42, "followed_by", 7));
        assertThat(list(7, "follows")).isEmpty();
        assertSettledAndClean();
    }

    @Test
    void aWriteAfterItSurvivesOnADatabaseWhoseClockIsBehind() {
        leader.skewClock(now -> now + TimeUnit.SECONDS.toMicros(100));
        Job job = tao.erase("user", 42);
        leader.skewClock(now -> now);
        finish(job);

        follower.client().assocAdd(7, "follows", 42);

        assertThat(list(42, "followed_by")).containsExactly(7L);
        assertSettledAndClean();
    }

    @Test
    void anObjectOfALoadTestCannotBeErased() {
        assertFails(ErrorCode.INVALID_REQUEST, () -> tao.erase(LoadTestTypes.NODE, 42));
    }

    @Test
    void importsDuringAndAfterItBringNothingBack() {
        Job job = tao.erase("post", 42);
        // No other shard has a marker yet.
        assertThat(List.of(importEdge(7, "viewed", 42), importEdge(7, "likes", 42)))
                .containsOnly(Outcome.CREATED);
        assertThat(List.of(importEdge(8, "likes", 42), importEdge(42, "liked_by", 9)))
                .containsOnly(Outcome.SUPERSEDED);
        assertThat(check().examples()).isEmpty();
        finish(job);
        assertThat(List.of(
                        importEdge(9, "viewed", 42),
                        importEdge(9, "likes", 42),
                        tao.call(ImportOps.importObject("post", 42, named("old")))))
                .containsOnly(Outcome.SUPERSEDED);

        // No one-way type points at users, so only the user's own shard gets a marker.
        finish(tao.erase("user", 44));
        importEdge(7, "follows", 44);

        assertSettledAndClean();
        assertThat(rowsIn("tao_assocs WHERE type < " + LoadTestTypes.FIRST_NUMBER))
                .isZero();
    }

    @Test
    void whatIsWrittenAnewSurvivesAndAStepThatIsRepeatedLaterDeletesNothing() {
        tao.assocAdd(7, "likes", 42);
        tao.assocAdd(9, "likes", 42);
        tao.assocAdd(7, "viewed", 42);
        Job job = tao.erase("post", 42);
        tao.objPut("post", 42, named("again"));
        tao.assocAdd(9, "likes", 42);
        finish(job);
        assertThat(list(42, "liked_by")).containsExactly(9L);

        tao.assocAdd(7, "likes", 42);
        tao.assocAdd(7, "viewed", 42);
        List<WriteRequest> deletes = writesSeen(Write.JobSteps.class).stream()
                .filter(call -> call.change() instanceof Write.JobSteps steps
                        && steps.steps().get(0) instanceof Write.Delete delete
                        && !SystemTypes.has(delete.key().type()))
                .toList();
        assertThat(deletes).hasSize(2);
        deletes.forEach(this::sendToLeader);

        assertThat(list(42, "liked_by")).containsExactlyInAnyOrder(7L, 9L);
        assertThat(list(7, "viewed")).containsExactly(42L);
        assertThat(tao.objGet("post", 42)).isPresent();
        assertSettledAndClean();
    }

    @Test
    void aRetryWithItsKeyReturnsTheSameJobAndErasesNothingNewer() {
        WriteOp<Job> erase = Op.erase("user", 42).requestId("leave");
        Job job = tao.call(erase);
        finish(job);
        tao.objPut("user", 42, named("back"));
        tao.assocAdd(42, "follows", 7);

        assertThat(follower.client().call(erase).id()).isEqualTo(job.id());

        assertThat(noJobIsQueued()).isTrue();
        assertThat(nameAt(follower, 42)).isEqualTo("back");
        assertFails(
                ErrorCode.CONDITION_FAILED, () -> tao.call(Op.erase("user", 42).ifVersion(1)));
        assertThat(noJobIsQueued()).isTrue();
        assertThat(list(7, "followed_by")).containsExactly(42L);
    }

    @Test
    void aClientThatReusesTheIdOfARefusedErasureGetsThatResultAndDoesNotStopTheLeader() {
        apply(SCHEMA + "  tagged: {from: any, to: any}\n");
        leader.refreshSchema();
        tao.objPut("user", 42, named("Ada"));
        tao.objPut("post", 42, named("Hello"));
        var id = new RequestId(1, 1, false);
        var user = new ObjectKey(42, cluster.schema().objectType("user").number());
        var erase = new ClientCall.Apply(new WriteRequest(id, new Write.Erase(user, Condition.NONE, 1L << 40, null)));
        assertFails(ErrorCode.AMBIGUOUS_ID, () -> cluster.await(leader.send(erase)));

        var reused = leader.send(new ClientCall.Apply(new WriteRequest(id, new Write.Delete(user, Condition.NONE))));

        assertThat(cluster.await(reused).outcome()).isEqualTo(Outcome.AMBIGUOUS_ID);
        assertThat(nameAt(follower, 42)).isEqualTo("Ada");
    }
}
