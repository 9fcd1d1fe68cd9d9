package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary region and one of replicas, 30 ms apart. */
class RegionTest extends SimStory {
    private static final String FOLLOWER = Network.FAR + "follower";
    private static final String LEADER = Network.FAR + "leader";
    private static final long ROUND_TRIP_MS = 2 * Network.CROSSING_MS;

    private Tao near;
    private Tao far;
    private Tao otherFar;

    @BeforeEach
    void start() {
        create(SCHEMA, 4, 2);
        sim.addReplicas();
        sim.startLeader("leader", CACHE_BYTES);
        sim.startFollower("follower", "a", CACHE_BYTES, false);
        sim.startLeader(LEADER, CACHE_BYTES);
        sim.startFollower(FOLLOWER, "a", CACHE_BYTES, false);
        sim.awaitReady();
        near = clientOf("follower");
        far = clientOf(FOLLOWER);
        otherFar = clientOf(FOLLOWER);
        run(near, rename(1, "old"));
        sim.scheduler.runFor(500);
        assertThat(name(run(far, user(1)))).isEqualTo("old");
    }

    @Test
    void aHitOrAMissNeverCrossesAndAWriteOrALatestReadCrossesOnce() {
        for (long id = 0; id < 8; id++) {
            assertThat(msTaken(far, user(id))).isLessThan(Network.CROSSING_MS);
            assertThat(run(far, user(id)).staleMs()).isZero();
        }
        assertThat(counter(LEADER, NodeStats.FILLS)).isEqualTo(8);
        for (Op<?> op : List.of(rename(1, "new"), Op.assocAdd(1, "follows", 2, Fields.NONE), user(1).latest())) {
            assertThat(msTaken(far, op)).isBetween(ROUND_TRIP_MS, ROUND_TRIP_MS + Network.CROSSING_MS);
        }
    }

    @Test
    void withReplicationStoppedWritersReadTheirWritesAndOthersAreToldHowStaleTheyAre() {
        assertThat(name(run(otherFar, user(3)))).isNull();
        sim.replicas.get(1).stopReplicating(4000);

        Ticket created = run(near, rename(7, "created")).ticket();
        run(far, rename(1, "new"));
        assertThat(name(run(far, user(1)))).isEqualTo("new");
        assertThat(name(run(otherFar, user(7).ticket(created)))).isEqualTo("created");
        sim.scheduler.runFor(2000);

        Result<Optional<TaoObject>> stale = run(otherFar, user(1));
        assertThat(name(stale)).isEqualTo("old");
        assertThat(stale.staleMs()).isBetween(2000L, 3000L);
        assertThat(name(run(otherFar, user(7))))
                .as("an absence, which is cached")
                .isNull();
        assertThat(name(run(otherFar, user(1).maxStaleness(Duration.ofMillis(1500)))))
                .isEqualTo("new");
        assertThat(run(otherFar, user(0)).staleMs()).as("in the other database").isZero();

        sim.scheduler.runFor(3000);
        long forwarded = counter(FOLLOWER, NodeStats.FORWARDED_READS);
        assertThat(name(run(otherFar, user(7)))).isEqualTo("created");
        assertThat(run(far, user(1)).staleMs()).isZero();
        assertThat(counter(FOLLOWER, NodeStats.FORWARDED_READS)).isEqualTo(forwarded);
    }

    @Test
    void aReadThatIsBeingPassedOnSurvivesTheChangeFromTheStandInToALeader() {
        sim.node(LEADER).crash();
        sim.scheduler.runFor(4000);
        sim.restart(LEADER);

        for (int i = 0; i < 40; i++) {
            assertThat(name(run(far, user(1).maxStaleness(Duration.ZERO)))).isEqualTo("old");
        }
        assertThat(counter(FOLLOWER, NodeStats.FORWARDED_READS)).isGreaterThanOrEqualTo(40);
    }

    @Test
    void stoppedReplicationDoesNotLookLikeAnIdleShard() {
        sim.replicas.get(1).stopReplicating(10_000);
        sim.scheduler.runFor(3000);

        assertThat(run(far, user(1)).staleMs()).isGreaterThan(2500);
        assertThat(run(far, user(3)).staleMs()).as("on its first use").isGreaterThan(2500);
        assertThat(counter(LEADER, NodeStats.REPLICA_LAG_MS)).isGreaterThan(2500);
    }

    @Test
    void aNodeThatStartsBesideAStoppedReplicaDoesNotTakeItForFresh() {
        sim.replicas.get(1).stopReplicating(60_000);
        run(near, rename(1, "new"));
        sim.restart(LEADER);
        sim.restart(FOLLOWER);
        sim.awaitReady();

        assertThat(name(run(clientOf(FOLLOWER), user(1)))).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withTheReplicaDownOrFarBehindMissesGoToThePrimaryRegion(boolean down) {
        if (down) {
            sim.replicas.get(1).crash(60_000);
        } else {
            sim.replicas.get(1).stopReplicating(60_000);
        }
        run(near, rename(5, "not replicated"));
        run(near, rename(3, "on a shard not in use"));
        sim.scheduler.runFor(down ? 100 : 6000);

        assertThat(name(run(far, user(5)))).isEqualTo("not replicated");
        assertThat(name(run(far, user(3)))).isEqualTo("on a shard not in use");
        assertThat(msTaken(far, user(1))).as("a hit").isLessThan(Network.CROSSING_MS);
    }

    @Test
    void cutOffFromThePrimaryRegionReadsGoOnMarkedStaleAndWritesFailClearly() {
        run(near, rename(5, "replicated"));
        sim.scheduler.runFor(500);
        sim.partRegions(60_000);
        sim.scheduler.runFor(8000);

        assertThat(run(far, user(1)).staleMs()).isGreaterThan(7000);
        Result<Optional<TaoObject>> miss = run(far, user(5));
        assertThat(name(miss)).isEqualTo("replicated");
        assertThat(miss.staleMs()).isGreaterThan(7000);
        assertFails(ErrorCode.UNAVAILABLE, "the primary region cannot be reached", far, rename(1, "new"));
        assertFails(ErrorCode.UNAVAILABLE, "the primary region cannot be reached", far, user(1).latest());
        assertFails(
                ErrorCode.TOO_STALE,
                "the primary region cannot be reached",
                far,
                user(1).maxStaleness(Duration.ofSeconds(5)));

        sim.scheduler.runFor(40_000);
        run(far, rename(1, "new"));
    }

    @Test
    void aFollowerDoesWithoutItsRegionsLeaderAndReturnsToIt() {
        sim.node(LEADER).crash();
        run(near, rename(1, "new"));
        sim.scheduler.runFor(1500);

        assertThat(run(otherFar, user(1))).matches(read -> "new".equals(name(read)) && read.staleMs() == 0);
        assertThat(msTaken(far, user(2))).isLessThan(Network.CROSSING_MS);
        run(far, rename(2, "written"));

        sim.restart(LEADER);
        sim.scheduler.runFor(4000);
        run(otherFar, user(9));
        assertThat(counter(LEADER, NodeStats.FILLS)).isOne();
    }

    @Test
    void aReplicaThatStillHasWhatItsPrimaryLostIsNotFresh() {
        SimDatabase.Backup backup = sim.databases.get(1).backUp();
        run(near, rename(1, "lost"));
        sim.scheduler.runFor(500);
        sim.replicas.get(1).stopReplicating(4000);
        sim.databases.get(1).restore(backup, 0);
        sim.scheduler.runFor(2000);
        assertThat(run(far, user(1)).staleMs()).isGreaterThan(1500);

        sim.scheduler.runFor(3000);

        assertThat(run(far, user(1))).matches(read -> "old".equals(name(read)) && read.staleMs() == 0);
    }
}
