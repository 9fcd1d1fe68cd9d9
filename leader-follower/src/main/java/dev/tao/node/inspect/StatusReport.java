package dev.tao.node.inspect;

import dev.tao.node.move.ShardRecovery;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.Inspector;
import dev.tao.sql.MoveState;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the cluster's status together from a look at each database. One that cannot be read is reported, not fatal. */
public final class StatusReport {
    private record Look(
            ClusterStatus.Database database, @Nullable DatabaseState databaseState) {}

    /** The oldest inverse in an outbox, and when it was first seen to be. */
    private record Waiting(long stamp, long sinceNanos) {}

    private final Databases databases;
    private final Loop loop;
    private final Supplier<Stream<Node>> knownNodes;
    private final Map<Store, Waiting> waiting = new HashMap<>();

    /** {@code knownNodes} are listed while the catalog cannot be read or written. Confined to the loop. */
    public StatusReport(Databases databases, Loop loop, Supplier<Stream<Node>> knownNodes) {
        this.databases = databases;
        this.loop = loop;
        this.knownNodes = knownNodes;
    }

    public CompletableFuture<ClusterStatus> gather() {
        return Joins.all(databases.stores().stream().map(this::look).toList()).thenApplyAsync(this::combine, loop);
    }

    private CompletableFuture<Look> look(Store store) {
        return databases
                .readState(store)
                // In turn, since the second would wait for a frozen database far longer than the first.
                .thenCompose(databaseState -> store.inspector()
                        .pendingInverses()
                        .thenApplyAsync(pending -> look(store, databaseState, pending), loop))
                .exceptionally(failure -> new Look(
                        new ClusterStatus.Database(
                                store.name(),
                                databases.shardsOf(store).boxed().toList(),
                                0,
                                0,
                                0,
                                TaoException.from(failure).getMessage()),
                        null));
    }

    private Look look(Store store, DatabaseState databaseState, Inspector.Backlog pending) {
        Set<Long> alive = databaseState.nodes().stream().map(Node::id).collect(Collectors.toSet());
        return new Look(
                new ClusterStatus.Database(
                        store.name(),
                        databaseState.shards().stream().map(ShardRow::shard).toList(),
                        (int) databaseState.shards().stream()
                                .filter(row -> !alive.contains(row.owner()))
                                .count(),
                        pending.inverses(),
                        pending.inverses() == 0
                                ? 0
                                : ageMs(
                                        store,
                                        pending.oldestStamp(),
                                        Math.min(databaseState.clockMicros(), loop.wallMicros())),
                        ""),
                databaseState);
    }

    /** A stamp that is ahead of the clock tells no age, so it is at least as long as it has been seen to wait. */
    private long ageMs(Store store, long stamp, long clockMicros) {
        long now = loop.nanoTime();
        Waiting oldest =
                waiting.merge(store, new Waiting(stamp, now), (old, next) -> old.stamp() == stamp ? old : next);
        return Math.max((clockMicros - stamp) / 1000, TimeUnit.NANOSECONDS.toMillis(now - oldest.sinceNanos()));
    }

    private ClusterStatus combine(List<Look> looks) {
        List<ShardLocation> shards = IntStream.range(0, databases.cluster().shardCount())
                .mapToObj(databases::location)
                .toList();
        Map<Long, List<Integer>> led = shards.stream()
                .flatMap(seen -> seen.holder().stream())
                .filter(copy -> copy.moveState().serves())
                .map(ShardLocation.Copy::row)
                .collect(Collectors.groupingBy(
                        ShardRow::owner, Collectors.mapping(ShardRow::shard, Collectors.toList())));
        List<DatabaseState> databaseStates = looks.stream()
                .flatMap(look -> Stream.ofNullable(look.databaseState()))
                .toList();
        Map<String, Node> nodes =
                byAddress(databaseStates.stream().flatMap(databaseState -> databaseState.nodes().stream()));
        DatabaseState catalog = looks.get(0).databaseState();
        // A leader whose heartbeat has lapsed may be alive and know why, as when its database is full.
        Map<String, Node> lastKnown = byAddress(Stream.concat(
                databaseStates.stream()
                        .flatMap(databaseState -> databaseState.heartbeats().stream())
                        .map(Heartbeat::node)
                        .filter(node -> led.containsKey(node.id())),
                catalog == null || catalog.nodes().isEmpty() ? knownNodes.get() : Stream.empty()));
        lastKnown.keySet().removeAll(nodes.keySet());
        return new ClusterStatus(
                Stream.concat(nodes.values().stream(), lastKnown.values().stream())
                        .sorted(Comparator.comparing(Node::role))
                        .map(node -> new ClusterStatus.Member(
                                node.id(),
                                node.role().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                                node.address(),
                                node.tier(),
                                node.region(),
                                led.getOrDefault(node.id(), List.of())))
                        .toList(),
                looks.stream().map(Look::database).toList(),
                shards.stream().flatMap(seen -> moveOf(seen).stream()).toList(),
                shards.stream()
                        .filter(seen -> databases.stores().stream().allMatch(databases::hasSeen))
                        .flatMap(seen -> ShardRecovery.remedies(seen, false).stream())
                        .map(remedy -> remedy.trouble() + "; run tao recover")
                        .toList(),
                lastKnown.values().stream().map(Node::id).toList());
    }

    /** A node that was killed and started again leaves a heartbeat behind for a moment; the address is the later one's. */
    private static Map<String, Node> byAddress(Stream<Node> nodes) {
        return nodes.collect(Collectors.toMap(
                node -> node.address() + " " + node.role(),
                node -> node,
                (one, other) -> one.startedMicros() > other.startedMicros() ? one : other,
                TreeMap::new));
    }

    private static Optional<ClusterStatus.Move> moveOf(ShardLocation seen) {
        return seen.holder()
                .flatMap(holder -> seen.destinationOf(holder)
                        .map(to -> describe(
                                holder,
                                to,
                                to.moveState().isOfSameMoveAs(holder.moveState())
                                                && to.moveState().isArriving()
                                        ? to.moveState()
                                        : MoveState.NONE))
                        .or(() -> seen.rest().stream()
                                .filter(copy -> !copy.moveState().isAtRest()
                                        && !copy.moveState().serves())
                                .findFirst()
                                .map(copy -> describe(
                                        copy,
                                        holder,
                                        copy.moveState().isArriving()
                                                ? copy.moveState().clearing(0)
                                                : copy.moveState()))));
    }

    private static ClusterStatus.Move describe(ShardLocation.Copy from, ShardLocation.Copy to, MoveState worked) {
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
