package dev.tao.node.inspect;

import dev.tao.client.async.Joins;
import dev.tao.client.wire.ClusterStatus;
import dev.tao.node.move.Recovery;
import dev.tao.schema.TaoException;
import dev.tao.sql.Custody;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Whereabouts;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts the cluster's status together from a look at each database. One that cannot be read is reported, not fatal. */
public final class StatusReport {
    private record Look(ClusterStatus.Database database, List<Node> nodes, List<ShardRow> shards) {}

    private StatusReport() {}

    public static CompletableFuture<ClusterStatus> of(Databases databases) {
        List<CompletableFuture<Look>> looks =
                databases.stores().stream().map(store -> look(databases, store)).toList();
        return Joins.all(looks).thenApply(found -> combine(databases, found));
    }

    private static CompletableFuture<Look> look(Databases databases, Store store) {
        return databases
                .survey(store)

                // In turn, since the second would wait for a frozen database far longer than the first.
                .thenCompose(survey -> store.inspector().pendingInverses().thenApply(pending -> {
                    Set<Long> alive = survey.nodes().stream().map(Node::id).collect(Collectors.toSet());
                    int leaderless = (int) survey.shards().stream()
                            .filter(row -> !alive.contains(row.owner()))
                            .count();
                    return new Look(
                            new ClusterStatus.Database(
                                    store.name(),
                                    survey.shards().stream()
                                            .map(ShardRow::shard)
                                            .toList(),
                                    leaderless,
                                    pending.halves(),
                                    pending.halves() == 0
                                            ? 0
                                            : Math.max(0, survey.clockMicros() - pending.oldestStamp()) / 1000,
                                    ""),
                            survey.nodes(),
                            survey.shards());
                }))
                .exceptionally(failure -> new Look(
                        new ClusterStatus.Database(
                                store.name(),
                                databases.shardsOf(store).boxed().toList(),
                                0,
                                0,
                                0,
                                TaoException.from(failure).getMessage()),
                        List.of(),
                        List.of()));
    }

    private static ClusterStatus combine(Databases databases, List<Look> looks) {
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
                        node.region(),
                        led.getOrDefault(node.id(), List.of())))
                .toList();
        List<Whereabouts> shards = IntStream.range(0, databases.cluster().shardCount())
                .mapToObj(databases::whereabouts)
                .toList();
        return new ClusterStatus(
                members,
                looks.stream().map(Look::database).toList(),
                shards.stream().flatMap(seen -> moveOf(seen).stream()).toList(),
                shards.stream()
                        .flatMap(seen -> Recovery.remedies(seen, false).stream())
                        .map(remedy -> remedy.trouble() + "; run tao recover")
                        .toList());
    }

    private static Optional<ClusterStatus.Move> moveOf(Whereabouts seen) {
        return seen.holder()
                .flatMap(holder -> seen.destinationOf(holder)
                        .map(to -> describe(
                                holder,
                                to,
                                to.custody().isOfSameMoveAs(holder.custody())
                                                && to.custody().isArriving()
                                        ? to.custody()
                                        : Custody.NONE))
                        .or(() -> seen.rest().stream()
                                .filter(copy -> !copy.custody().isAtRest()
                                        && !copy.custody().serves())
                                .findFirst()
                                .map(copy -> describe(
                                        copy,
                                        holder,
                                        copy.custody().isArriving()
                                                ? copy.custody().clearing(0)
                                                : copy.custody()))));
    }

    private static ClusterStatus.Move describe(Whereabouts.Copy from, Whereabouts.Copy to, Custody worked) {
        String stage = switch (worked.state()) {
            case COPYING -> "copying";
            case VERIFYING -> "verifying";
            case VERIFIED -> "switching";
            case SEALED -> "keeping";
            case CLEARING -> "clearing";
            default -> "starting";
        };
        return new ClusterStatus.Move(
                from.row().shard(),
                from.store().name(),
                to.store().name(),
                stage,
                worked.progress().rows());
    }
}
