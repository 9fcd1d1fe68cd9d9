package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An edge and its inverse. Ids 1 and 2 are in different databases, so their inverses go through the outbox. */
class InverseTest extends SqlStory {
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void racingWritesToBothEndsConvergeOnTheLaterOne(boolean deleteIsLater, boolean addArrivesFirst) {
        Op<?> add = Op.assocAdd(1, "likes", 2, Fields.NONE);
        Op<?> delete = Op.assocDelete(2, "liked_by", 1);
        // Each write is committed, and neither inverse is sent, until both are released.
        var added = leader.commitReplies.holdNext(batch -> batch.expected().containsKey(1));
        var deleted = leader.commitReplies.holdNext(batch -> batch.expected().containsKey(2));
        var addArrives = leader.commits.holdNext(deliveryTo(2));
        var deleteArrives = leader.commits.holdNext(deliveryTo(1));
        List<Op<?>> inOrder = deleteIsLater ? List.of(add, delete) : List.of(delete, add);
        var earlier = tao.submit(inOrder.get(0));
        leader.skewClock(now -> now + TimeUnit.HOURS.toMicros(1));
        var later = tao.submit(inOrder.get(1));
        added.release();
        deleted.release();
        cluster.runFor(Duration.ofMillis(Timings.DEFAULT.ms(Timing.COMMIT_DELAY_MAX)));

        (addArrivesFirst ? addArrives : deleteArrives).release();
        (addArrivesFirst ? deleteArrives : addArrives).release();

        assertThat(cluster.await(earlier).inverse()).isEqualTo(Inverse.DONE);
        assertThat(bothDirections().version()).isEqualTo(cluster.await(later).stamp());
        assertThat(bothDirections().deleted()).isEqualTo(deleteIsLater);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3})
    void writeToAnEndWhoseClockIsBehindStillWins(long post) {
        leader.skewClock(now -> now + TimeUnit.HOURS.toMicros(1));
        tao.objPut("user", 1, named("ahead"));
        leader.skewClock(now -> now);
        tao.assocAdd(1, "likes", post);

        assertThat(tao.assocDelete(post, "liked_by", 1)).isTrue();

        assertThat(tao.assocCount(1, "likes")).isZero();
    }

    @Test
    void pendingInverseIsRepairedAfterALeaderCrash() {
        assertThat(tao.assocCount(2, "liked_by")).isZero();
        var delivery = leader.commits.holdNext(deliveryTo(2));

        Result<Assoc> result = cluster.await(tao.submit(Op.assocAdd(1, "likes", 2, named("x"))));

        assertThat(result.inverse()).isEqualTo(Inverse.PENDING);
        assertThat(tao.assocCount(1, "likes")).isEqualTo(1);
        assertThat(tao.assocCount(2, "liked_by")).isZero();
        assertThat(cluster.pendingMessages()).isEqualTo(1);
        delivery.drop();
        restartLeader();
        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        assertThat(bothDirections().version()).isEqualTo(result.value().version());
    }

    @Test
    void inverseThatIsRepairedLateDoesNotReviveADeletedEdge() {
        var delivery = leader.commits.holdNext(deliveryTo(2));
        var add = tao.submit(Op.assocAdd(1, "likes", 2, Fields.NONE));
        delivery.fail(ErrorCode.UNAVAILABLE);
        assertThat(cluster.await(add).inverse()).isEqualTo(Inverse.PENDING);

        tao.assocDelete(1, "likes", 2);
        cluster.runUntil(() -> cluster.pendingMessages() == 0);

        assertThat(bothDirections().deleted()).isTrue();
    }

    @Test
    void aRetryDerivesFromThePresentRowAndItsTicketCoversThat() {
        var add = Op.assocAdd(1, "likes", 2, named("first")).requestId("like");
        tao.call(add);
        Assoc present = tao.assocAdd(1, "likes", 2, named("second"));
        tables.execute(0, "DELETE FROM tao_assocs WHERE id = 2");

        Result<Assoc> retried = cluster.await(tao.submit(add));

        assertThat(retried.inverse()).isEqualTo(Inverse.DONE);
        assertThat(cluster.stored(2, "liked_by", 1).version()).isEqualTo(present.version());
        assertThat(retried.ticket().stampOn(2)).isGreaterThan(present.version());
    }

    @Test
    void aRetryDoesNotSendPartOfALaterTransaction() {
        var add = Op.assocAdd(1, "likes", 2, named("first")).requestId("like");
        Assoc first = tao.call(add);
        var delivery = leader.commits.holdNext(deliveryTo(2));
        var later = tao.submit(Op.transaction(
                List.of(Op.assocAdd(1, "likes", 2, named("later")), Op.assocAdd(1, "likes", 6, named("later")))));
        delivery.fail(ErrorCode.UNAVAILABLE);
        assertThat(cluster.await(later).inverse()).isEqualTo(Inverse.PENDING);

        assertThat(cluster.await(tao.submit(add)).inverse()).isEqualTo(Inverse.PENDING);

        assertThat(cluster.stored(2, "liked_by", 1).version()).isEqualTo(first.version());
        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        assertThat(cluster.await(tao.submit(add)).inverse()).isEqualTo(Inverse.DONE);
    }

    @Test
    void deliveryOfALostOutboxEntryDoesNotRemoveANewOneAtTheSameStamp() {
        // With the shard ahead of its clock, stamps count by one, and so come again after a restore.
        leader.skewClock(now -> now + TimeUnit.MINUTES.toMicros(1));
        tao.objPut("user", 1, named("ahead"));
        leader.skewClock(now -> now);
        Backup backup = backUp();
        tao.objPut("user", 1, named("lost"));
        var lostArrives = leader.commitReplies.holdNext(deliveryTo(2));
        long lostStamp = cluster.await(tao.submit(Op.assocAdd(1, "likes", 2, Fields.NONE)))
                .stamp();
        backup.restore(1);

        var newArrives = leader.commits.holdNext(deliveryTo(4));
        Result<Assoc> anew = cluster.await(follower.client().submit(Op.assocAdd(1, "likes", 4, Fields.NONE)));
        assertThat(anew.stamp()).isEqualTo(lostStamp);
        lostArrives.release();
        cluster.runFor(A_WHILE);
        newArrives.fail(ErrorCode.UNAVAILABLE);

        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        assertThat(cluster.stored(4, "liked_by", 1)).isNotNull();
    }

    @Test
    void anEdgeAndItsInverseInOneDatabaseCommitTogether() {
        Result<Assoc> result = cluster.await(tao.submit(Op.assocAdd(1, "likes", 3, Fields.NONE)));

        assertThat(result.inverse()).isEqualTo(Inverse.DONE);
        assertThat(leader.commits.seen()).hasSize(1);
        assertThat(cluster.stored(3, "liked_by", 1)).isNotNull().isEqualTo(cluster.stored(1, "likes", 3));
    }

    @Test
    void deleteOfNothingLeavesTombstonesThatStopAnImport() {
        assertThat(tao.assocDelete(1, "likes", 2)).isFalse();
        assertThat(tao.objDelete("user", 7)).isFalse();

        assertThat(tao.call(ImportOps.importAssoc(1, "likes", 2, 5, Fields.NONE)))
                .isEqualTo(Outcome.SUPERSEDED);
        assertThat(tao.call(ImportOps.importAssoc(2, "liked_by", 1, 5, Fields.NONE)))
                .isEqualTo(Outcome.SUPERSEDED);
        assertThat(tao.call(ImportOps.importObject("user", 7, named("a")))).isEqualTo(Outcome.SUPERSEDED);
        assertThat(bothDirections().deleted()).isTrue();
        assertThat(nameAt(follower, 7)).isNull();
    }

    @Test
    void addThatChangesNothingTakesANewVersionAndSendsItsInverse() {
        Assoc first = tao.assocAdd(1, "likes", 2, 1000, named("x"));

        Assoc second = tao.assocAdd(1, "likes", 2, 1000, named("x"));

        assertThat(second.version()).isGreaterThan(first.version());
        assertThat(bothDirections().version()).isEqualTo(second.version());
    }

    @Test
    void importsRankByTimeAndBelowEveryOrdinaryWrite() {
        assertThat(importLike(20, "a")).isEqualTo(Outcome.CREATED);
        assertThat(importLike(20, "a")).isEqualTo(Outcome.UNCHANGED);
        assertThat(importLike(10, "b")).isEqualTo(Outcome.SUPERSEDED);
        assertThat(importLike(20, "c")).isEqualTo(Outcome.REPLACED);
        assertThat(importLike(30, "d")).isEqualTo(Outcome.REPLACED);
        assertThat(bothDirections().time()).isEqualTo(30);

        tao.assocAdd(2, "liked_by", 1, 5, named("ordinary"));

        assertThat(importLike(40, "e")).isEqualTo(Outcome.SUPERSEDED);
        assertThat(bothDirections().time()).isEqualTo(5);
    }

    @Test
    void importThatRacesAnEarlierOrdinaryWriteLosesAtBothEnds() {
        var reply = leader.commitReplies.holdNext();
        var ordinary = tao.assocAddAsync(2, "liked_by", 1, 5, named("ordinary"));
        var imported = tao.callAsync(ImportOps.importAssoc(1, "likes", 2, 40, named("imported")));

        reply.release();

        assertThat(cluster.await(imported)).isEqualTo(Outcome.CREATED);
        assertThat(bothDirections().version()).isEqualTo(cluster.await(ordinary).version());
    }

    private Outcome importLike(long time, String name) {
        return tao.call(ImportOps.importAssoc(1, "likes", 2, time, named(name)));
    }

    /** Returns the row of (1, likes, 2), after checking that its inverse, both counts and the follower agree with it. */
    private Row bothDirections() {
        Row row = cluster.stored(1, "likes", 2);
        assertThat(cluster.stored(2, "liked_by", 1)).isNotNull().isEqualTo(row);
        assertThat(List.of(tao.assocCount(1, "likes"), tao.assocCount(2, "liked_by")))
                .containsOnly(row.deleted() ? 0L : 1L);
        return row;
    }

    private static Predicate<GroupCommit> deliveryTo(long id) {
        return batch -> batch.writes().stream()
                .anyMatch(call -> call.change() instanceof Write.Deliver inverse && inverse.routedBy() == id);
    }

    /** A retry sends it through the outbox if an intent holds the row, and a refusal would leave it there for ever. */
    @Test
    void anEdgeThatIsItsOwnInverseCanBeDelivered() {
        tao.assocAdd(1, "friend", 1);
        var key = new EdgeKey(1, cluster.schema().assocType("friend").number(), 1);
        Row row = cluster.stored(1, "friend", 1);
        var delivery =
                new Write.Deliver(List.of(new DerivedRow(DerivedRow.Kind.INVERSE, key, row)), row.version(), false);

        WriteResult result = sendToLeader(delivery);

        assertThat(result.outcome()).isEqualTo(Outcome.SUPERSEDED);
    }
}
