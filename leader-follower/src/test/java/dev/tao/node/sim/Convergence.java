package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.cache.CachedList;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.SystemTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What must hold once a cluster has gone quiet, seen from inside its databases and its caches. */
final class Convergence {
    private Convergence() {}

    static boolean outboxesAreEmpty(SimCluster sim) {
        return sim.databases.stream()
                .allMatch(database -> database.tables().outbox.keySet().stream()
                        .noneMatch(outboxEntry -> database.tables().serves(outboxEntry.shard())));
    }

    /** Returns whether no shard has an edge of one of the system's types, such as a job or an intent. */
    static boolean hasNone(SimCluster sim, int type) {
        return edgesOfShards(sim, type).findAny().isEmpty();
    }

    /** Returns when the first row is due to expire, in milliseconds since 1970. */
    static long firstDueMs(SimCluster sim) {
        return sim.schema()
                .indexes()
                .all(ExpiryIndex.class)
                .flatMap(index -> edgesOfShards(sim, index.number()))
                .mapToLong(Row::time)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    static boolean inversesAgree(SimCluster sim) {
        return sim.databases.stream()
                .allMatch(database -> database.tables().edges.entrySet().stream()
                        .allMatch(edge -> {
                            Key inverse = edge.getKey().inverse(sim.schema());
                            return inverse == null
                                    || !database.tables()
                                            .serves(database.tables().shardOf(edge.getKey()))
                                    || edge.getValue()
                                            .equals(tablesOf(sim, inverse).latest(inverse));
                        }));
    }

    static void checkTables(SimCluster sim) {
        for (SimDatabase database : sim.databases) {
            assertThat(database.bugs).as("exceptions in transactions").isEmpty();
            SimTables tables = database.tables();
            Stream.of(tables.objects, tables.edges, tables.tombstones, tables.counts)
                    .flatMap(table -> table.keySet().stream())
                    .forEach(key ->
                            expect(tables.serves(tables.shardOf(key)), () -> database.name + " has kept " + key));
            tables.counts.forEach((list, count) -> expect(
                    count == tables.edgesOf(list).size(),
                    () -> "the count of " + list + " is " + count + " for " + tables.edgesOf(list)));
            tables.edges.forEach((key, row) -> {
                Key inverse = key.inverse(sim.schema());
                Row other = inverse == null ? row : tablesOf(sim, inverse).latest(inverse);
                expect(tables.counts.containsKey(((EdgeKey) key).list()), () -> key + " is not counted");
                expect(row.equals(other), () -> key + " is " + row + ", but its inverse is " + other);
            });
        }
    }

    /** With no ticket and no {@code latest}, every node answers all that it holds as the database does, and as fresh. */
    static void checkCaches(SimCluster sim) {
        for (VirtualNode node : sim.nodes()) {

            var keys = new TreeSet<GraphKey>();
            node.roles
                    .partitions()
                    .forEach(partition -> partition.role().cache().keys().forEachRemaining(keys::add));
            // A leader keeps up only the shards that it leads.
            keys.removeIf(key -> !node.isFollower()
                    && !node.isFar()
                    && tablesOf(sim, key)
                                    .shards
                                    .get(sim.cluster.shardOf(key.id()))
                                    .owner()
                            != node.roles.self().id());
            // No client may read intents, or what has been removed.
            for (int shard = 0; shard < sim.cluster.shardCount(); shard++) {
                var key = new ListKey(shard, SystemTypes.INTENTS);
                CachedList intents = keys.contains(key) ? node.cacheOf(shard).list(key) : null;
                expect(intents == null || intents.count() == 0, () -> node.address + " still has an intent in " + key);
            }
            keys.removeIf(key ->
                    key.typeIndex() == SystemTypes.INTENTS || sim.schema().isRemoved(key.typeIndex()));
            // A timer writes these even in a quiet cluster, so a cache may be a commit behind.
            keys.removeIf(key -> key.typeIndex() == SystemTypes.PURGES);
            Map<Read, CompletableFuture<ReadResponse>> replies = new LinkedHashMap<>();
            keys.stream()
                    .map(key -> readOf(sim, key))
                    .forEach(read -> replies.put(read, node.send(new ClientCall.Query(read))));
            replies.forEach((read, reply) -> {
                Snapshot truth = tablesOf(sim, read.key()).answer(read);
                ReadResponse answer = sim.await(reply);
                expect(
                        answer.staleMs() == 0 && answer.answer().equals(truth.answer()),
                        () -> node.address + " answers " + read + " with " + answer + " and not " + truth);
            });
        }
    }

    private static Read readOf(SimCluster sim, GraphKey key) {
        if (key instanceof AnyObjectKey any) {
            return new Read.GetAny(any);
        }
        if (key instanceof ObjectKey object) {
            return new Read.Get(object);
        }
        Window window = Window.newest(sim.schema().assocType(key.typeIndex()).limit());
        return key instanceof EdgeKey edge
                ? new Read.Members(edge.list(), window, List.of(edge.id2()))
                : new Read.Range((ListKey) key, window);
    }

    private static Stream<Row> edgesOfShards(SimCluster sim, int type) {
        return IntStream.range(0, sim.cluster.shardCount())
                .boxed()
                .flatMap(shard -> sim.databaseOf(shard).tables().edgesOf(new ListKey(shard, type)).values().stream());
    }

    private static SimTables tablesOf(SimCluster sim, GraphKey key) {
        return sim.databaseOf(sim.cluster.shardOf(key.id())).tables();
    }

    private static void expect(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise.get());
        }
    }
}
