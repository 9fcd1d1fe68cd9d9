package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.harness.SqlStory;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A write takes effect once, however its first attempt ended. */
class RetryTest extends SqlStory {
    private final WriteOp<TaoObject> create = Op.objAdd("user", named("Ada")).requestId("k1");

    @Test
    void resendingDuringTheCommitAndAfterARestartMakesNoDuplicate() {
        var commit = leader.commits.holdNext();
        var first = tao.callAsync(create);
        var during = cluster.addFollower().client().callAsync(create);
        commit.release();
        TaoObject created = cluster.await(first);
        restartLeader();

        assertThat(cluster.await(during)).isEqualTo(created);
        assertThat(follower.client().call(create)).isEqualTo(created);
        assertThat(rowsIn("tao_objects")).isEqualTo(1);
    }

    @Test
    void copiesInOneBatchMakeNoDuplicate() {
        var copy = create.requestId("k1");

        Batch batch = tao.batch(List.of(create, copy));

        assertThat(batch.get(copy)).isEqualTo(batch.get(create));
        assertThat(rowsIn("tao_objects")).isEqualTo(1);
    }

    @Test
    void commitOfUnknownOutcomeThatLandedIsFoundByTheClientsOwnRetry() {
        assertThat(tao.assocCount(1, "likes")).isZero();
        var reply = leader.commitReplies.holdNext();
        var add = tao.submit(Op.assocAdd(1, "likes", 2, Fields.NONE).ifExists(false));
        long version = cluster.stored(1, "likes", 2).version();

        reply.fail(ErrorCode.OUTCOME_UNKNOWN);

        Result<Assoc> result = cluster.await(add);
        assertThat(result.created()).isTrue();
        assertThat(result.value().version()).isEqualTo(version);
        assertThat(result.inverse()).isEqualTo(Inverse.DONE);
        assertThat(tao.assocCount(1, "likes")).isEqualTo(1);
        assertThat(tao.assocCount(2, "liked_by")).isEqualTo(1);
    }

    @Test
    void commitThatWasGivenUpCannotLandOnTopOfLaterWrites() {
        var commit = leader.commits.holdNext();
        var old = follower.clientWithoutRetries().objPutAsync("user", 7, named("old"));
        commit.fail(ErrorCode.OUTCOME_UNKNOWN);
        assertFails(ErrorCode.OUTCOME_UNKNOWN, () -> cluster.await(old));
        tao.objPut("user", 7, named("new"));

        commit.release();
        cluster.runFor(A_WHILE);

        assertThat(nameAt(follower, 7)).isEqualTo("new");
    }

    @Test
    void leaderThatCrashesBeforeReplyingLeavesOneObject() {
        var reply = leader.commitReplies.holdNext();
        var add = tao.objAddAsync("user", named("Ada"));
        reply.drop();

        restartLeader();

        TaoObject created = cluster.await(add);
        assertThat(tao.objGet(created.id())).contains(created);
        assertThat(rowsIn("tao_objects")).isEqualTo(1);
    }

    @Test
    void firstAttemptOvertakenByItsOwnRetryAppliesOnceAndHarmsNoOtherWrite() {
        // Gives the client a recent stamp, without which no result would go in the log.
        tao.objPut("user", 7, named("oldest"));
        var first = follower.writes.holdNext();
        var put = tao.objPutAsync("user", 7, named("old"));
        first.fail(ErrorCode.OUTCOME_UNKNOWN);
        cluster.await(put);
        tao.objPut("user", 7, named("new"));

        var busy = leader.commits.holdNext();
        var before = tao.objPutAsync("user", 1, named("before"));
        first.release();
        var beside = tao.objPutAsync("user", 3, named("beside"));
        busy.release();
        cluster.await(before);
        cluster.await(beside);
        cluster.runFor(A_WHILE);

        assertThat(nameAt(follower, 7)).isEqualTo("new");
        assertThat(nameAt(follower, 3)).isEqualTo("beside");
    }

    @Test
    void aResultThatWasKeptInTheLogAnswersARetryAtTheNextLeader() {
        // The shard's stamps are put ahead of the clock, so that they pass slowly however long the test takes.
        long seen = tao.objPut("user", 1, Fields.NONE).version() + TimeUnit.MINUTES.toMicros(2);
        var add = new WriteRequest(
                new RequestId(1, 1, false),
                true,
                seen,
                seen,
                new Write.Put(
                        cluster.edge(1, "viewed", 2), OptionalLong.empty(), Blob.EMPTY, new Condition(null, false)));
        WriteResult first = sendToLeader(add);
        assertThat(rowsIn("tao_requests")).as("the client's first write alone").isEqualTo(1);

        restartLeader();

        assertThat(sendToLeader(add.again())).isEqualTo(first);
    }

    @Test
    void lateRetryDoesNotUndoALaterWrite() {
        var add = Op.assocAdd(1, "likes", 2, Fields.NONE).requestId("k1");
        Assoc first = tao.call(add);
        tao.assocDelete(1, "likes", 2);

        assertThat(tao.call(add)).isEqualTo(first);

        assertThat(tao.assocCount(1, "likes")).isZero();
        assertThat(tao.assocCount(2, "liked_by")).isZero();
    }

    @Test
    void keyUsedForAnotherWriteIsRefused() {
        tao.call(Op.objPut("user", 7, named("a")).requestId("k1"));

        assertFails(
                ErrorCode.KEY_REUSED,
                () -> tao.call(Op.objPut("user", 7, named("b")).requestId("k1")));

        assertThat(nameAt(follower, 7)).isEqualTo("a");
    }

    @Test
    void refusalIsRepeatedEvenOnceItsConditionHolds() {
        var replace = Op.objPut("user", 7, named("late")).ifExists(true).requestId("k1");
        assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(replace));
        tao.objPut("user", 7, named("a"));

        assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(replace));

        assertThat(nameAt(follower, 7)).isEqualTo("a");
    }

    @Test
    void theRetriesThatComeDuringATryShareTheNext() {
        var commit = leader.commits.holdNext();
        WriteOp<TaoObject> add = Op.objAdd("user", named("Ada")).requestId("impatient");
        var tries =
                Stream.generate(() -> follower.client().submit(add)).limit(10).toList();
        cluster.runFor(Duration.ofMillis(10));

        commit.release();

        assertThat(tries.stream().map(each -> cluster.await(each).value()).distinct())
                .hasSize(1);
        assertThat(leader.commits.seen()).flatMap(GroupCommit::writes).hasSize(2);
    }
}
