package dev.tao.client.internal.route;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends each call to its shard's follower in the home tier, which is that of the first address given. When that
 * follower fails, its shards spread over the rest of the tier, and with none left they go to another tier, in the same
 * region if there is one. It does not retry: the next attempt of a failed call finds the new route.
 */
public final class Router implements Transport {
    private static final long ROUND_MS = 300;
    private static final int ROUNDS_PER_FOLLOWER_LIST = 3;
    private static final long PROBE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

    private final ClusterHolder cluster;
    private final Loop loop;
    private final Dialer dialer;
    private final List<FollowerConnection> peers = new ArrayList<>();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private volatile RoutingTable routes = RoutingTable.NONE;

    private volatile String lastFailure = "no follower has answered yet";
    /** Every follower that is up, the home tier's first. */
    private volatile List<Transport> ready = List.of();
    /** Whether a call has needed another follower since the last round. */
    private volatile boolean callsFailedOver;

    private int rounds;
    private boolean closed;

    public Router(ClusterHolder cluster, List<String> seeds, Loop loop, Dialer dialer) {
        this.cluster = cluster;
        this.loop = loop;
        this.dialer = dialer;
        seeds.stream().distinct().forEach(seed -> peers.add(new FollowerConnection(seed, true, null)));
    }

    /** Starts probing. The future completes when the first address, and then the rest of its tier, have answered or failed. */
    public CompletableFuture<Boolean> start() {
        loop.execute(this::round);
        return started;
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        detour(0, call, deadline, callback);
    }

    /** Tries each other follower in turn, the home tier's first, since this one may be cut off from a leader or a database. */
    @Override
    public <R> void detour(int failures, Call<R> call, long deadline, Callback<R> callback) {
        RoutingTable table = routes;
        if (table.isEmpty()) {
            callback.fail(TaoException.unavailable(lastFailure));
            return;
        }
        Transport usual = table.pick(call, cluster.shardOf(call.routedBy()));
        Transport target = usual;
        // The first retry goes to the same follower, as most failures pass at once or have already changed the routes.
        if (failures > 1) {
            callsFailedOver = true;
            List<Transport> targets = Stream.concat(
                            ready.stream().filter(other -> !other.equals(usual)), Stream.of(usual))
                    .toList();
            target = targets.get((failures - 2) % targets.size());
        }
        target.send(call, deadline, callback);
    }

    /** Whether the follower behind a transport is now one of those that get a shard's reads. */
    public boolean routesReadsTo(Transport follower, int shard) {
        RoutingTable table = routes;
        return !table.isEmpty() && table.sendsReadsTo(follower, shard);
    }

    @Override
    public void close() {
        lastFailure = "the client is closed";
        loop.execute(() -> {
            closed = true;
            routes = RoutingTable.NONE;
            peers.forEach(Router::disconnect);
        });
    }

    private void round() {
        if (closed) {
            return;
        }
        List<FollowerConnection> sources =
                peers.stream().filter(peer -> peer.answered).toList();
        FollowerConnection asked = sources.isEmpty() || rounds % ROUNDS_PER_FOLLOWER_LIST != 0
                ? null
                : sources.get(rounds / ROUNDS_PER_FOLLOWER_LIST % sources.size());
        rounds++;
        List.copyOf(peers).stream().filter(this::shouldProbe).forEach(peer -> probe(peer, peer.equals(asked)));
        callsFailedOver = false;
        loop.schedule(ROUND_MS, this::round);
    }

    /** Other tiers are dialled only while the home tier has nobody, or is failing calls. */
    private boolean shouldProbe(FollowerConnection peer) {
        boolean homeUnknown = peers.get(0).member == null && peers.get(0).probing;
        return peer.transport != null
                || peer.seed
                || callsFailedOver
                || peer.tier().equals(homeTier())
                || (!homeUnknown
                        && peers.stream()
                                .noneMatch(other -> other.up && other.tier().equals(homeTier())));
    }

    private void probe(FollowerConnection peer, boolean askForFollowers) {
        if (peer.probing) {
            return;
        }
        peer.probing = true;
        Transport transport = peer.transport == null ? dial(peer) : peer.transport;
        long deadline = loop.nanoTime() + PROBE_TIMEOUT_NANOS;
        // A transport may call back on another thread.
        Consumer<TaoException> onFailure = failure -> loop.execute(() -> {
            lastFailure = closed ? lastFailure : failure.getMessage();
            endProbe(peer, transport, null, null);
        });
        Consumer<@Nullable FollowerList> ping = followerList -> transport.send(
                new ClientCall.Ping(),
                deadline,
                Callback.of(
                        response -> loop.execute(() -> endProbe(peer, transport, response, followerList)), onFailure));
        if (askForFollowers || !peer.answered) {
            transport.send(new ClientCall.ListFollowers(), deadline, Callback.of(ping, onFailure));
        } else {
            ping.accept(null);
        }
    }

    private Transport dial(FollowerConnection peer) {
        Transport transport = dialer.dial(peer.dialled, entry -> {}, () -> {
            boolean wasUp = peer.up;
            peer.transport = null;
            peer.answered = false;
            peer.up = false;
            reroute();
            if (wasUp) {
                probeUnconnected();
            }
        });
        peer.transport = transport;
        return transport;
    }

    /** Ends a probe; the response is null if there was no answer. */
    private void endProbe(
            FollowerConnection peer,
            Transport transport,
            @Nullable PingResponse response,
            @Nullable FollowerList followerList) {
        peer.probing = false;
        if (transport.equals(peer.transport)) {
            peer.answered |= response != null;
            peer.up = response != null && response.ready();
            peer.hot = response == null ? Map.of() : response.hot();
        }
        // Only now that this peer counts as up, or the other tiers on its list would all be dialled.
        if (followerList != null) {
            mergeFollowerList(peer, followerList);
            if (followerList.schemaVersion() > cluster.schema().version()) {
                // After a failure, the next follower list prompts another attempt.
                transport.send(
                        new ClientCall.GetSchema(false),
                        loop.nanoTime() + PROBE_TIMEOUT_NANOS,
                        Callback.of(cluster::adopt, failure -> {}));
            }
        }
        reroute();
        if (peers.stream()
                .noneMatch(other ->
                        other.probing && (other.equals(peers.get(0)) || (other.member != null && !other.answered)))) {
            started.complete(true);
        }
    }

    private void mergeFollowerList(FollowerConnection source, FollowerList followerList) {
        boolean firstAnswer = source.member == null;
        source.member = followerList.self();
        Set<FollowerList.Member> unknown = new LinkedHashSet<>(followerList.followers());
        // A seed may reach a listed follower through a tunnel; that follower then needs no second connection.
        peers.stream().filter(peer -> peer.seed).forEach(seed -> unknown.remove(seed.member));
        for (FollowerConnection peer : List.copyOf(peers)) {
            if (!peer.seed && !unknown.remove(peer.member) && (!peer.up || isAlsoASeed(peer))) {
                peers.remove(peer);
                disconnect(peer);
            }
        }
        unknown.forEach(member -> peers.add(new FollowerConnection(member.address(), false, member)));
        if (firstAnswer || !unknown.isEmpty()) {
            probeUnconnected();
        }
    }

    private boolean isAlsoASeed(FollowerConnection peer) {
        return peers.stream().anyMatch(seed -> seed.seed && seed.address().equals(peer.address()));
    }

    private void probeUnconnected() {
        if (!closed) {
            List.copyOf(peers).stream()
                    .filter(peer -> peer.transport == null && shouldProbe(peer))
                    .forEach(peer -> probe(peer, false));
        }
    }

    private void reroute() {
        List<FollowerConnection> up = peers.stream()
                .filter(peer -> peer.up)
                .sorted(Comparator.comparing(
                        peer -> !peer.region().equals(peers.get(0).region())))
                .toList();
        String tier = up.isEmpty() || up.stream().anyMatch(peer -> peer.tier().equals(homeTier()))
                ? homeTier()
                : up.get(0).tier();
        ready = up.stream()
                .sorted(Comparator.comparing(peer -> !peer.tier().equals(tier)))
                .map(peer -> requireNonNull(peer.transport))
                .toList();
        // With nobody ready, a follower that is slow, starting or stopping is still better than none.
        List<FollowerConnection> chosen = peers.stream()
                .filter(peer ->
                        up.isEmpty() ? peer.answered : peer.up && peer.tier().equals(tier))
                .toList();
        if (!closed) {
            routes = routes.over(chosen, cluster.shardCount());
        }
    }

    private String homeTier() {
        return peers.get(0).tier();
    }

    private static void disconnect(FollowerConnection peer) {
        if (peer.transport != null) {
            peer.transport.close();
        }
    }
}
