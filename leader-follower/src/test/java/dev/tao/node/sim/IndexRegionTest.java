package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.node.harness.IndexStory;
import dev.tao.node.harness.Network;
import dev.tao.node.harness.Story;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Fields;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Indexes and transactions as a region of replicas sees them. */
class IndexRegionTest extends Story<SimCluster> {
    private Tao near;
    private Tao far;

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(IndexStory.INDEXED_SCHEMA, 4, 2);
        cluster.addReplicas();
        for (String region : List.of("", Network.FAR)) {
            cluster.startLeader(region + "leader", CACHE_BYTES);
            cluster.startFollower(region + "follower", "a", CACHE_BYTES, false);
        }
        cluster.awaitReady();
        near = cluster.clientOf("follower");
        far = cluster.clientOf(Network.FAR + "follower");
    }

    @Test
    void indexesAreReadFromTheReplicas() {
        run(near, rename(1, "Ada"));
        run(near, Op.objPut("story", 3, Fields.NONE));
        run(near, Op.assocAdd(2, "voted", 3, Fields.of("vote", 5)));
        cluster.scheduler.runFor(500);

        assertIndexesShowTheWrites();
        assertThat(counter(Network.FAR + "follower", Stat.FORWARDED_READS)).isZero();
    }

    @Test
    void withReplicationStoppedAWriterReadsAllThatItsTransactionMoved() {
        assertThat(run(far, Op.objFind("user", "name", "ada")).value()).isEmpty();
        assertThat(run(far, Op.assocRange(0, "top", Range.ALL)).value()).isEmpty();
        cluster.replicas.forEach(replica -> replica.stopReplicating(10_000));

        run(
                far,
                Op.transaction(List.of(
                        rename(1, "Ada"),
                        Op.objPut("story", 3, Fields.NONE),
                        Op.assocAdd(2, "voted", 3, Fields.of("vote", 5)))));

        assertIndexesShowTheWrites();
    }

    @Test
    void aRowThatExpiresLeavesTheRegionsCaches() {
        Instant until =
                Instant.ofEpochMilli(cluster.scheduler.wallMicros() / 1000).plusSeconds(2);
        run(far, Op.objPut("session", 1, Fields.of("token", "secret", "until", until)));
        cluster.scheduler.runFor(500);
        assertThat(run(far, Op.objFind("session", "token", "secret")).value()).isPresent();

        cluster.scheduler.runFor(3000);

        assertThat(run(far, Op.objFind("session", "token", "secret")).value()).isEmpty();
        assertThat(run(far, Op.objGet("session", 1)).value()).isEmpty();
    }

    private void assertIndexesShowTheWrites() {
        assertThat(name(run(far, Op.objFind("user", "name", "ada")))).isEqualTo("Ada");
        assertThat(run(far, Op.assocTotals(3, "voted_by")).value().sum("vote")).isEqualTo(5);
        assertThat(run(far, Op.assocRange(0, "top", Range.ALL)).value())
                .extracting(Assoc::time)
                .containsExactly(5L);
    }
}
