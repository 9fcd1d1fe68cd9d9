package dev.tao.client.internal.admin;

import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.client.access.Access;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** An operator's connection to one node, leader or follower. Calls are not retried. */
public final class Admin implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    /** A check takes as long as its data needs; the connection's pings notice a node that died. */
    private static final Duration CHECK_TIMEOUT = Duration.ofDays(1);

    private final RemoteTransport transport;

    private Admin(RemoteTransport transport) {
        this.transport = transport;
    }

    public static Admin connect(String node) {
        return connect(node, Access.NONE);
    }

    public static Admin connect(String node, Access access) {
        return new Admin(RemoteTransport.connectToAnyRole(node, access));
    }

    public Cluster cluster() {
        return transport.cluster().current();
    }

    /** Returns the whole cluster, as this node finds it in the databases. */
    public ClusterStatus status() {
        return await(new InspectCall.GetStatus(), TIMEOUT);
    }

    /** Returns this node's own counters. */
    public NodeStats stats() {
        return await(new InspectCall.GetStats(), TIMEOUT);
    }

    /** Returns the mirror as this node sees it, which only a follower does. */
    public MirrorStatus mirror() {
        return await(new InspectCall.GetHealth(), TIMEOUT).mirror();
    }

    /** Runs one part of {@code tao check} on one shard. */
    public CompletableFuture<CheckFindings> check(CheckPart part, int shard, boolean repair) {
        return transport.ask(
                repair ? new AdminCall.Repair(part, shard) : new InspectCall.Check(part, shard), CHECK_TIMEOUT);
    }

    /** Compares everything in this node's cache with the databases. */
    public CompletableFuture<CheckFindings> checkCache(boolean repair) {
        return check(CheckPart.CACHE, 0, repair);
    }

    /** Returns the catalog's schema, which {@link #cluster} has too from then on. */
    public Schema schema() {
        transport.cluster().adopt(await(new ClientCall.GetSchema(true), TIMEOUT));
        return cluster().schema();
    }

    /** Changes the stored schema to a declared one, unless it is no longer at {@code fromVersion}. */
    public Schema alter(int fromVersion, Schema declared) {
        return alter(fromVersion, declared, Set.of());
    }

    /** The same, where the types in {@code toDelete} may be missing, and are then removed with all of their rows. */
    public Schema alter(int fromVersion, Schema declared, Set<String> toDelete) {
        return await(new AdminCall.AlterSchema(fromVersion, declared, toDelete), TIMEOUT);
    }

    /** Returns the stamp of the latest write anywhere. */
    public long highestStamp() {
        return await(new ClientCall.GetPositions(), TIMEOUT).stream()
                .mapToLong(Position::stamp)
                .max()
                .orElseThrow();
    }

    /** Returns the write that starts a purge of tombstones, for a {@link Tao} to make. */
    public static WriteOp<Job> purgeTombstones() {
        return Internals.get().newJob((cluster, spread, condition) -> new Write.PurgeTombstones(spread));
    }

    /** Returns the write that starts the job which compares every inverse and index with its rows, and repairs those that differ. */
    public static WriteOp<Job> resendInverses() {
        return Internals.get().newJob((cluster, spread, condition) -> new Write.ResendAll());
    }

    /** Starts a move, which the leaders carry out. Returns false if the shard was there or on its way already. */
    public boolean move(int shard, String database, long rowsPerSecond, Duration keepSource) {
        return await(new AdminCall.MoveShard(shard, database, rowsPerSecond, keepSource.toMillis()), TIMEOUT);
    }

    /** Settles the shards that two databases or none claim. Any that it cannot settle count as wrong and not repaired. */
    public CheckFindings recover(boolean dryRun, List<Integer> empty) {
        return await(new AdminCall.RecoverShards(dryRun, empty), CHECK_TIMEOUT);
    }

    @Override
    public void close() {
        transport.close();
    }

    /** Refuses a network thread before it sends, so that a call which throws for that has had no effect. */
    private <R> R await(Call<R> call, Duration timeout) {
        Futures.checkMayBlock();
        return Futures.await(transport.ask(call, timeout));
    }
}
