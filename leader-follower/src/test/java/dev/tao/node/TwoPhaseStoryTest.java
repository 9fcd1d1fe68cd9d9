package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.IndexStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactions across shards, and the unique keys that are made of them. Even ids are in one database, and odd ids in the other. */
class TwoPhaseStoryTest extends IndexStory {
    /** Too short for a shard to ask about its intents. */
    private static final Duration A_MOMENT = Duration.ofMillis(50);

    @ParameterizedTest
    @CsvSource({"1, 2", "2, 1", "2, 4"})
    void aTransferChangesBothRowsAtOneVersion(long from, long to) {
        open(from, to);

        tao.call(set(from, 3, to, 17));

        assertThat(balances(from, to)).containsExactly(3L, 17L);
        assertThat(tao.objGet("account", from).orElseThrow().version())
                .isEqualTo(tao.objGet("account", to).orElseThrow().version());
        assertThat(intents()).isZero();
    }

    @Test
    void shardsOfOneDatabaseTakeOneCommitWhoseTicketShowsBoth() {
        open(2, 4);
        VirtualNode other = cluster.addFollower();
        assertThat(other.client().objGet("account", 4)).isPresent();
        other.pushes.holdAll();
        cluster.runFor(A_MOMENT);
        int before = leader.commits.seen().size();

        Ticket ticket = run(tao, set(2, 3, 4, 17)).ticket();

        assertThat(leader.commits.seen()).hasSize(before + 1);
        assertThat(other.client()
                        .call(Op.objGet("account", 4).ticket(ticket))
                        .orElseThrow()
                        .fields()
                        .getLong("balance"))
                .isEqualTo(17);
    }

    @Test
    void aRetryOfATransactionInOneDatabaseAppliesOnceAfterAShardHasMoved() {
        open(2, 4);
        WriteOp<?> transfer = set(4, 17, 2, 3).requestId("once");
        run(tao, transfer);
        tao.call(balance(2, 50));
        move(2, "db2");

        run(tao, transfer);

        assertThat(balances(2, 4)).containsExactly(50L, 17L);
    }

    @Test
    void aUniqueValueMovesWithItsObject() {
        tao.objPut("user", 1, named("Ada"));
        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, rename(2, "ADA"));

        tao.objUpdate("user", 1, named("Grace"));
        tao.objPut("user", 2, named("ada"));
        tao.objDelete("user", 1);
        tao.objDelete("user", 2);

        cluster.runFor(A_WHILE);
        assertThat(rowsIn("tao_assocs") + rowsIn("tao_counts")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 7", "8, 12"})
    void aRefusalNamesTheLowestStepThatFailsAndWritesNothing(long other, long absent) {
        open(other, 2);
        var transaction = Op.transaction(
                List.of(balance(2, 0), balance(absent, 0), balance(other, 0).ifExists(false), balance(4, 0)));

        assertThatThrownBy(() -> tao.call(transaction)).isInstanceOfSatisfying(TaoException.class, failure -> {
            assertThat(failure.code()).isEqualTo(ErrorCode.NOT_FOUND);
            assertThat(failure.step()).hasValue(1);
        });

        assertThat(balances(other, 2)).containsExactly(10L, 10L);
        cluster.runFor(A_MOMENT);
        assertThat(intents()).isZero();
    }

    @Test
    void readersDoNotSeeAnIntentAndWritersWaitForIt() {
        open(1, 2);
        var decision = leader.commits.holdNext(holding(Write.Transaction.class));
        var transfer = tao.submit(set(2, 3, 1, 17));
        var single = follower.client().submit(balance(1, 99).ifVersion(versionOf(1)));
        var beside = follower.client().submit(Op.objPut("account", 5, Fields.NONE));
        cluster.runFor(A_WHILE);

        assertThat(intents()).isOne();
        assertThat(balances(1, 2)).containsExactly(10L, 10L);
        assertThat(single).as("the write to the held row").isNotDone();
        assertThat(beside).as("a write to another row of its shard").isCompleted();

        decision.release();
        cluster.await(transfer);
        assertFails(ErrorCode.CONDITION_FAILED, () -> cluster.await(single));
        assertThat(balances(1, 2)).containsExactly(17L, 3L);
    }

    @Test
    void anInverseWaitsForTheIntentOnItsRow() {
        var decision = leader.commits.holdNext(holding(Write.Transaction.class));
        var transaction = tao.submit(Op.transaction(List.of(
                Op.objPut("account", 2, Fields.NONE),
                Op.assocAdd(1, "tagged", 3, Fields.NONE).ifExists(false))));

        Result<Assoc> fromOtherEnd = run(follower.client(), Op.assocAdd(3, "tags", 1, 5, Fields.NONE));

        assertThat(fromOtherEnd.inverse()).isEqualTo(Inverse.PENDING);
        assertThat(cluster.stored(1, "tagged", 3)).isNull();
        decision.release();
        cluster.await(transaction);
        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        assertThat(cluster.stored(1, "tagged", 3)).isNotNull().isEqualTo(cluster.stored(3, "tags", 1));
    }

    @Test
    void transfersInOppositeDirectionsAllSucceed() {
        open(1, 2, 3);
        List<Op<?>> transfers = LongStream.range(0, 30)
                .<Op<?>>mapToObj(i -> set(1 + i % 3, i, 1 + (i + 1 + i / 3 % 2) % 3, i))
                .toList();
        Tao impatient = follower.clientWithoutRetries();

        transfers.stream().map(impatient::submit).toList().forEach(cluster::await);

        assertThat(intents()).isZero();
    }

    @Test
    void aLeaderThatDiesBeforeTheDecisionLeavesAnAbort() {
        open(1, 2);
        var decision = leader.commits.holdNext(holding(Write.Transaction.class));
        var unused = follower.clientWithoutRetries().submit(set(2, 3, 1, 17));
        assertThat(intents()).isOne();

        decision.drop();
        restartLeader();

        assertThat(intents()).isZero();
        assertThat(balances(1, 2)).containsExactly(10L, 10L);
    }

    @Test
    void aLeaderThatDiesAfterTheDecisionLeavesACommitThatARetryFinishesOnce() {
        open(1, 2);
        WriteOp<?> transfer = set(2, 3, 1, 17).requestId("once");
        var resolve = leader.commits.holdNext(holding(TwoPhase.Resolve.class));
        assertFails(ErrorCode.OUTCOME_UNKNOWN, "committed", follower.clientWithoutRetries(), transfer);

        resolve.drop();
        restartLeader();
        assertThat(balances(1, 2)).containsExactly(17L, 3L);

        tao.call(balance(1, 50));
        run(tao, transfer);
        assertThat(balances(1, 2)).containsExactly(50L, 3L);
        cluster.runFor(A_WHILE);
        assertThat(intents()).isZero();
    }

    @Test
    void aRetryOfACommittedTransactionPreparesNothingAgain() {
        open(1, 2);
        WriteOp<?> transfer = set(2, 3, 1, 17).requestId("slow");
        long version = run(tao, transfer).stamp();
        int prepares = writesSeen(TwoPhase.Prepare.class).size();

        assertThat(run(tao, transfer).stamp()).isEqualTo(version);

        assertThat(writesSeen(TwoPhase.Prepare.class)).hasSize(prepares);
        assertFails(ErrorCode.KEY_REUSED, () -> run(tao, set(2, 4, 1, 16).requestId("slow")));
    }

    @Test
    void retriesWaitForTheTryThatIsUnderWay() {
        open(1, 2);
        WriteOp<?> transfer = set(2, 3, 1, 17).requestId("impatient");
        var decision = leader.commits.holdNext(holding(Write.Transaction.class));
        var tries = Stream.generate(() -> follower.client().submit(transfer))
                .limit(4)
                .toList();
        cluster.runFor(Duration.ofMillis(100));

        decision.release();

        assertThat(tries.stream().map(each -> cluster.await(each).stamp()).distinct())
                .hasSize(1);
        assertThat(writesSeen(TwoPhase.Prepare.class)).hasSize(1);
        assertThat(balances(1, 2)).containsExactly(17L, 3L);
    }

    @Test
    void theTicketOfARetryShowsEveryShardsPart() {
        open(1, 2);
        VirtualNode other = cluster.addFollower();
        assertThat(other.client().objGet("account", 1)).isPresent();
        other.pushes.holdAll();
        WriteOp<?> transfer = set(2, 3, 1, 17).requestId("again");
        run(tao, transfer);

        Ticket ticket = run(follower.client(), transfer).ticket();

        assertThat(other.client()
                        .call(Op.objGet("account", 1).ticket(ticket))
                        .orElseThrow()
                        .fields()
                        .getLong("balance"))
                .isEqualTo(17);
    }

    @Test
    void aLateCopyOfAPrepareIsNotAppliedByALateCopyOfItsResolve() {
        open(1, 2);
        tao.call(set(2, 3, 1, 17));
        tao.call(balance(1, 50));

        sendAgain(TwoPhase.Prepare.class);
        sendAgain(TwoPhase.Resolve.class);
        assertThat(intents()).isOne();
        cluster.runFor(A_WHILE);

        assertThat(intents()).isZero();
        assertThat(balances(1)).containsExactly(50L);
    }

    @Test
    void anIntentOutlastsAnOutageOfItsCoordinatorsDatabase() {
        open(1, 2);
        var resolve = leader.commits.holdNext(holding(TwoPhase.Resolve.class));
        var unused = follower.clientWithoutRetries().submit(set(2, 3, 1, 17));
        resolve.drop();
        leader.crash();
        leader = cluster.addLeader();
        leader.loseCatalog();
        assertThat(intents()).isOne();

        assertFails(ErrorCode.UNAVAILABLE, "held by a transaction", afterAWhile(), balance(1, 99));

        leader.regainDatabases();
        cluster.runUntil(() -> intents() == 0);
        cluster.runFor(A_WHILE);
        assertThat(balances(1, 2)).containsExactly(17L, 3L);
    }

    @Test
    void theGateThatDropsLateInversesDoesNotDropAResolve() {
        open(1, 2);
        sendToLeader(new Write.Gate(1, Gates.purge(0, Long.MAX_VALUE, 0)));

        tao.call(set(2, 3, 1, 17));

        assertThat(balances(1, 2)).containsExactly(17L, 3L);
    }

    @Test
    void bothHalvesOfAnEdgeCannotBeNamedAcrossShards() {
        assertFails(
                ErrorCode.CROSS_SHARD,
                "inverse",
                tao,
                Op.transaction(List.of(Op.assocAdd(1, "tagged", 2, Fields.NONE), Op.assocDelete(2, "tags", 1))));
    }

    @Test
    void twoObjectsCanSwapTheirUniqueValues() {
        tao.objPut("user", 1, named("Ada"));
        tao.objPut("user", 2, named("Grace"));

        tao.call(Op.transaction(List.of(rename(1, "Grace"), rename(2, "Ada"))));

        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, rename(3, "Ada"));
        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, rename(2, "Grace"));
        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, Op.transaction(List.of(rename(3, "Alan"), rename(4, "alan"))));
        assertThat(tao.objGet("user", 3)).isEmpty();
    }

    @Test
    void ofManySignUpsWithOneNameExactlyOneSucceeds() {
        var attempts = LongStream.range(0, 20)
                .mapToObj(id -> tao.submit(Op.objAdd("user", Fields.of("name", "Ada", "email", "a" + id))))
                .toList();
        cluster.runUntil(() -> attempts.stream().allMatch(CompletableFuture::isDone));
        cluster.runFor(A_WHILE);

        assertThat(attempts)
                .filteredOn(attempt -> !attempt.isCompletedExceptionally())
                .hasSize(1);
        assertThat(rowsIn("tao_objects")).isOne();
        assertThat(rowsIn("tao_assocs")).as("the winner's two claims").isEqualTo(2);
    }

    @Test
    void aCrashInASignUpLeavesTheNameFree() {
        var decision = leader.commits.holdNext(holding(Write.Put.class).and(batch -> intents() == 2));
        var unused = follower.clientWithoutRetries().submit(rename(1, "Ada"));
        cluster.runFor(A_WHILE);
        assertThat(intents()).isEqualTo(2);

        decision.drop();
        restartLeader();

        assertThat(tao.objGet("user", 1)).isEmpty();
        assertThat(name(tao.objPut("user", 2, named("Ada")))).isEqualTo("Ada");
    }

    @Test
    void aWriteThatKeepsItsUniqueValuesTakesOneCommit() {
        tao.objPut("user", 1, named("Ada"));
        cluster.runFor(A_WHILE);
        int before = leader.commits.seen().size();

        tao.objPut("user", 1, Fields.of("name", "ADA", "karma", 3));

        assertThat(leader.commits.seen()).hasSize(before + 1);
    }

    @Test
    void aWriteOfTwoBusyRowsIsNotOvertakenForEver() {
        open(1, 5);
        Key onOne = cluster.await(prepare(1)).key();
        Key onFive = cluster.await(prepare(5)).key();
        var ofBoth = follower.clientWithoutRetries().submit(set(1, 3, 5, 17));
        cluster.runFor(A_MOMENT);
        var wokenWithIt = prepare(1);
        cluster.runFor(A_MOMENT);

        abort(onOne);
        var later = prepare(1);
        cluster.runFor(A_MOMENT);
        assertThat(List.of(ofBoth, wokenWithIt, later)).noneMatch(CompletableFuture::isDone);
        abort(onFive);

        assertThat(ofBoth).isCompleted();
        assertThat(wokenWithIt).isCompleted();
    }

    @Test
    void aTypeThatIsRemovedBeforeTheDecisionRefusesATransactionWithNewIds() {
        var prepare = leader.commits.holdNext(holding(TwoPhase.Prepare.class));
        var transaction = follower.clientWithoutRetries()
                .submit(Op.transaction(List.of(
                        Op.objAdd("account", Fields.NONE, 0),
                        Op.objPut("story", 1, Fields.of("editor", Op.newId(0))))));
        cluster.runFor(A_MOMENT);
        Schema without = SchemaFile.parse(INDEXED_SCHEMA.replaceAll("  account:.*\n", ""));
        cluster.await(follower.send(new AdminCall.AlterSchema(cluster.schema().version(), without, Set.of("account"))));
        leader.refreshSchema();

        prepare.release();

        assertFails(ErrorCode.UNKNOWN_TYPE, () -> cluster.await(transaction));
        assertThat(tao.objGet("story", 1)).isEmpty();
    }

    /** Holds an account for a transaction that no coordinator runs. */
    private CompletableFuture<WriteResult> prepare(long account) {
        var key = new ObjectKey(account, cluster.schema().objectType("account").number());
        var part = new Write.Transaction(List.of(new Write.Require(key, Condition.NONE)));
        return leader.send(new PeerCall.Commit(new WriteRequest(null, new TwoPhase.Prepare(0, account, part))));
    }

    private void abort(Key intent) {
        sendToLeader(TwoPhase.Resolve.abort((EdgeKey) intent));
        cluster.runFor(A_MOMENT);
    }

    private Tao afterAWhile() {
        cluster.runFor(A_WHILE);
        return follower.clientWithoutRetries();
    }

    private void sendAgain(Class<? extends Write> kind) {
        sendToLeader(writesSeen(kind).get(0).change());
    }

    private long versionOf(long account) {
        return tao.objGet("account", account).orElseThrow().version();
    }

    private static WriteOp<TaoObject> balance(long account, long amount) {
        return Op.objUpdate("account", account, Fields.of("balance", amount));
    }

    private void open(long... ids) {
        LongStream.of(ids).forEach(id -> tao.objPut("account", id, Fields.of("balance", 10)));
    }

    private static WriteOp<?> set(long one, long balance, long other, long otherBalance) {
        return Op.transaction(List.of(balance(one, balance), balance(other, otherBalance)));
    }

    private List<Long> balances(long... ids) {
        return LongStream.of(ids)
                .mapToObj(id -> tao.objGet("account", id).orElseThrow().fields().getLong("balance"))
                .toList();
    }

    @Test
    void aTransactionPreparesNoMorePartsOnceItIsTooLarge() {
        Fields large = Fields.of("title", "x".repeat(1_000_000));
        List.of(1, 2).forEach(id -> tao.objPut("story", id, large));
        Fields hot = Fields.of("hotness", 1.0);

        // The last step would fail if it were tried.
        assertFails(
                ErrorCode.TOO_LARGE,
                () -> tao.transaction(
                        Op.objPut("tag", 0, Fields.NONE),
                        Op.objUpdate("story", 1, hot),
                        Op.objUpdate("story", 2, hot),
                        Op.objUpdate("story", 3, hot)));

        assertThat(tao.objGet("tag", 0)).isEmpty();
        assertThat(tao.objUpdate("story", 1, Fields.NONE).fields().has("hotness"))
                .isFalse();
    }

    @Test
    void theIndexedObjectsThatATransactionDeletesAreLimitedOnEachShard() {
        Fields large = Fields.of("title", "x".repeat(1_000_000), "hotness", 1.0);
        List<Integer> ids = List.of(0, 4, 8, 12, 16, 20, 24, 28, 32, 2, 6);
        ids.forEach(id -> tao.objPut("story", id, large));
        var deletes = ids.stream().map(id -> Op.objDelete("story", id)).toList();

        assertFails(ErrorCode.TOO_LARGE, () -> tao.call(Op.transaction(deletes.subList(0, 9))));
        assertThat(entries(0, "hottest")).hasSize(11);

        tao.call(Op.transaction(deletes.subList(1, 11)));
        assertThat(entries(0, "hottest")).hasSize(1);
    }
}
