package dev.tao.node.inspect;

import dev.tao.client.async.Joins;
import dev.tao.client.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Puts the cluster's status together from a look at each database. One that cannot be read is reported, not fatal. */
public final class StatusReport {
    private record Look(ClusterStatus.Database database, List<Node> nodes, List<ShardRow> shards) {}

    private StatusReport() {}

    public static CompletableFuture<ClusterStatus> of(Databases databases) {
        List<CompletableFuture<Look>> looks = databases.stores().stream()
                .map(store -> look(store, Collections.frequency(databases.storeByShard(), store)))
                .toList();
        return Joins.all(looks).thenApply(StatusReport::combine);
    }

    private static CompletableFuture<Look> look(Store store, int shards) {
        return store.survey()
                .thenCombine(store.inspector().pendingInverses(), (survey, pending) -> {
                    Set<Long> alive = survey.nodes().stream().map(Node::id).collect(Collectors.toSet());
                    int leaderless = (int) survey.shards().stream()
                            .filter(row -> !alive.contains(row.owner()))
                            .count();
                    return new Look(
                            new ClusterStatus.Database(
                                    store.name(),
                                    survey.shards().size(),
                                    leaderless,
                                    pending.halves(),
                                    pending.halves() == 0
                                            ? 0
                                            : Math.max(0, survey.clockMicros() - pending.oldestStamp()) / 1000,
                                    ""),
                            survey.nodes(),
                            survey.shards());
                })
                .exceptionally(failure -> new Look(
                        new ClusterStatus.Database(
                                store.name(),
                                shards,
                                0,
                                0,
                                0,
                                TaoException.from(failure).getMessage()),
                        List.of(),
                        List.of()));
    }

    private static ClusterStatus combine(List<Look> looks) {
        Map<Long, List<Integer>> led = looks.stream()
                .flatMap(look -> look.shards().stream())
                .sorted(Comparator.comparingInt(ShardRow::shard))
                .collect(Collectors.groupingBy(
                        ShardRow::owner, Collectors.mapping(ShardRow::shard, Collectors.toList())));
        // A node that was killed and started again leaves a heartbeat behind for a moment; the address is its heir's.
        Map<String, Node> byAddress = new TreeMap<>();
        looks.stream()
                .flatMap(look -> look.nodes().stream())
                .forEach(node -> byAddress.merge(
                        node.address() + " " + node.role(),
                        node,
                        (one, other) -> one.startedMicros() > other.startedMicros() ? one : other));
        List<ClusterStatus.Member> members = byAddress.values().stream()
                .sorted(Comparator.comparing(Node::role))
                .map(node -> new ClusterStatus.Member(
                        node.id(),
                        node.role().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                        node.address(),
                        node.tier(),
                        led.getOrDefault(node.id(), List.of())))
                .toList();
        return new ClusterStatus(members, looks.stream().map(Look::database).toList());
    }
}
