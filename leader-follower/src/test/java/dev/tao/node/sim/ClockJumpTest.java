package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tao.client.Assoc;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.node.harness.Story;
import dev.tao.protocol.Ids;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockJumpTest extends Story<SimCluster> {
    private static final long YEAR_MS = TimeUnit.DAYS.toMillis(365);
    private static final long MINUTE_MS = 60_000;

    @BeforeEach
    void createCluster() {
        cluster = SimCluster.withShortDelays(SCHEMA, 4, 2);
    }

    @ParameterizedTest
    @ValueSource(longs = {10, 25 * 60, 365 * 24 * 60, -4, -365 * 24 * 60})
    void aDatabasesJumpMovesNoStampAndNoEdgesTime(long minutes) {
        startNodes();
        cluster.databases.get(1).stepClock(minutes * MINUTE_MS);

        assertEveryShardTakesWritesAtTheTrueTime();
        cluster.scheduler.runFor(5000);
        assertEveryShardTakesWritesAtTheTrueTime();
        assertThat(problems())
                .singleElement()
                .asString()
                .startsWith("the clock of db2 is")
                .contains(minutes > 0 ? "ahead" : "behind");
        cluster.databases.get(1).stepClock(-minutes * MINUTE_MS);
        assertEveryShardTakesWritesAtTheTrueTime();
        cluster.scheduler.runFor(2000);
        assertThat(problems()).isEmpty();
    }

    @Test
    void aLeaderThatDiedWhileAClockWasAheadDoesNotSeemAliveWhenThatTimeComes() {
        startNodes();
        var doomed = cluster.startLeader("doomed", CACHE_BYTES);
        cluster.databases.get(1).stepClock(10_000);
        cluster.scheduler.runFor(1000);
        doomed.freeze(MINUTE_MS);
        cluster.scheduler.runFor(100);
        cluster.databases.get(1).stepClock(-10_000);

        cluster.scheduler.runFor(10_000);

        assertThat(cluster.databases
                        .get(1)
                        .tables()
                        .alive(cluster.databases.get(1).clockMicros()))
                .extracting(Node::address)
                .containsExactly("leader");
    }

    @Test
    void aLeaderThatStartsBesideAFastClockGoesByItsOwn() {
        cluster.databases.get(1).stepClock(4 * MINUTE_MS);
        startNodes();
        assertEveryShardTakesWritesAtTheTrueTime();

        cluster.databases.get(1).stepClock(-4 * MINUTE_MS);

        assertEveryShardTakesWritesAtTheTrueTime();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFollowerThatStandsInAfterAClockWasSetBackKnowsWhichOneJumped(boolean itsOwn) {
        cluster.startLeader("leader", CACHE_BYTES);
        // The newest stamp is then too old to show which clock jumped.
        cluster.scheduler.runFor(30_000);
        cluster.startFollower("follower", "a", CACHE_BYTES, true);
        cluster.awaitReady();
        tao = cluster.clientOf("follower");

        if (itsOwn) {
            cluster.stepClock("follower", -20_000);
        } else {
            cluster.databases.get(1).stepClock(-20_000);
        }
        cluster.node("leader").crash();
        cluster.scheduler.runFor(5000);

        assertEveryShardTakesWritesAtTheTrueTime();
    }

    @Test
    void aLeaderThatStartsAYearFastPrefersADatabaseThatIsOnlyALittleBehind() {
        startNodes();
        run(tao, rename(0, "newest"));
        cluster.databases.get(1).stepClock(-10_000);
        cluster.stepClock("leader", YEAR_MS);
        cluster.restart("leader");

        assertThat(run(tao, Op.assocAdd(1, "follows", 3, Fields.NONE)).value().time())
                .isCloseTo(cluster.scheduler.wallMicros() / 1000, within(11_000L));
    }

    @Test
    void aJumpTrimsNeitherAKeyNorTheLog() {
        startNodes();
        var add = Op.objAdd("user", Fields.NONE, 1).requestId("once");
        String cursor =
                run(tao, Op.changes(ChangeFeed.NOW, 10, Duration.ZERO)).value().next();
        long id = run(tao, add).value().id();

        cluster.databases.get(1).stepClock(25 * 60 * MINUTE_MS);
        cluster.scheduler.runFor(25_000);
        cluster.databases.get(1).stepClock(-25 * 60 * MINUTE_MS);

        assertThat(run(tao, add).value().id()).isEqualTo(id);
        assertThat(run(tao, Op.changes(cursor, 10, Duration.ZERO)).value().changes())
                .hasSize(1);
    }

    @Test
    void aFeedWithNoCursorStartsTwentyThreeHoursBack() {
        startNodes();
        run(tao, rename(1, "a minute too old"));
        restartAfter(2 * MINUTE_MS);
        run(tao, rename(1, "just in time"));
        restartAfter((23 * 60 - 1) * MINUTE_MS);
        run(tao, rename(1, "now"));

        assertThat(run(tao, Op.changes(null, 10, Duration.ZERO)).value().changes())
                .map(change -> ((GraphChange.ObjPut) change).object().fields().getString("name"))
                .containsExactly("just in time", "now");
    }

    @Test
    void aStoreWhoseStampsAndCountersAreAYearAheadWorks() {
        long future = putShardOneAYearAhead();
        startNodes();

        Ticket ticket = run(tao, rename(1, "ahead")).ticket();
        Tao other = cluster.clientOf("follower");

        assertThat(ticket.stampOn(1)).isGreaterThan(future);
        assertThat(name(run(other, user(1).ticket(ticket)))).isEqualTo("ahead");
        assertThat(run(other, rename(2, "after").ticket(ticket)).stamp()).isGreaterThan(ticket.stampOn(1));
        assertThat(msTaken(tao, Op.objAdd("user", Fields.NONE, 1))).isLessThan(100);
        assertThat(run(tao, Op.assocAdd(1, "follows", 2, Fields.NONE)).value().time())
                .isCloseTo(cluster.scheduler.wallMicros() / 1000, within(100L));
    }

    @Test
    void aCounterThatIsAheadRepeatsNoIdAfterARestore() {
        putShardOneAYearAhead();
        startNodes();
        SimDatabase.Backup backup = cluster.databases.get(1).backUp();
        List<Long> lost = allocate();

        cluster.databases.get(1).restore(backup, 100);

        assertThat(allocate()).doesNotHaveDuplicates().doesNotContainAnyElementsOf(lost);
    }

    @Test
    void aClientGoesOnWritingOnceItsNewestStampIsLost() {
        SimDatabase.Backup backup = cluster.databases.get(1).backUp();
        putShardOneAYearAhead();
        startNodes();
        run(tao, rename(1, "ahead"));

        cluster.databases.get(1).restore(backup, 0);
        cluster.restart("leader");
        cluster.scheduler.runFor(2000);

        assertEveryShardTakesWritesAtTheTrueTime();
    }

    @Test
    void aKeyThatWasRefusedForItsTicketIsStillFree() {
        startNodes();
        var write = rename(1, "ada").requestId("key");
        Ticket altered = Ticket.everythingAt(Instant.ofEpochMilli(cluster.scheduler.wallMicros() / 1000 + YEAR_MS));

        assertFails(ErrorCode.INVALID_REQUEST, "far future", tao, write.ticket(altered));
        assertFails(ErrorCode.INVALID_REQUEST, "far future", tao, user(1).ticket(altered));

        assertThat(run(tao, write).created()).isTrue();
    }

    @Test
    void anAdoptedTicketIsKeptIfItIsAheadAndDroppedIfItWasAltered() {
        putShardOneAYearAhead();
        startNodes();
        Ticket genuine = run(tao, rename(1, "ahead")).ticket();
        Tao other = cluster.clientOf("follower");

        other.adopt(genuine);
        other.adopt(
                Ticket.everythingAt(Instant.ofEpochMilli(cluster.scheduler.wallMicros() / 1000 + YEAR_MS + MINUTE_MS)));
        cluster.scheduler.runFor(100);

        assertThat(other.ticket()).isEqualTo(genuine);
        assertThat(run(other, rename(2, "after")).stamp()).isGreaterThan(genuine.stampOn(1));
    }

    @Test
    void aTicketThatOnlyADeadDatabaseCouldConfirmIsNotCalledAltered() {
        startNodes();
        Ticket ahead = Ticket.everythingAt(Instant.ofEpochMilli(cluster.scheduler.wallMicros() / 1000 + YEAR_MS));

        cluster.databases.get(1).crash(MINUTE_MS);

        assertFails(ErrorCode.UNAVAILABLE, "cannot be checked", tao, user(0).ticket(ahead));
        assertFails(
                ErrorCode.UNAVAILABLE,
                "cannot be checked",
                tao,
                rename(0, "ada").ticket(ahead));
    }

    @Test
    void aDatabaseWhoseClockCreepsAwayIsTheOneNamed() {
        startNodes();
        for (int step = 0; step < 10; step++) {
            cluster.databases.get(1).stepClock(2000);
            cluster.scheduler.runFor(2000);
        }

        assertThat(problems()).singleElement().asString().startsWith("the clock of db2 is 20 s ahead");
    }

    private void startNodes() {
        cluster.startLeader("leader", CACHE_BYTES);
        cluster.startFollower("follower", "a", CACHE_BYTES, false);
        cluster.awaitReady();
        tao = cluster.clientOf("follower");
    }

    /** Leaves a shard as the previous release did after its database's clock had jumped. */
    private long putShardOneAYearAhead() {
        long future = cluster.scheduler.wallMicros() + YEAR_MS * 1000;
        cluster.databases
                .get(1)
                .tables()
                .shards
                .put(1, new ShardRow(1, ShardRow.NO_OWNER, new Position(5, future), Ids.tickLimit(0, future, 4)));
        return future;
    }

    /** Moves every clock on, which is quicker than simulating the time between. */
    private void restartAfter(long ms) {
        cluster.databases.forEach(database -> database.stepClock(ms));
        for (String node : List.of("leader", "follower")) {
            cluster.stepClock(node, ms);
            cluster.restart(node);
        }
        cluster.awaitReady();
        tao = cluster.clientOf("follower");
        cluster.stepClock(
                "follower-client",
                cluster.databases.get(0).clockMicros() / 1000 - cluster.scheduler.wallMicros() / 1000);
    }

    private List<String> problems() {
        return cluster.await(cluster.node("follower").send(new InspectCall.GetHealth())).problems().stream()
                .map(NodeProblem::message)
                .toList();
    }

    private List<Long> allocate() {
        return Stream.generate(() ->
                        run(tao, Op.objAdd("user", Fields.NONE, 1)).value().id())
                .limit(20)
                .toList();
    }

    private void assertEveryShardTakesWritesAtTheTrueTime() {
        for (int shard = 0; shard < 4; shard++) {
            long before = cluster.scheduler.wallMicros();
            long id = run(tao, Op.objAdd("user", Fields.NONE, shard)).value().id();
            Result<Assoc> edge = run(tao, Op.assocAdd(id, "follows", id + 1, Fields.NONE));

            assertThat(edge.stamp()).isBetween(before, before + 1_000_000);
            assertThat(edge.value().time()).isBetween(before / 1000, before / 1000 + 1000);
        }
    }
}
