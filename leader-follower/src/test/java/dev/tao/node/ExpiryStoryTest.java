package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.ChangeFeed;
import dev.tao.client.Op;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.harness.IndexStory;
import dev.tao.node.harness.Tap;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that expire. The leader's clocks follow the scheduler's, and even ids are in one database and odd ids in the other. */
class ExpiryStoryTest extends IndexStory {
    private static final long DAY_MICROS = TimeUnit.DAYS.toMicros(1);

    private long startMicros;

    @BeforeEach
    void startTheClock() {
        startMicros = System.currentTimeMillis() * 1000 - cluster.scheduler.now() / 1000;
        followTheScheduler();
    }

    private void followTheScheduler() {
        leader.skewClock(real -> nowMicros());
    }

    @Test
    void anObjectGoesOnTimeWithAllThatFollowsFromIt() {
        tao.objPut("session", 1, Fields.of("token", "secret", "user", 2, "until", in(3)));
        tao.objPut("session", 3, Fields.of("user", 2));
        String cursor = tao.changes(ChangeFeed.NOW).cursor();

        cluster.runFor(Duration.ofMillis(2900));
        assertThat(sessions()).isEqualTo(2);
        cluster.runFor(A_WHILE);

        assertThat(tao.objGet("session", 1)).isEmpty();
        assertThat(tao.objGet("session", 3)).as("it has no time").isPresent();
        assertThat(run(tao, Op.changes(cursor, 10, Duration.ZERO)).value().changes())
                .singleElement()
                .asString()
                .containsIgnoringCase("delete");
        assertThat(leader.counters()).containsEntry(Stat.EXPIRED_ROWS, 1L).containsEntry(Stat.EXPIRY_LAG_MS, 0L);
        assertThat(rowsIn("tao_assocs"))
                .as("the other's entry, and the list of one tombstone")
                .isEqualTo(1 + rowsOfType("tao_assocs", SystemTypes.RECLAIMABLE));
        tao.objPut("session", 5, Fields.of("token", "secret"));
    }

    @Test
    void aDamagedDueTimeHoldsUpNoOtherRow() {
        tao.objPut("session", 1, Fields.of("until", in(1)));
        tao.objPut("session", 5, Fields.of("until", in(1)));
        tables.execute(1, "UPDATE tao_assocs SET data = X'FF', size = 1 WHERE id2 = 1");

        cluster.runFor(A_WHILE);

        assertThat(tao.objGet("session", 1)).isPresent();
        assertThat(tao.objGet("session", 5)).isEmpty();
    }

    @Test
    void anImportThatLosesToARowWhichIsNotDueSendsNothingBack() {
        tao.assocAdd(2, "mutes", 3, Fields.of("until", in(3600)));
        AssocType mutes = cluster.schema().assocType("mutes");
        var imported = new Row(false, true, 5, 1, 3, FieldCodec.encode(mutes, Fields.of("until", in(3600))));

        WriteResult result = sendToLeader(new Write.Deliver(
                List.of(new DerivedRow(DerivedRow.Kind.INVERSE, new EdgeKey(2, mutes.number(), 3), imported)),
                imported.version(),
                false));

        assertThat(result.outcome()).isEqualTo(Outcome.SUPERSEDED);
    }

    @Test
    void aWriteReplacesADamagedDueTime() {
        tao.objPut("session", 1, Fields.of("until", in(3600)));
        tables.execute(1, "UPDATE tao_assocs SET data = X'FF', size = 1 WHERE id2 = 1");
        restartLeader();
        followTheScheduler();

        tao.objUpdate("session", 1, Fields.of("until", in(1)));
        cluster.runFor(A_WHILE);

        assertThat(tao.objGet("session", 1)).isEmpty();
    }

    @Test
    void anExpiryInSecondsIsRefused() {
        Fields inSeconds = Fields.of("until", 1_900_000_000L);

        assertFails(ErrorCode.INVALID_REQUEST, "looks like seconds", tao, Op.objPut("session", 1, inSeconds));
        assertFails(
                ErrorCode.INVALID_REQUEST,
                "looks like seconds",
                tao,
                ImportOps.importAssoc(0, "mutes", 1, 5, inSeconds));
    }

    @Test
    void expiredObjectsLeaveNothingBehind() {
        tao.batch(LongStream.range(0, 600)
                .mapToObj(id -> Op.objPut("session", 4 * id + 1, Fields.of("until", in(1))))
                .toList());
        cluster.runFor(A_WHILE);

        assertThat(Stream.of("objects", "assocs", "counts", "tombstones", "outbox")
                        .map(table -> rowsIn("tao_" + table)))
                .containsOnly(0L);
        assertThat(leader.commits.seen().stream().filter(holding(CleanUp.Expire.class)))
                .hasSizeLessThan(12)
                .allMatch(commit -> commit.writes().size() <= 256);
    }

    @Test
    void rowsThatAreDueFarAheadCostNoQuery() {
        cluster.runFor(A_WHILE);
        tao.objPut("session", 1, Fields.of("until", in(3600)));
        cluster.runFor(A_WHILE);
        int reads = leader.databaseCalls("read");
        int commits = leader.commits.seen().size();

        cluster.runFor(A_WHILE);

        assertThat(leader.databaseCalls("read")).isEqualTo(reads);
        assertThat(leader.commits.seen()).hasSize(commits);
    }

    @Test
    void aRefreshThatOvertakesTheDeleteKeepsTheRow() {
        tao.objPut("session", 1, Fields.of("until", in(1)));
        cluster.runFor(Duration.ofMillis(700));
        var dueTimes = leader.queryReplies.holdNext(ExpiryStoryTest::readsDueTimes);
        cluster.runFor(Duration.ofSeconds(1));
        tao.objUpdate("session", 1, Fields.of("until", in(3)));
        dueTimes.release();

        cluster.runFor(A_WHILE);
        assertThat(expiresSent()).isOne();
        assertThat(sessions()).isOne();
        cluster.runFor(A_WHILE);
        assertThat(sessions()).isZero();
    }

    @Test
    void eachHalfOfAnEdgeGoesByItselfAndSendsNoInverse() {
        tao.assocAdd(0, "mutes", 1, Fields.of("until", in(1)));
        assertSettledAndClean();
        long deliveries = sent(Write.Deliver.class);
        var oddHalf = holdExpiryOn(1);

        cluster.runFor(A_WHILE);
        assertThat(cluster.stored(0, "mutes", 1))
                .isEqualTo(cluster.stored(1, "muted_by", 0).expired());
        oddHalf.release();

        assertThat(list(0, "mutes")).isEmpty();
        assertThat(list(1, "muted_by")).isEmpty();
        assertThat(sent(Write.Deliver.class)).isEqualTo(deliveries);
    }

    @Test
    void anOlderHalfThatIsLateLosesToTheTombstone() {
        tao.assocAdd(0, "mutes", 1, Fields.of("until", in(3600)));
        Write late = writesSeen(Write.Deliver.class).get(0).change();
        tao.assocAdd(0, "mutes", 1, Fields.of("until", in(1)));
        cluster.runFor(A_WHILE);

        WriteResult result = sendToLeader(late);

        assertThat(result.outcome()).isEqualTo(Outcome.SUPERSEDED);
        assertThat(list(1, "muted_by")).isEmpty();
    }

    @Test
    void aRefreshFromTheOtherEndBringsAnExpiredHalfBack() {
        tao.assocAdd(0, "mutes", 1, Fields.of("until", in(1)));
        assertSettledAndClean();
        var refreshArrives = holdDeliveryTo(0);
        var refresh = tao.submit(Op.assocAdd(1, "muted_by", 0, Fields.of("until", in(3600))));
        cluster.runFor(Duration.ofMillis(1200));
        // The delete is queued behind the delivery, and so comes first once that has failed.
        refreshArrives.fail(ErrorCode.UNAVAILABLE);
        cluster.await(refresh);
        assertThat(cluster.stored(0, "mutes", 1).deleted()).isTrue();

        assertSettledAndClean();

        assertThat(list(0, "mutes")).containsExactly(1L);
        assertThat(list(1, "muted_by")).containsExactly(0L);
    }

    @Test
    void anImportedEdgeExpiresAndALaterImportBringsItBack() {
        tao.call(ImportOps.importAssoc(0, "mutes", 1, -5, Fields.of("until", in(1))));
        cluster.runFor(A_WHILE);
        assertThat(list(0, "mutes")).isEmpty();
        assertThat(list(1, "muted_by")).isEmpty();

        tao.call(ImportOps.importAssoc(0, "mutes", 1, -5, Fields.of("until", in(3600))));

        assertSettledAndClean();
        assertThat(list(1, "muted_by")).containsExactly(0L);
    }

    @Test
    void sumsAndListsFollowAnEdgeThatExpires() {
        apply(INDEXED_SCHEMA.replace("fields: {vote: int}", "expires: until, fields: {vote: int, until: time}"));
        leader.refreshSchema();
        tao = follower.client();
        tao.objPut("story", 1, Fields.NONE);
        tao.assocAdd(2, "voted", 1, Fields.of("vote", 5, "until", in(1)));
        tao.assocAdd(4, "voted", 1, Fields.of("vote", 2));
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 7L));

        cluster.runFor(A_WHILE);

        assertThat(entries(0, "top")).containsExactly(List.of(1L, 2L));
        assertThat(entries(0, "most_voted")).containsExactly(List.of(1L, 1L));
        assertThat(list(2, "voted")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneClockThatJumpsAheadExpiresNothing(boolean leaders) {
        tao.objPut("session", 1, Fields.of("until", in(3600)));
        tao.objPut("session", 5, Fields.of("until", in(3)));
        leader.skewClocks(
                real -> nowMicros() + (leaders ? DAY_MICROS : 0), real -> nowMicros() + (leaders ? 0 : DAY_MICROS));

        cluster.runFor(A_WHILE);
        assertThat(sessions()).isEqualTo(2);
        cluster.runFor(A_WHILE);

        assertThat(tao.objGet("session", 1)).isPresent();
        assertThat(tao.objGet("session", 5)).isEmpty();
        assertThat(expiresSent()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeleteThatMeetsAClockThatWasSetBackWaitsForIt(boolean leaders) {
        tao.objPut("session", 1, Fields.of("until", in(1)));
        var busy = leader.commits.holdNext(holding(Write.Put.class));
        var unused = tao.submit(Op.objPut("account", 1, Fields.NONE));
        cluster.runFor(Duration.ofMillis(1200));
        leader.skewClocks(
                real -> nowMicros() - (leaders ? DAY_MICROS : 0), real -> nowMicros() - (leaders ? 0 : DAY_MICROS));
        busy.release();

        cluster.runFor(A_WHILE);
        assertThat(sessions()).isOne();
        assertThat(expiresSent()).isBetween(1L, 2L);
        followTheScheduler();

        cluster.runFor(A_WHILE);
        assertThat(sessions()).isZero();
    }

    @Test
    void aRowThatAnIntentHoldsDelaysNoOther() {
        tao.objPut("account", 0, Fields.NONE);
        tao.objPut("session", 1, Fields.of("until", in(1)));
        tao.objPut("session", 5, Fields.of("until", in(2)));
        var decision = leader.commits.holdNext(holding(Write.Transaction.class));
        var refresh = tao.submit(Op.transaction(List.of(
                Op.objUpdate("account", 0, Fields.of("balance", 1)),
                Op.objUpdate("session", 1, Fields.of("until", in(3600))))));

        cluster.runFor(Duration.ofSeconds(3));
        assertThat(intents()).isOne();
        assertThat(sessions()).isOne();
        decision.release();
        cluster.await(refresh);

        cluster.runFor(A_WHILE);
        assertThat(tao.objGet("session", 1)).isPresent();
    }

    @Test
    void rowsWhoseClaimsAreInADatabaseThatIsDownDelayNoOtherAndGoOnceItIsBack() {
        List<String> inFirst = IntStream.range(0, 40)
                .mapToObj(i -> valueClaimedOn(0, "session", i))
                .toList();
        tao.batch(IntStream.range(0, 40)
                .mapToObj(i -> Op.objPut("session", 4L * i + 1, Fields.of("token", inFirst.get(i), "until", in(1))))
                .toList());
        tao.objPut("session", 1001, Fields.of("until", in(2)));

        leader.loseCatalog();
        cluster.runFor(Duration.ofSeconds(3));
        assertThat(sessions()).isEqualTo(40);
        assertThat(leader.counters().get(Stat.EXPIRY_LAG_MS)).isGreaterThan(1500);
        assertThat(expiresSent()).isLessThan(300);

        leader.regainDatabases();
        cluster.runFor(A_WHILE);
        assertThat(rowsIn("tao_objects") + rowsIn("tao_assocs")).isZero();
    }

    @Test
    void aDueTimeWithNoRowIsRemoved() {
        tao.objPut("session", 1, Fields.of("until", in(2)));
        tables.execute(1, "DELETE FROM tao_objects");

        cluster.runFor(A_WHILE.multipliedBy(2));

        assertThat(rowsIn("tao_assocs")).isZero();
        assertThat(expiresSent()).isOne();
    }

    @Test
    void aNewLeaderFindsTheRowsThatAreDue() {
        tao.objPut("session", 1, Fields.of("until", in(1)));
        leader.crash();
        leader = cluster.addLeader();
        followTheScheduler();

        cluster.runFor(A_WHILE);

        assertThat(sessions()).isZero();
    }

    @Test
    void aMoveCarriesTheDueTimes() {
        Instant until = in(5);
        tao.objPut("session", 0, Fields.of("until", until));
        move(0, "db2");
        assertThat(sessions()).isOne();

        cluster.runUntil(() -> sessions() == 0);

        assertThat(in(0)).isBetween(until, until.plusSeconds(2));
    }

    @Test
    void nothingExpiresOnceTheIndexIsRemoved() {
        tao.objPut("session", 1, Fields.of("until", in(1)));
        apply(INDEXED_SCHEMA.replaceFirst(" +expires: until\n", ""));
        leader.refreshSchema();

        cluster.runFor(A_WHILE);

        assertThat(sessions()).isOne();
        assertThat(expiresSent()).isZero();
    }

    @Test
    void anEdgeThatHasHalfExpiredWhenItsExpiryIsRemovedGoesWhole() {
        tao.assocAdd(0, "mutes", 1, Fields.of("until", in(1)));
        var oddHalf = holdExpiryOn(1);
        cluster.runFor(Duration.ofMillis(1200));
        apply(INDEXED_SCHEMA.replace(", expires: until", ""));
        leader.refreshSchema();
        oddHalf.fail(ErrorCode.UNAVAILABLE);
        assertThat(list(1, "muted_by")).containsExactly(0L);

        cluster.runUntil(() -> cluster.schema().clearing().isEmpty() && noJobIsQueued());

        assertThat(list(1, "muted_by")).isEmpty();
    }

    @Test
    void anImportThatOnlyTheHalfWhichHasExpiredLetsInLeavesNoHalfEdge() {
        tao.call(ImportOps.importAssoc(2, "mutes", 3, 10, Fields.of("until", in(1))));
        var lateHalf = holdExpiryOn(3);
        cluster.runFor(Duration.ofMillis(1200));

        var older = tao.submit(ImportOps.importAssoc(2, "mutes", 3, 5, Fields.of("until", in(3600))));
        cluster.runFor(Duration.ofMillis(10));
        lateHalf.fail(ErrorCode.UNAVAILABLE);
        cluster.await(older);
        cluster.runFor(Duration.ofSeconds(10));

        assertSettledAndClean();
        assertThat(list(2, "mutes")).isEmpty();
    }

    @Test
    void aLateImportThatOutranksOnlyTheTombstoneOfItsRivalLeavesNoHalfEdge() {
        tao.call(ImportOps.importAssoc(2, "mutes", 3, 10, Fields.of("until", in(1))));
        cluster.runFor(A_WHILE);
        Row expired = cluster.stored(2, "mutes", 3);
        AssocType mutes = cluster.schema().assocType("mutes");
        // As the other end sent it, before the rival replaced it there.
        var late = new Row(
                false, true, 5, expired.version() + 1, 3, FieldCodec.encode(mutes, Fields.of("until", in(3600))));

        sendToLeader(new Write.Deliver(
                List.of(new DerivedRow(DerivedRow.Kind.INVERSE, new EdgeKey(2, mutes.number(), 3), late)),
                late.version(),
                false));

        assertSettledAndClean();
        assertThat(list(3, "muted_by")).containsExactly(2L);
    }

    private long nowMicros() {
        return startMicros + cluster.scheduler.now() / 1000;
    }

    private Instant in(long seconds) {
        return Instant.ofEpochMilli(nowMicros() / 1000).plusSeconds(seconds);
    }

    private long sessions() {
        return rowsOfType("tao_objects", cluster.schema().objectType("session").number());
    }

    private long expiresSent() {
        return sent(CleanUp.Expire.class);
    }

    private long sent(Class<? extends Write> kind) {
        return writesSeen(kind).size();
    }

    private Tap<GroupCommit>.Hold holdExpiryOn(int shard) {
        return leader.commits.holdNext(commit -> commit.writes().stream()
                .anyMatch(write -> write.change() instanceof CleanUp.Expire && write.shard() == shard));
    }

    private static boolean readsDueTimes(Read read) {
        return read instanceof Read.Range range && range.window().ascending();
    }
}
