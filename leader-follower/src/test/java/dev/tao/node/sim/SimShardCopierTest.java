package dev.tao.node.sim;

import dev.tao.sql.Store;
import dev.tao.sql.testing.ShardCopierContract;
import dev.tao.sql.testing.StoreContract;
import java.util.List;

/** Moves between simulated stores keep the contract of the real ones. */
class SimShardCopierTest extends ShardCopierContract {
    private final SimCluster sim = new SimCluster(1, StoreContract.SCHEMA, StoreContract.SHARDS, 2);

    @Override
    protected List<Store> openStores() {
        return sim.blockingStores();
    }
}
