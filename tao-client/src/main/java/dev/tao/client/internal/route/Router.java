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
 * follower fails, its shards spread over the rest of the tier, and with none left they go to another tier, in the same region if there is one. It does not
 * retry: the next attempt of a failed call finds the new route.
 */
public final class Router implements Transport {
    private static final long ROUND_MS = 300;
    private static final int ROUNDS_PER_ROSTER = 3;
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
    private volatile boolean troubled;

    private int rounds;
    private boolean closed;

    public Router(ClusterHolder cluster, List<String> seeds, Loop loop, Dialer dialer) {
        this.cluster = cluster;
        this.loop = loop;
        this.dialer = dialer;
        seeds.stream().distinct().forEach(seed -> peers.add(new FollowerConnection(seed, true, null)));
    }

    /** Starts probing. The future ends when the first address, and then the rest of its tier, have answered or failed. */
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
        Transport way = usual;
        // The first retry stays, as most failures pass at once or have already changed the routes.
        if (failures > 1) {
            troubled = true;
            List<Transport> ways = Stream.concat(ready.stream().filter(other -> !other.equals(usual)), Stream.of(usual))
                    .toList();
            way = ways.get((failures - 2) % ways.size());
        }
        way.send(call, deadline, callback);
    }

    @Override
    public void close() {
        lastFailure = "the client is closed";
        loop.execute(() -> {
            closed = true;
            routes = RoutingTable.NONE;
            peers.forEach(Router::hangUp);
        });
    }

    private void round() {
        if (closed) {
            return;
        }
        List<FollowerConnection> sources =
                peers.stream().filter(peer -> peer.answered).toList();
        FollowerConnection asked = sources.isEmpty() || rounds % ROUNDS_PER_ROSTER != 0
                ? null
                : sources.get(rounds / ROUNDS_PER_ROSTER % sources.size());
        rounds++;
        List.copyOf(peers).stream().filter(this::isWanted).forEach(peer -> probe(peer, peer.equals(asked)));
        troubled = false;
        loop.schedule(ROUND_MS, this::round);
    }

    /** Other tiers are dialled only while the home tier has nobody, or is failing calls. */
    private boolean isWanted(FollowerConnection peer) {
        boolean homeUnknown = peers.get(0).member == null && peers.get(0).probing;
        return peer.link != null
                || peer.seed
                || troubled
                || peer.tier().equals(homeTier())
                || (!homeUnknown
                        && peers.stream()
                                .noneMatch(other -> other.up && other.tier().equals(homeTier())));
    }

    private void probe(FollowerConnection peer, boolean forRoster) {
        if (peer.probing) {
            return;
        }
        peer.probing = true;
        Transport link = peer.link == null ? dial(peer) : peer.link;
        long deadline = loop.nanoTime() + PROBE_TIMEOUT_NANOS;
        // A short cut to a node in this process calls back on that node's loop.
        Consumer<TaoException> onFailure = failure -> loop.execute(() -> {
            lastFailure = closed ? lastFailure : failure.getMessage();
            settle(peer, link, null, null);
        });
        Consumer<@Nullable FollowerList> ping = roster -> link.send(
                new ClientCall.Ping(),
                deadline,
                Callback.of(pong -> loop.execute(() -> settle(peer, link, pong, roster)), onFailure));
        if (forRoster || !peer.answered) {
            link.send(new ClientCall.ListFollowers(), deadline, Callback.of(ping, onFailure));
        } else {
            ping.accept(null);
        }
    }

    private Transport dial(FollowerConnection peer) {
        Transport link = dialer.dial(peer.dialled, entry -> {}, () -> {
            boolean wasUp = peer.up;
            peer.link = null;
            peer.answered = false;
            peer.up = false;
            reroute();
            if (wasUp) {
                probeNewcomers();
            }
        });
        peer.link = link;
        return link;
    }

    /** Ends a probe; {@code pong} is null if there was no answer. */
    private void settle(
            FollowerConnection peer, Transport link, @Nullable PingResponse pong, @Nullable FollowerList roster) {
        peer.probing = false;
        if (link.equals(peer.link)) {
            peer.answered |= pong != null;
            peer.up = pong != null && pong.ready();
            peer.hot = pong == null ? Map.of() : pong.hot();
        }
        // Only now that this peer counts as up, or the other tiers on its roster would all be dialled.
        if (roster != null) {
            learn(peer, roster);
            if (roster.schemaVersion() > cluster.schema().version()) {
                // After a failure, the next roster says the same.
                link.send(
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

    private void learn(FollowerConnection source, FollowerList roster) {
        boolean firstAnswer = source.member == null;
        source.member = roster.self();
        Set<FollowerList.Member> unknown = new LinkedHashSet<>(roster.followers());
        // A seed may be a follower's address through a tunnel, and then stands for that follower.
        peers.stream().filter(peer -> peer.seed).forEach(seed -> unknown.remove(seed.member));
        for (FollowerConnection peer : List.copyOf(peers)) {
            if (!peer.seed && !unknown.remove(peer.member) && (!peer.up || isAlsoASeed(peer))) {
                peers.remove(peer);
                hangUp(peer);
            }
        }
        unknown.forEach(member -> peers.add(new FollowerConnection(member.address(), false, member)));
        if (firstAnswer || !unknown.isEmpty()) {
            probeNewcomers();
        }
    }

    private boolean isAlsoASeed(FollowerConnection peer) {
        return peers.stream().anyMatch(seed -> seed.seed && seed.address().equals(peer.address()));
    }

    private void probeNewcomers() {
        if (!closed) {
            List.copyOf(peers).stream()
                    .filter(peer -> peer.link == null && isWanted(peer))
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
                .map(peer -> requireNonNull(peer.link))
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

    private static void hangUp(FollowerConnection peer) {
        if (peer.link != null) {
            peer.link.close();
        }
    }
}
