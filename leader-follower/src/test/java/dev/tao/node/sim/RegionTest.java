package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.node.harness.Network;
import dev.tao.node.harness.Story;
import dev.tao.protocol.wire.Stat;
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
class RegionTest extends Story<SimCluster> {
    private static final String FOLLOWER = Network.FAR + "follower";
    private static final String LEADER = Network.FAR + "leader";
    private static final long ROUND_TRIP_MS = 2 * Network.CROSSING_MS;

    private Tao near;
    private Tao far;
    private Tao otherFar;

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(SCHEMA, 4, 2);
        cluster.addReplicas();
        cluster.startLeader("leader", CACHE_BYTES);
        cluster.startFollower("follower", "a", CACHE_BYTES, false);
        cluster.startLeader(LEADER, CACHE_BYTES);
        cluster.startFollower(FOLLOWER, "a", CACHE_BYTES, false);
        cluster.awaitReady();
        near = cluster.clientOf("follower");
        far = cluster.clientOf(FOLLOWER);
        otherFar = cluster.clientOf(FOLLOWER);
        run(near, rename(1, "old"));
        cluster.scheduler.runFor(500);
        assertThat(name(run(far, user(1)))).isEqualTo("old");
    }

    @Test
    void aHitOrAMissNeverCrossesAndAWriteOrALatestReadCrossesOnce() {
        for (long id = 0; id < 8; id++) {
            assertThat(msTaken(far, user(id))).isLessThan(Network.CROSSING_MS);
            assertThat(run(far, user(id)).staleMs()).isZero();
        }
        assertThat(counter(LEADER, Stat.FILLS)).isEqualTo(8);
        for (Op<?> op : List.of(rename(1, "new"), Op.assocAdd(1, "follows", 2, Fields.NONE), user(1).latest())) {
            assertThat(msTaken(far, op)).isBetween(ROUND_TRIP_MS, ROUND_TRIP_MS + Network.CROSSING_MS);
        }
    }

    @Test
    void withReplicationStoppedWritersReadTheirWritesAndOthersAreToldHowStaleTheyAre() {
        assertThat(name(run(otherFar, user(3)))).isNull();
        cluster.replicas.get(1).stopReplicating(4000);

        Ticket created = run(near, rename(7, "created")).ticket();
        run(far, rename(1, "new"));
        assertThat(name(run(far, user(1)))).isEqualTo("new");
        assertThat(name(run(otherFar, user(7).ticket(created)))).isEqualTo("created");
        cluster.scheduler.runFor(2000);

        Result<Optional<TaoObject>> stale = run(otherFar, user(1));
        assertThat(name(stale)).isEqualTo("old");
        assertThat(stale.staleMs()).isBetween(2000L, 3000L);
        assertThat(name(run(otherFar, user(7))))
                .as("an absence, which is cached")
                .isNull();
        assertThat(name(run(otherFar, user(1).maxStaleness(Duration.ofMillis(1500)))))
                .isEqualTo("new");
        assertThat(run(otherFar, user(0)).staleMs()).as("in the other database").isZero();

        cluster.scheduler.runFor(3000);
        long forwarded = counter(FOLLOWER, Stat.FORWARDED_READS);
        assertThat(name(run(otherFar, user(7)))).isEqualTo("created");
        assertThat(run(far, user(1)).staleMs()).isZero();
        assertThat(counter(FOLLOWER, Stat.FORWARDED_READS)).isEqualTo(forwarded);
    }

    @Test
    void aReadThatIsBeingPassedOnSurvivesTheChangeFromTheStandInToALeader() {
        cluster.node(LEADER).crash();
        cluster.scheduler.runFor(4000);
        cluster.restart(LEADER);

        for (int i = 0; i < 40; i++) {
            assertThat(name(run(far, user(1).maxStaleness(Duration.ZERO)))).isEqualTo("old");
        }
        assertThat(counter(FOLLOWER, Stat.FORWARDED_READS)).isGreaterThanOrEqualTo(40);
    }

    @Test
    void stoppedReplicationDoesNotLookLikeAnIdleShard() {
        cluster.replicas.get(1).stopReplicating(10_000);
        cluster.scheduler.runFor(3000);

        assertThat(run(far, user(1)).staleMs()).isGreaterThan(2500);
        assertThat(run(far, user(3)).staleMs()).as("on its first use").isGreaterThan(2500);
        assertThat(counter(LEADER, Stat.REPLICA_LAG_MS)).isGreaterThan(2500);
    }

    @Test
    void aNodeThatStartsBesideAStoppedReplicaDoesNotTakeItForFresh() {
        cluster.replicas.get(1).stopReplicating(60_000);
        run(near, rename(1, "new"));
        cluster.restart(LEADER);
        cluster.restart(FOLLOWER);
        cluster.awaitReady();

        assertThat(name(run(cluster.clientOf(FOLLOWER), user(1)))).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withTheReplicaDownOrFarBehindMissesGoToThePrimaryRegion(boolean down) {
        if (down) {
            cluster.replicas.get(1).crash(60_000);
        } else {
            cluster.replicas.get(1).stopReplicating(60_000);
        }
        run(near, rename(5, "not replicated"));
        run(near, rename(3, "on a shard not in use"));
        cluster.scheduler.runFor(down ? 100 : 6000);

        assertThat(name(run(far, user(5)))).isEqualTo("not replicated");
        assertThat(name(run(far, user(3)))).isEqualTo("on a shard not in use");
        assertThat(msTaken(far, user(1))).as("a hit").isLessThan(Network.CROSSING_MS);
    }

    @Test
    void cutOffFromThePrimaryRegionReadsGoOnMarkedStaleAndWritesFailClearly() {
        run(near, rename(5, "replicated"));
        cluster.scheduler.runFor(500);
        cluster.partitionRegions(60_000);
        cluster.scheduler.runFor(8000);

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

        cluster.scheduler.runFor(40_000);
        run(far, rename(1, "new"));
    }

    @Test
    void aFollowerDoesWithoutItsRegionsLeaderAndReturnsToIt() {
        cluster.node(LEADER).crash();
        run(near, rename(1, "new"));
        cluster.scheduler.runFor(1500);

        assertThat(run(otherFar, user(1))).matches(read -> "new".equals(name(read)) && read.staleMs() == 0);
        assertThat(msTaken(far, user(2))).isLessThan(Network.CROSSING_MS);
        run(far, rename(2, "written"));

        cluster.restart(LEADER);
        cluster.scheduler.runFor(4000);
        run(otherFar, user(9));
        assertThat(counter(LEADER, Stat.FILLS)).isOne();
    }

    @Test
    void aReplicaThatStillHasWhatItsPrimaryLostIsNotFresh() {
        SimDatabase.Backup backup = cluster.databases.get(1).backUp();
        run(near, rename(1, "lost"));
        cluster.scheduler.runFor(500);
        cluster.replicas.get(1).stopReplicating(4000);
        cluster.databases.get(1).restore(backup, 0);
        cluster.scheduler.runFor(2000);
        assertThat(run(far, user(1)).staleMs()).isGreaterThan(1500);

        cluster.scheduler.runFor(3000);

        assertThat(run(far, user(1))).matches(read -> "old".equals(name(read)) && read.staleMs() == 0);
    }
}
