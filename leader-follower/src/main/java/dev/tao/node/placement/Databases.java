package dev.tao.node.placement;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Node;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.ShardMovedException;
import dev.tao.sql.Store;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's open databases, and which one holds each shard. Every {@link #readState} updates the placement. Safe on
 * any thread.
 */
public final class Databases implements AutoCloseable {
    private final String secret;
    private final ClusterHolder cluster;
    private final List<Store> stores;
    private final @Nullable Databases replicas;
    private final Placement placement;
    private final AtomicLong reads = new AtomicLong();
    private final Set<String> refreshing = ConcurrentHashMap.newKeySet();

    /**
     * @param stores in order of name; the first holds the catalog
     * @param first the state of each store that answered when it was opened
     * @param replicas this region's, or null in the primary region; they share {@code cluster}
     */
    public Databases(
            String secret,
            ClusterHolder cluster,
            List<Store> stores,
            List<Optional<DatabaseState>> first,
            @Nullable Databases replicas) {
        this.secret = secret;
        this.cluster = cluster;
        this.stores = stores;
        this.replicas = replicas;
        this.placement = new Placement(cluster.shardCount(), stores);
        for (int database = 0; database < stores.size(); database++) {
            if (first.get(database).isPresent()) {
                placement.learn(database, 0, first.get(database).get());
            }
        }
        placement.presumeHomes();
    }

    public static Databases of(OpenedStores opened) {
        return of(opened, new ClusterHolder(opened.cluster()));
    }

    private static Databases of(OpenedStores opened, ClusterHolder cluster) {
        OpenedStores replicas = opened.replicas();
        return new Databases(
                opened.secret(),
                cluster,
                opened.stores(),
                opened.states(),
                replicas == null ? null : of(replicas, cluster));
    }

    /** Returns the secret with which the nodes authenticate to each other. */
    public String secret() {
        return secret;
    }

    public ClusterHolder cluster() {
        return cluster;
    }

    public List<Store> stores() {
        return stores;
    }

    public Store catalog() {
        return stores.get(0);
    }

    public boolean hasReplicas() {
        return replicas != null;
    }

    /** Returns the databases that this region's caches are filled from: its replicas, or else these. */
    public Databases local() {
        return replicas == null ? this : replicas;
    }

    /** Returns the database that holds a shard, or that held it last. */
    public Store storeOf(int shard) {
        return stores.get(placement.homeOf(shard));
    }

    /** Returns the index of that database among the {@link #stores}. */
    public int indexOfStoreOf(int shard) {
        return placement.homeOf(shard);
    }

    public IntStream shardsOf(Store store) {
        int database = stores.indexOf(store);
        return IntStream.range(0, cluster.shardCount()).filter(shard -> placement.homeOf(shard) == database);
    }

    public ShardLocation location(int shard) {
        return placement.location(shard);
    }

    /** Returns the shards that are being moved or cleared, or that two databases or none claim. */
    public List<Integer> unsettled() {
        return placement.unsettled();
    }

    /** Returns false for a database that has been down since this process started. */
    public boolean hasSeen(Store store) {
        return placement.hasSeen(stores.indexOf(store));
    }

    /** Returns the highest stamp in any state that was read here. */
    public long highestStamp() {
        return placement.highestStamp();
    }

    /** Returns the live nodes in the latest state of a database. */
    public List<Node> nodesIn(Store store) {
        return placement.nodesIn(stores.indexOf(store));
    }

    /**
     * Reads one database's state. A shard that it claims, but that is known to have moved on, does not count as served.
     */
    public CompletableFuture<DatabaseState> readState(Store store) {
        long sequence = reads.incrementAndGet();
        return store.readState()
                .thenApply(databaseState -> placement.learn(stores.indexOf(store), sequence, databaseState));
    }

    /** Reads every database's state, and fails if any database does. */
    public void readStates(Loop loop, Callback<List<DatabaseState>> callback) {
        Callbacks.all(stores, (store, done) -> loop.when(readState(store), done), callback);
    }

    /** Reads every database's state, and yields the failures of those that did not answer, in order. */
    public void findOutages(Loop loop, Callback<Map<Store, TaoException>> callback) {
        Map<Store, TaoException> outages = new TreeMap<>(Comparator.comparingInt(stores::indexOf));
        Callbacks.<Store, Boolean>all(
                stores,
                (store, done) -> loop.when(readState(store), state -> done.succeed(true), failure -> {
                    outages.put(store, failure);
                    done.succeed(false);
                }),
                callback.mapping(answered -> outages));
    }

    /** Starts to read the state of each database, unless such a read is under way. */
    public void refresh() {
        for (Store store : stores) {
            if (refreshing.add(store.name())) {
                var unused = readState(store).whenComplete((databaseState, failure) -> refreshing.remove(store.name()));
            }
        }
    }

    /** Databases are read at different moments, so a shard that moves between two of them may be found in neither. */
    public void requireEveryShard(IntStream found) {
        int missing = found.collect(BitSet::new, BitSet::set, BitSet::or).nextClearBit(0);
        if (missing < cluster.shardCount()) {
            throw ShardMovedException.notServed(storeOf(missing).name(), missing);
        }
    }

    @Override
    public void close() {
        stores.forEach(Store::close);
        if (replicas != null) {
            replicas.close();
        }
    }
}
