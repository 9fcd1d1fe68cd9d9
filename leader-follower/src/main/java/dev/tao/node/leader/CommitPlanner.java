package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.CachedRows;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.LockedRows;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.role.DatabaseClock;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Position;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Turns a batch into a {@link GroupCommit}: the shards to lock, the position expected of each, and what the cache
 * knows.
 */
record CommitPlanner(
        long leaderId,
        Store store,
        ClusterHolder cluster,
        LedShards ledShards,
        GraphCache cache,
        DatabaseClock clock,
        RandomGenerator random) {

    /** {@code locks} is what was last found locked if the commit is to be cautious, and null otherwise. */
    GroupCommit plan(
            Cluster snapshot,
            List<WriteQueue.Queued> batch,
            List<OutboxEntry.Id> delivered,
            @Nullable LockedRows locks) {
        Map<Integer, Position> expected = new HashMap<>();
        var cached = new CachedRows();
        for (WriteQueue.Queued write : batch) {
            expect(write.parsed().shard(), expected);
            write.parsed().writeSet().forEachRow(row -> expect(row, expected, cached));
        }
        if (locks != null) {
            locks.shards().forEach(shard -> expect(shard, expected));
        }
        expected.keySet().forEach(shard -> cached.addIntents(shard, cache));
        List<ParsedWrite> writes = batch.stream().map(WriteQueue.Queued::parsed).toList();
        return new GroupCommit(
                snapshot, leaderId, expected, cached, writes, delivered, random.nextLong(), clock.forCommit(), locks);
    }

    /** Adds a row's shard to the transaction, with what the cache has of the row. */
    private void expect(Key key, Map<Integer, Position> expected, CachedRows cached) {
        if (expect(cluster.shardOf(key.id()), expected)) {
            cached.add(key, cache);
        }
    }

    /** Adds a shard to the transaction if it is led here and is in this database, and returns whether it is. */
    private boolean expect(int shard, Map<Integer, Position> expected) {
        boolean here = ledShards.leadsIn(store, shard);
        if (here) {
            expected.put(shard, requireNonNull(cache.position(shard)));
        }
        return here;
    }
}
