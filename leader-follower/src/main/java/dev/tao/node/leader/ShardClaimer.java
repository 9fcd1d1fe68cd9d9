package dev.tao.node.leader;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.Takeover;
import dev.tao.node.counters.RoleCounters;
import dev.tao.node.job.JobRunner;
import dev.tao.node.role.DatabaseClock;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Stat;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/** Takes over shards of one database, in one transaction that gives each a new owner and a new epoch. */
final class ShardClaimer {
    private final Node self;
    private final Store store;
    private final ClusterHolder cluster;
    private final Loop loop;
    private final RandomGenerator random;
    private final DatabaseClock clock;
    private final LedShards ledShards;
    private final GraphCache cache;
    private final JobRunner jobs;
    private final RoleCounters counters;
    private boolean skipped;

    ShardClaimer(
            Node self,
            Store store,
            ClusterHolder cluster,
            Loop loop,
            RandomGenerator random,
            DatabaseClock clock,
            LedShards ledShards,
            GraphCache cache,
            JobRunner jobs,
            RoleCounters counters) {
        this.self = self;
        this.store = store;
        this.cluster = cluster;
        this.loop = loop;
        this.random = random;
        this.clock = clock;
        this.ledShards = ledShards;
        this.cache = cache;
        this.jobs = jobs;
        this.counters = counters;
    }

    /** Returns whether the last claim left out shards whose rows were locked. */
    boolean hasSkipped() {
        return skipped;
    }

    /** Yields the number of shards taken. A shard whose owner has changed since its row was read is not taken. */
    void claim(List<ShardRow> wanted, List<Node> alive, Callback<Integer> done) {
        // A dead leader's locks may linger, and must not hold up the other shards. But a leader that is leaving looks
        // dead and holds its locks most of the time, so the claim after one that skipped rows waits for them.
        boolean skipLocked = !skipped && wanted.stream().anyMatch(row -> hasDeadOwner(row, alive));
        skipped = false;
        if (wanted.isEmpty()) {
            done.succeed(0);
            return;
        }
        Map<Integer, Long> owners = wanted.stream().collect(Collectors.toMap(ShardRow::shard, ShardRow::owner));
        var takeover = new Takeover(cluster.shardCount(), self.id(), random.nextLong(), owners, clock.forCommit());
        long startedNanos = loop.nanoTime();
        loop.when(store.transact(owners.keySet(), skipLocked, takeover), done.after(entries -> {
            skipped = skipLocked && entries.size() < wanted.size();
            entries.forEach(entry -> startLeading(entry, startedNanos));
            done.succeed(entries.size());
        }));
    }

    private void startLeading(LogEntry takeover, long asOfNanos) {
        counters.add(Stat.TAKEOVERS, takeover.previous().equals(Position.START) ? 0 : 1);
        cache.startAt(takeover);
        cache.confirm(takeover.shard(), asOfNanos);
        ledShards.add(takeover);
        // The cache may have applied this entry from the log already, when the shard was not yet known to be led here.
        jobs.notice(takeover);
    }

    private static boolean hasDeadOwner(ShardRow row, List<Node> alive) {
        return row.owner() != ShardRow.NO_OWNER && alive.stream().noneMatch(node -> node.id() == row.owner());
    }
}
