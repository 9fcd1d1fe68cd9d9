package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.Position;
import dev.tao.sql.Store;
import dev.tao.sql.testing.StoreContract;
import dev.tao.sql.testing.TestCommit;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The simulated store keeps the contract of the real ones. */
class SimStoreTest extends StoreContract {
    private final SimCluster sim = new SimCluster(1, SCHEMA, SHARDS, 1);

    @Override
    protected Store openStore() {
        return sim.blockingStores().get(0);
    }

    @Test
    void aCommitInDoubtKeepsItsLocksUntilItLandsOrRollsBack() {
        SimDatabase database = sim.databases.get(0);
        for (int i = 0; i < 20; i++) {
            database.doubtCommits(1);
            assertThat(transact(7, new TestCommit()::writeTo)).isCompletedExceptionally();
            database.doubtCommits(0);
            Position seen = sim.await(connect("other")
                    .transact(Set.of(7), false, tx -> tx.shards().get(7).position()));
            sim.scheduler.runFor(3000);
            assertThat(database.tables().position(7)).isEqualTo(seen);
        }
        assertThat(database.lateCommits).isBetween(1L, 19L);
    }

    private Store connect(String host) {
        return sim.connect(host, sim.scheduler.newLoop(), store -> store).catalog();
    }
}
