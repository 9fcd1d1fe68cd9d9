package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.Story;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A read is fresh, or says that it is not; tickets and {@code latest} ask for more. */
class FreshnessTest extends SqlStory {
    private static final ReadOp<Optional<TaoObject>> GET = Op.objGet("user", 7);

    @BeforeEach
    void cacheTheUser() {
        tao.objPut("user", 7, named("a"));
        assertThat(nameAt(follower, 7)).isEqualTo("a");
    }

    @Test
    void idleFollowerStaysFreshOnItsLeadersWatermarksAlone() {
        cluster.runFor(A_WHILE);
        int databaseStates = follower.databaseCalls("readState");
        int logReads = follower.logReplies.seen().size();

        assertFreshThroughout("a");

        assertThat(follower.databaseCalls("readState")).isEqualTo(databaseStates);
        assertThat(follower.logReplies.seen()).hasSize(logReads);
    }

    @Test
    void followerThatIsCutOffStaysFreshAndWarmFromTheDatabase() {
        follower.cutOff();
        leader.client().batch(List.of(Op.objPut("user", 7, named("b")), Op.objPut("user", 3, named("cold"))));
        cluster.runFor(Duration.ofSeconds(1));

        assertFreshThroughout("b");
        assertThat(follower.databaseCalls("readTogether")).isZero();
        assertThat(nameAt(follower, 3)).isEqualTo("cold");
        assertThat(follower.databaseCalls("readTogether")).isEqualTo(1);
    }

    @Test
    void firstPositionThatArrivesLateDoesNotPassForFresh() {
        var logRead = follower.logReplies.holdNext(call -> call.shard() == 2);
        follower.pushes.holdAll();
        var unused = follower.client().submit(Op.assocCount(2, "viewed"));
        leader.client().objPut("user", 2, named("new"));
        cluster.runFor(Duration.ofMillis(400));

        int logReads = follower.logReplies.seen().size();
        var strict = follower.client().submit(Op.objGet("user", 2).maxStaleness(Duration.ofMillis(100)));
        follower.fillReplies.holdAll();
        logRead.release();

        assertThat(follower.cacheOf(2).position(2))
                .as("caught up for the strict read")
                .isEqualTo(cluster.head(2));
        assertThat(follower.logReplies.seen()).hasSize(logReads + 1);
        assertThat(strict).isNotDone();
    }

    @Test
    void followerOfAFrozenLeaderStaysFresh() {
        leader.freeze();

        assertFreshThroughout("a");
        assertThat(nameAt(follower, 3)).isNull();
    }

    @Test
    void withTheDatabaseDownReadsSayHowStaleTheyAreAndThenAreRefused() {
        leader.loseDatabases();
        follower.loseDatabases();
        cluster.runFor(Duration.ofSeconds(5));

        Result<Optional<TaoObject>> stale = read(GET);
        assertThat(stale.value().map(Story::name)).contains("a");
        assertThat(stale.staleMs()).isBetween(5000L, 6000L);
        assertThat(read(GET.maxStaleness(Duration.ofSeconds(6))).staleMs()).isEqualTo(stale.staleMs());
        assertFails(ErrorCode.TOO_STALE, () -> read(GET.maxStaleness(Duration.ofSeconds(4))));
        assertFails(ErrorCode.UNAVAILABLE, () -> read(GET.latest()));
        assertFails(ErrorCode.UNAVAILABLE, () -> nameAt(follower, 3));

        leader.regainDatabases();
        follower.regainDatabases();
        cluster.runFor(Duration.ofMillis(500));
        assertFreshThroughout("a");
        assertThat(follower.fillReplies.seen()).as("still warm").hasSize(1);
    }

    @Test
    void outageIsPolledAtAGentlePace() {
        leader.loseDatabases();
        follower.loseDatabases();
        cluster.runFor(A_WHILE);
        int before = leader.databaseCalls("readState") + follower.databaseCalls("readState");

        cluster.runFor(Duration.ofSeconds(10));

        int nodesTimesDatabases = 4;
        assertThat(leader.databaseCalls("readState") + follower.databaseCalls("readState") - before)
                .isBetween(10 * nodesTimesDatabases, 100 * nodesTimesDatabases);
    }

    @Test
    void leaderThatLostItsDatabaseDoesNotKeepAFollowerFresh() {
        leader.loseDatabases();
        follower.loseDatabases();
        cluster.addLeader().client().objPut("user", 7, named("b"));

        cluster.runFor(Duration.ofMillis(1001));

        assertThat(read(GET).staleMs()).isGreaterThan(1000);
        follower.regainDatabases();
        cluster.runFor(Duration.ofSeconds(1));
        assertFreshThroughout("b");
    }

    @Test
    void deposedLeaderThatWakesDoesNotConfirmAShardThatChangedMeanwhile() {
        leader.freeze();
        follower.loseDatabases();
        cluster.addLeader().client().objPut("user", 7, named("b"));
        cluster.runFor(A_WHILE);

        leader.loseDatabases();
        leader.thaw();
        cluster.runFor(Duration.ofMillis(400));

        assertThat(read(GET).staleMs()).isGreaterThanOrEqualTo(2400);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lostHistoryOfAnIdleShardIsDroppedWithinASecond(boolean leaderLives) {
        Backup backup = backUp();
        tao.objPut("user", 7, named("lost"));
        if (!leaderLives) {
            leader.crash();
        }

        backup.restore();
        cluster.runFor(Duration.ofSeconds(1));

        assertFreshThroughout("a");
    }

    @Test
    void ticketMakesALaggingFollowerWaitForTheEdgeAndItsInverse() {
        assertThat(tao.assocCount(2, "followed_by")).isZero();
        var pushes = follower.pushes.holdAll();
        var replay = follower.logReplies.holdAll();
        Ticket ticket = cluster.await(leader.client().submit(Op.assocAdd(7, "follows", 2, Fields.NONE)))
                .ticket();
        assertThat(tao.assocCount(2, "followed_by")).as("without the ticket").isZero();

        var edge = tao.callAsync(Op.assocCount(7, "follows").ticket(ticket));
        var inverse = tao.callAsync(Op.assocCount(2, "followed_by").ticket(ticket));
        cluster.runFor(Duration.ofMillis(100));
        assertThat(edge).isNotDone();
        assertThat(inverse).isNotDone();
        replay.release();

        assertThat(edge).isCompletedWithValue(1L);
        assertThat(inverse).isCompletedWithValue(1L);
        pushes.drop();
    }

    @Test
    void collapsedTicketReadsTheLatest() {
        var pushes = follower.pushes.holdAll();
        leader.client().objPut("user", 7, named("b"));

        assertThat(read(GET.ticket(Ticket.everythingAt(Instant.now()))).value().map(Story::name))
                .contains("b");
        pushes.drop();
    }

    @Test
    void latestReadsShareOnlyAFetchSentAfterTheyArrived() {
        var pushes = follower.pushes.holdAll();
        int before = follower.logReplies.seen().size();
        var earlyFetch = follower.logReplies.holdNext();
        var early = tao.callAsync(GET.latest());
        leader.client().objPut("user", 7, named("b"));
        var late = Stream.generate(() -> tao.callAsync(GET.latest())).limit(5).toList();

        earlyFetch.release();

        assertThat(early).isCompleted();
        assertThat(late)
                .allSatisfy(
                        read -> assertThat(cluster.await(read).map(Story::name)).contains("b"));
        assertThat(follower.logReplies.seen()).hasSize(before + 2);
        pushes.drop();
    }

    @Test
    void tightBoundCatchesUpRatherThanRefuse() {
        var pushes = follower.pushes.holdAll();
        leader.client().objPut("user", 7, named("b"));
        cluster.runFor(Duration.ofMillis(1));

        assertThat(read(GET.maxStaleness(Duration.ZERO)).value().map(Story::name))
                .contains("b");
        pushes.drop();
    }

    @Test
    void writesStampExceedsItsTicketFromAShardWhoseClockRunsAhead() {
        leader.skewClock(micros -> micros + TimeUnit.MINUTES.toMicros(5));
        Result<TaoObject> ahead = cluster.await(tao.submit(Op.objPut("user", 7, named("b"))));
        leader.skewClock(micros -> micros);

        Result<TaoObject> next = cluster.await(
                follower.client().submit(Op.objPut("user", 2, named("c")).ticket(ahead.ticket())));

        assertThat(next.stamp()).isGreaterThan(ahead.stamp());
        assertThat(next.ticket().and(ahead.ticket())).isEqualTo(next.ticket()).isNotEqualTo(ahead.ticket());
    }

    @Test
    void ticketFromTheFarFutureIsRefusedAndMovesNoClock() {
        Ticket future = Ticket.everythingAt(Instant.now().plus(Duration.ofHours(1)));
        List<Position> before = cluster.heads();

        assertFails(ErrorCode.INVALID_REQUEST, () -> read(GET.ticket(future)));

        assertFails(
                ErrorCode.INVALID_REQUEST,
                () -> tao.call(Op.objPut("user", 7, named("b")).ticket(future)));

        assertThat(cluster.heads()).isEqualTo(before);
    }

    private Result<Optional<TaoObject>> read(ReadOp<Optional<TaoObject>> op) {
        return cluster.await(follower.client().submit(op));
    }

    private void assertFreshThroughout(String name) {
        for (int i = 0; i < 30; i++) {
            Result<Optional<TaoObject>> read = read(GET);
            assertThat(read.value().map(Story::name)).contains(name);
            assertThat(read.staleMs()).isZero();
            cluster.runFor(Duration.ofMillis(70));
        }
    }
}
