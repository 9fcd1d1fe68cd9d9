package dev.tao.node.story;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.node.sim.Scheduler;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The nodes of one story, its clock, and a view of what the databases really hold. */
public final class StoryCluster {
    static final long CACHE_BYTES = 16 << 20;

    private final Scheduler scheduler = new Scheduler();
    private final Databases databases;
    private final Map<String, StoryNode> byAddress = new HashMap<>();
    private long nodes;

    public StoryCluster(Databases databases) {
        this.databases = databases;
    }

    /** Ends the leases of the leaders so far, and starts one that takes every shard. Followers find it as time passes. */
    public StoryLeader addLeader() {
        byAddress.values().stream().filter(StoryLeader.class::isInstance).forEach(this::endLease);
        return joinLeader();
    }

    /** Starts a leader beside those that there are. */
    public StoryLeader joinLeader() {
        return start(new StoryLeader(scheduler, databases, nextNode(Node.Role.LEADER), byAddress::get));
    }

    /** Starts a follower that never leads. */
    public StoryFollower addFollower() {
        return addFollower(false);
    }

    public StoryFollower addFollowerThatStandsIn() {
        return addFollower(true);
    }

    /** Leases run out by the databases' own clocks, which a story cannot hurry. */
    public void endLease(StoryNode node) {
        databases.stores().forEach(store -> store.leave(node.ownerId()).join());
    }

    /** The shards that the databases say are this node's. */
    public List<Integer> shardsOf(StoryNode node) {
        return databases.stores().stream()
                .flatMap(store -> store.readState().join().shards().stream())
                .filter(row -> row.owner() == node.ownerId())
                .map(ShardRow::shard)
                .sorted()
                .toList();
    }

    public List<Position> heads() {
        return IntStream.range(0, databases.cluster().shardCount())
                .mapToObj(this::head)
                .toList();
    }

    public void runFor(Duration time) {
        scheduler.runFor(time.toMillis());
    }

    public void runUntil(BooleanSupplier done) {
        scheduler.runUntil(done);
    }

    public <T> T await(CompletableFuture<T> future) {
        return scheduler.await(future);
    }

    /** As the catalog has it. */
    public Schema schema() {
        return databases.catalog().schemaUnlessAt(0).join().orElseThrow();
    }

    public Key edge(long id1, String atype, long id2) {
        return new Key(id1, schema().assocType(atype).number(), id2);
    }

    /** An edge's live row or tombstone in the database; null if it has neither. */
    public Row stored(long id1, String atype, long id2) {
        Key key = edge(id1, atype, id2);
        Store store = storeOf(databases.cluster().shardOf(id1));
        return store.inspector().rows(List.of(key)).join().get(key);
    }

    public long pendingInverses() {
        return databases.stores().stream()
                .mapToLong(store -> store.inspector().pendingInverses().join().inverses())
                .sum();
    }

    public LogPage log(int shard, long afterStamp) {
        return storeOf(shard).readLog(shard, afterStamp).join();
    }

    public Position head(int shard) {
        return log(shard, Long.MAX_VALUE).head();
    }

    /** A shard's copies as the databases have them now. */
    public ShardLocation location(int shard) {
        databases.stores().forEach(store -> databases.readState(store).join());
        return databases.location(shard);
    }

    private Store storeOf(int shard) {
        return location(shard).holder().orElseThrow().store();
    }

    private StoryFollower addFollower(boolean standsIn) {
        return start(new StoryFollower(scheduler, databases, nextNode(Node.Role.FOLLOWER), byAddress::get, standsIn));
    }

    private Node nextNode(Node.Role role) {
        nodes++;
        return new Node(
                nodes, role, "node-" + nodes, "", nodes, "", databases.stores().size());
    }

    private <N extends StoryNode> N start(N node) {
        byAddress.put(node.self.address(), node);
        node.start();
        runUntil(node.role()::isReady);
        return node;
    }
}
