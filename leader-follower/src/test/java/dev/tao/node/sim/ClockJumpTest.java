package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tao.client.Assoc;
import dev.tao.client.ChangeFeed;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.protocol.Ids;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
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

class ClockJumpTest extends SimStory {
    private static final long YEAR_MS = TimeUnit.DAYS.toMillis(365);
    private static final long MINUTE_MS = 60_000;

    private Tao tao;

    @BeforeEach
    void createCluster() {
        create(SCHEMA, 4, 2);
    }

    @ParameterizedTest
    @ValueSource(longs = {10, 25 * 60, 365 * 24 * 60, -4, -365 * 24 * 60})
    void aDatabasesJumpMovesNoStampAndNoEdgesTime(long minutes) {
        startNodes();
        sim.databases.get(1).stepClock(minutes * MINUTE_MS);

        assertEveryShardTakesWritesAtTheTrueTime();
        sim.scheduler.runFor(5000);
        assertEveryShardTakesWritesAtTheTrueTime();
        assertThat(problems())
                .singleElement()
                .asString()
                .startsWith("the clock of db2 is")
                .contains(minutes > 0 ? "ahead" : "behind");
        sim.databases.get(1).stepClock(-minutes * MINUTE_MS);
        assertEveryShardTakesWritesAtTheTrueTime();
        sim.scheduler.runFor(2000);
        assertThat(problems()).isEmpty();
    }

    @Test
    void aLeaderThatStartsBesideAFastClockGoesByItsOwn() {
        sim.databases.get(1).stepClock(4 * MINUTE_MS);
        startNodes();
        assertEveryShardTakesWritesAtTheTrueTime();

        sim.databases.get(1).stepClock(-4 * MINUTE_MS);

        assertEveryShardTakesWritesAtTheTrueTime();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFollowerThatStandsInAfterAClockWasSetBackKnowsWhichOneJumped(boolean itsOwn) {
        sim.startLeader("leader", CACHE_BYTES);
        // The newest stamp is then too old to tell.
        sim.scheduler.runFor(30_000);
        sim.startFollower("follower", "a", CACHE_BYTES, true);
        sim.awaitReady();
        tao = clientOf("follower");

        if (itsOwn) {
            sim.stepClock("follower", -20_000);
        } else {
            sim.databases.get(1).stepClock(-20_000);
        }
        sim.node("leader").crash();
        sim.scheduler.runFor(5000);

        assertEveryShardTakesWritesAtTheTrueTime();
    }

    @Test
    void aLeaderThatStartsAYearFastPrefersADatabaseThatIsOnlyALittleBehind() {
        startNodes();
        run(tao, rename(0, "newest"));
        sim.databases.get(1).stepClock(-10_000);
        sim.stepClock("leader", YEAR_MS);
        sim.restart("leader");

        assertThat(run(tao, Op.assocAdd(1, "follows", 3, Fields.NONE)).value().time())
                .isCloseTo(sim.scheduler.wallMicros() / 1000, within(11_000L));
    }

    @Test
    void aJumpTrimsNeitherAKeyNorTheLog() {
        startNodes();
        var add = Op.objAdd("user", Fields.NONE, 1).requestId("once");
        String cursor =
                run(tao, Op.changes(ChangeFeed.NOW, 10, Duration.ZERO)).value().next();
        long id = run(tao, add).value().id();

        sim.databases.get(1).stepClock(25 * 60 * MINUTE_MS);
        sim.scheduler.runFor(25_000);
        sim.databases.get(1).stepClock(-25 * 60 * MINUTE_MS);

        assertThat(run(tao, add).value().id()).isEqualTo(id);
        assertThat(run(tao, Op.changes(cursor, 10, Duration.ZERO)).value().changes())
                .hasSize(1);
    }

    @Test
    void aStoreWhoseStampsAndCountersAreAYearAheadWorks() {
        long future = putShardOneAYearAhead();
        startNodes();

        Ticket ticket = run(tao, rename(1, "ahead")).ticket();
        Tao other = clientOf("follower");

        assertThat(ticket.stampOn(1)).isGreaterThan(future);
        assertThat(name(run(other, user(1).ticket(ticket)))).isEqualTo("ahead");
        assertThat(run(other, rename(2, "after").ticket(ticket)).stamp()).isGreaterThan(ticket.stampOn(1));
        assertThat(msTaken(tao, Op.objAdd("user", Fields.NONE, 1))).isLessThan(100);
        assertThat(run(tao, Op.assocAdd(1, "follows", 2, Fields.NONE)).value().time())
                .isCloseTo(sim.scheduler.wallMicros() / 1000, within(100L));
    }

    @Test
    void aCounterThatIsAheadRepeatsNoIdAfterARestore() {
        putShardOneAYearAhead();
        startNodes();
        SimDatabase.Backup backup = sim.databases.get(1).backUp();
        List<Long> lost = allocate();

        sim.databases.get(1).restore(backup, 100);

        assertThat(allocate()).doesNotHaveDuplicates().doesNotContainAnyElementsOf(lost);
    }

    @Test
    void aClientGoesOnWritingOnceItsNewestStampIsLost() {
        SimDatabase.Backup backup = sim.databases.get(1).backUp();
        putShardOneAYearAhead();
        startNodes();
        run(tao, rename(1, "ahead"));

        sim.databases.get(1).restore(backup, 0);
        sim.restart("leader");
        sim.scheduler.runFor(2000);

        assertEveryShardTakesWritesAtTheTrueTime();
    }

    @Test
    void aKeyThatWasRefusedForItsTicketIsStillFree() {
        startNodes();
        var write = rename(1, "ada").requestId("key");
        Ticket altered = Ticket.everythingAt(Instant.ofEpochMilli(sim.scheduler.wallMicros() / 1000 + YEAR_MS));

        assertFails(ErrorCode.INVALID_REQUEST, "far future", tao, write.ticket(altered));
        assertFails(ErrorCode.INVALID_REQUEST, "far future", tao, user(1).ticket(altered));

        assertThat(run(tao, write).created()).isTrue();
    }

    @Test
    void anAdoptedTicketIsKeptIfItIsAheadAndDroppedIfItWasAltered() {
        putShardOneAYearAhead();
        startNodes();
        Ticket genuine = run(tao, rename(1, "ahead")).ticket();
        Tao other = clientOf("follower");

        other.adopt(genuine);
        other.adopt(Ticket.everythingAt(Instant.ofEpochMilli(sim.scheduler.wallMicros() / 1000 + YEAR_MS + MINUTE_MS)));
        sim.scheduler.runFor(100);

        assertThat(other.ticket()).isEqualTo(genuine);
        assertThat(run(other, rename(2, "after")).stamp()).isGreaterThan(genuine.stampOn(1));
    }

    @Test
    void aTicketThatOnlyADeadDatabaseCouldVouchForIsNotCalledAltered() {
        startNodes();
        Ticket ahead = Ticket.everythingAt(Instant.ofEpochMilli(sim.scheduler.wallMicros() / 1000 + YEAR_MS));

        sim.databases.get(1).crash(MINUTE_MS);

        assertFails(ErrorCode.UNAVAILABLE, "cannot be checked", tao, user(0).ticket(ahead));
    }

    @Test
    void aDatabaseWhoseClockCreepsAwayIsTheOneNamed() {
        startNodes();
        for (int step = 0; step < 10; step++) {
            sim.databases.get(1).stepClock(2000);
            sim.scheduler.runFor(2000);
        }

        assertThat(problems()).singleElement().asString().startsWith("the clock of db2 is 20 s ahead");
    }

    private void startNodes() {
        sim.startLeader("leader", CACHE_BYTES);
        sim.startFollower("follower", "a", CACHE_BYTES, false);
        sim.awaitReady();
        tao = clientOf("follower");
    }

    /** As the release before left a shard whose database's clock had jumped. */
    private long putShardOneAYearAhead() {
        long future = sim.scheduler.wallMicros() + YEAR_MS * 1000;
        sim.databases
                .get(1)
                .tables()
                .shards
                .put(1, new ShardRow(1, ShardRow.NO_OWNER, new Position(5, future), Ids.tickLimit(0, future, 4)));
        return future;
    }

    private List<String> problems() {
        return sim.await(sim.node("follower").ask(new Call.Diagnose())).problems().stream()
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
            long before = sim.scheduler.wallMicros();
            long id = run(tao, Op.objAdd("user", Fields.NONE, shard)).value().id();
            Result<Assoc> edge = run(tao, Op.assocAdd(id, "follows", id + 1, Fields.NONE));

            assertThat(edge.stamp()).isBetween(before, before + 1_000_000);
            assertThat(edge.value().time()).isBetween(before / 1000, before / 1000 + 1000);
        }
    }
}
