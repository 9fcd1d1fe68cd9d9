package dev.tao.node.inspect;

import dev.tao.node.move.ShardRecovery;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobBacklog;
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
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the cluster's status from the state of each database. One that cannot be read is reported as such. Confined to the loop. */
public final class StatusReport {
    /** A database's status, and its state unless it could not be read. */
    private record Reading(
            ClusterStatus.Database database,
            JobBacklog jobs,
            @Nullable DatabaseState state) {}

    private final Databases databases;
    private final Loop loop;
    private final Supplier<Stream<Node>> knownNodes;
    private final WaitTimer outboxTimer;
    private final IntentReport intentReport;
    private final JobReport jobReport;

    /** {@code knownNodes} are listed while the catalog cannot be read or written. */
    public StatusReport(Databases databases, Loop loop, Supplier<Stream<Node>> knownNodes) {
        this.databases = databases;
        this.loop = loop;
        this.knownNodes = knownNodes;
        this.outboxTimer = new WaitTimer(loop);
        this.intentReport = new IntentReport(databases, loop);
        this.jobReport = new JobReport(databases, loop);
    }

    public void gather(Callback<ClusterStatus> done) {
        Callbacks.all(databases.stores(), this::read, done.mapping(this::combine));
    }

    private void read(Store store, Callback<Reading> done) {
        Callback<Reading> orUnreadable =
                Callback.of(done::succeed, failure -> done.succeed(unreadable(store, failure)));
        // In turn, since the second query would wait for a frozen database far longer than the first.
        loop.when(
                databases.readState(store),
                orUnreadable.after(state -> loop.when(
                        store.inspector().pendingMessages(),
                        orUnreadable.after(pending -> intentReport.read(
                                store,
                                state,
                                orUnreadable.after(intents -> jobReport.read(
                                        store,
                                        state,
                                        done.mapping(jobs -> new Reading(
                                                describe(store, state, pending, intents), jobs, state)))))))));
    }

    private Reading unreadable(Store store, TaoException failure) {
        return new Reading(
                new ClusterStatus.Database(
                        store.name(),
                        databases.shardsOf(store).boxed().toList(),
                        0,
                        0,
                        0,
                        0,
                        0,
                        List.of(),
                        failure.getMessage()),
                JobBacklog.unread(store.name(), "it cannot be read"),
                null);
    }

    private ClusterStatus.Database describe(
            Store store, DatabaseState state, Inspector.Backlog pending, IntentReport.Intents intents) {
        Set<Long> alive = state.nodes().stream().map(Node::id).collect(Collectors.toSet());
        return new ClusterStatus.Database(
                store.name(),
                state.shards().stream().map(ShardRow::shard).toList(),
                (int) state.shards().stream()
                        .filter(row -> !alive.contains(row.owner()))
                        .count(),
                pending.count(),
                pending.count() == 0 ? 0 : outboxTimer.ageMs(store, pending.oldestStamp(), state),
                intents.count(),
                intents.oldestMs(),
                intents.overdue(),
                "");
    }

    private ClusterStatus combine(List<Reading> readings) {
        List<ShardLocation> shards = IntStream.range(0, databases.cluster().shardCount())
                .mapToObj(databases::location)
                .toList();
        Map<Long, List<Integer>> led = shards.stream()
                .flatMap(location -> location.holder().stream())
                .filter(copy -> copy.moveState().serves())
                .map(ShardLocation.Copy::row)
                .collect(Collectors.groupingBy(
                        ShardRow::owner, Collectors.mapping(ShardRow::shard, Collectors.toList())));
        List<DatabaseState> states = readings.stream()
                .flatMap(reading -> Stream.ofNullable(reading.state()))
                .toList();
        Map<String, Node> nodes = byAddress(states.stream().flatMap(state -> state.nodes().stream()));
        DatabaseState catalog = readings.get(0).state();
        // A leader whose heartbeat has lapsed may be alive and know why, as when its database is full.
        Map<String, Node> lastKnown = byAddress(Stream.concat(
                states.stream()
                        .flatMap(state -> state.heartbeats().stream())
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
                readings.stream().map(Reading::database).toList(),
                shards.stream().flatMap(location -> moveOf(location).stream()).toList(),
                shards.stream()
                        .filter(location -> databases.stores().stream().allMatch(databases::hasSeen))
                        .flatMap(location -> ShardRecovery.remedies(location, false).stream())
                        .map(remedy -> remedy.trouble() + "; run tao recover")
                        .toList(),
                lastKnown.values().stream().map(Node::id).toList(),
                readings.stream().map(Reading::jobs).toList());
    }

    /** A node that was killed and started again leaves a heartbeat behind for a moment; the later node is kept. */
    private static Map<String, Node> byAddress(Stream<Node> nodes) {
        return nodes.collect(Collectors.toMap(
                node -> node.address() + " " + node.role(),
                node -> node,
                (one, other) -> one.startedMicros() > other.startedMicros() ? one : other,
                TreeMap::new));
    }

    private static Optional<ClusterStatus.Move> moveOf(ShardLocation location) {
        return location.holder()
                .flatMap(holder -> location.destinationOf(holder)
                        .map(to -> describe(
                                holder,
                                to,
                                to.moveState().isOfSameMoveAs(holder.moveState())
                                                && to.moveState().isArriving()
                                        ? to.moveState()
                                        : MoveState.NONE))
                        .or(() -> location.rest().stream()
                                .filter(copy -> !copy.moveState().isAtRest()
                                        && !copy.moveState().serves())
                                .findFirst()
                                .map(copy -> describe(
                                        copy,
                                        holder,
                                        copy.moveState().isArriving()
                                                ? copy.moveState().in(MoveState.State.CLEARING)
                                                : copy.moveState()))));
    }

    private static ClusterStatus.Move describe(ShardLocation.Copy from, ShardLocation.Copy to, MoveState progress) {
        String stage = switch (progress.state()) {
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
                progress.progress().rows());
    }
}
