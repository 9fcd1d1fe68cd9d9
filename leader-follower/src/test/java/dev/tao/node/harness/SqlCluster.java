package dev.tao.node.harness;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster on SQLite or MySQL. Messages take no time and a store's calls are complete when they return, so the story
 * alone decides what happens first. The databases keep real time, so a lease does not expire unless the story ends it.
 */
public final class SqlCluster extends VirtualCluster {
    private static final long CACHE_BYTES = 16 << 20;

    private Databases databases;

    public SqlCluster(Databases databases) {
        super(1);
        this.databases = databases;
        network.removeDelays();
    }

    /** Has the nodes that start from now on use these connections. */
    public void use(Databases reopened) {
        databases = reopened;
    }

    /** Ends the leases of the leaders so far, and starts one that takes every shard. Followers find it as time passes. */
    public VirtualNode addLeader() {
        nodes().stream().filter(node -> !node.isFollower()).forEach(this::endLease);
        return joinLeader();
    }

    /** Starts a leader beside those that there are. */
    public VirtualNode joinLeader() {
        return whenReady(startLeader(nextAddress(), CACHE_BYTES));
    }

    /** Starts a follower that never leads. */
    public VirtualNode addFollower() {
        return whenReady(startFollower(nextAddress(), "", CACHE_BYTES, false));
    }

    /** Starts two followers that can stand in, and returns first the one that has precedence. */
    public List<VirtualNode> addTwoStandIns() {
        return Stream.generate(() -> whenReady(startFollower(nextAddress(), "", CACHE_BYTES, true)))
                .limit(2)
                .sorted(Comparator.comparingLong(VirtualNode::ownerId))
                .toList();
    }

    public void endLease(VirtualNode node) {
        databases.stores().forEach(store -> store.leave(node.ownerId()).join());
    }

    /** Returns the shards that the databases say are this node's. */
    public List<Integer> shardsOf(VirtualNode node) {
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

    @Override
    public Schema schema() {
        return databases.catalog().schemaUnlessAt(0).join().orElseThrow();
    }

    public EdgeKey edge(long id1, String atype, long id2) {
        return new EdgeKey(id1, schema().assocType(atype).number(), id2);
    }

    /** Returns an edge's live row or tombstone in the database, or null if it has neither. */
    public Row stored(long id1, String atype, long id2) {
        Key key = edge(id1, atype, id2);
        Store store = storeOf(databases.cluster().shardOf(id1));
        return store.inspector().rows(List.of(key), Long.MAX_VALUE).join().get(key);
    }

    public long pendingMessages() {
        return databases.stores().stream()
                .mapToLong(store -> store.inspector().pendingMessages().join().count())
                .sum();
    }

    public LogPage log(int shard, long afterStamp) {
        return storeOf(shard).readLog(shard, afterStamp).join();
    }

    public Position head(int shard) {
        return log(shard, Long.MAX_VALUE).head();
    }

    /** Returns a shard's copies as the databases have them now. */
    public ShardLocation location(int shard) {
        databases.stores().forEach(store -> databases.readState(store).join());
        return databases.location(shard);
    }

    @Override
    protected Databases connect(String host, Scheduler.NodeLoop loop, UnaryOperator<Store> interceptor) {
        return new Databases(
                databases.secret(),
                new ClusterHolder(databases.cluster().current()),
                databases.stores().stream()
                        .map(store -> interceptor.apply(Proxies.blocking(
                                Store.class,
                                store,
                                future ->
                                        future.handle((value, failure) -> true).join())))
                        .toList(),
                databases.stores().stream()
                        .map(store -> Optional.of(store.readState().join()))
                        .toList(),
                null);
    }

    @Override
    protected boolean simulatesDatabaseTime() {
        return false;
    }

    @Override
    protected long wallMicrosAt(String host) {
        return System.currentTimeMillis() * 1000;
    }

    private Store storeOf(int shard) {
        return location(shard).holder().orElseThrow().store();
    }

    private String nextAddress() {
        return "node-" + (nodes().size() + 1);
    }

    private VirtualNode whenReady(VirtualNode node) {
        runUntil(node::isReady);
        return node;
    }
}
