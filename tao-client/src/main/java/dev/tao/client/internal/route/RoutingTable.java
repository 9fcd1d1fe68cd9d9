package dev.tao.client.internal.route;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Rendezvous;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which follower of a tier gets each call. Any thread may ask. */
final class RoutingTable {
    static final RoutingTable NONE = new RoutingTable(List.of(), List.of(), new int[0], Map.of());

    private final List<String> addresses;
    private final List<Transport> transports;
    private final int[] followerByShard;

    /** For each hot shard, the followers that take turns at its reads. */
    private final Map<Integer, List<Transport>> hotShardFollowers;

    /** Not synchronized: a race only skips or repeats a turn. */
    private int turn;

    private RoutingTable(
            List<String> addresses,
            List<Transport> transports,
            int[] followerByShard,
            Map<Integer, List<Transport>> hotShardFollowers) {
        this.addresses = addresses;
        this.transports = transports;
        this.followerByShard = followerByShard;
        this.hotShardFollowers = hotShardFollowers;
    }

    /** Returns the routes over some connected followers. Only a shard's own follower says how far to spread it. */
    RoutingTable over(List<FollowerConnection> peers, int shardCount) {
        if (peers.isEmpty()) {
            return NONE;
        }
        List<String> members = peers.stream().map(FollowerConnection::address).toList();
        List<Transport> targets =
                peers.stream().map(peer -> requireNonNull(peer.transport)).toList();
        int[] assigned = members.equals(addresses) ? followerByShard : Rendezvous.assign(members, shardCount);
        Map<Integer, List<Transport>> spread = new HashMap<>();
        for (FollowerConnection peer : peers) {
            peer.hot.forEach((shard, width) -> {
                if (shard < shardCount
                        && width > 1
                        && peers.get(assigned[shard]).equals(peer)) {
                    spread.put(
                            shard,
                            Rendezvous.rank(members, shard).stream()
                                    .limit(width)
                                    .map(targets::get)
                                    .toList());
                }
            });
        }
        return new RoutingTable(members, targets, assigned, spread);
    }

    boolean isEmpty() {
        return transports.isEmpty();
    }

    boolean sendsReadsTo(Transport follower, int shard) {
        return follower.equals(transports.get(followerByShard[shard]))
                || hotShardFollowers.getOrDefault(shard, List.of()).contains(follower);
    }

    Transport pick(Call<?> call, int shard) {
        List<Transport> targets = hotShardFollowers.isEmpty() || !(call instanceof ClientCall.Query)
                ? null
                : hotShardFollowers.get(shard);
        // Hashed, or a caller that alternates between two hot shards would give each to half of its followers.
        return targets == null
                ? transports.get(followerByShard[shard])
                : targets.get(((turn++ * 0x9E3779B9) >>> 16) % targets.size());
    }
}
