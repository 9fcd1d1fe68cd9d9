package dev.tao.node.role;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Rendezvous;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which leader has each shard, by the last state read from its database, and one connection to each leader. */
public final class LeaderLinks {
    private final Dialer dialer;
    private final @Nullable Node[] leaders;
    private final Map<Node, Transport> links = new LinkedHashMap<>();
    private Consumer<Push> onPush = push -> {};
    private Consumer<Node> onClosed = leader -> {};

    /** Replaced rather than changed, since a caller may be iterating over it. */
    private Map<Node, List<Integer>> shardsByLeader = Map.of();

    public LeaderLinks(int shardCount, Dialer dialer) {
        this.dialer = dialer;
        this.leaders = new Node[shardCount];
    }

    /** Says where pushes and closed connections are reported. Call it before the first connection is made. */
    public void listen(Consumer<Push> pushes, Consumer<Node> closures) {
        onPush = pushes;
        onClosed = closures;
    }

    /** Records the shards' owners, and returns whether any changed. An owner whose heartbeat has lapsed is kept. */
    public boolean learn(DatabaseState databaseState) {
        Map<Long, Node> alive = new HashMap<>();
        databaseState.nodes().forEach(node -> alive.put(node.id(), node));
        boolean changed = false;
        for (ShardRow row : databaseState.shards()) {
            Node owner = alive.get(row.owner());
            if (owner != null && !owner.equals(leaders[row.shard()])) {
                leaders[row.shard()] = owner;
                changed = true;
            }
        }
        if (changed) {
            onChanged();
        }
        return changed;
    }

    /** Partitions the shards among a region's replica leaders, which own none. */
    public void assign(List<Node> candidates) {
        int[] chosen = Rendezvous.assign(candidates.stream().map(Node::address).toList(), leaders.length);
        Arrays.setAll(leaders, shard -> candidates.get(chosen[shard]));
        onChanged();
    }

    public @Nullable Node leaderOf(int shard) {
        return leaders[shard];
    }

    public Set<Node> leaders() {
        return shardsByLeader.keySet();
    }

    public IntStream shardsOf(Node leader) {
        return shardsByLeader.getOrDefault(leader, List.of()).stream().mapToInt(shard -> shard);
    }

    public <R> void send(int shard, Call<R> call, long deadline, Callback<R> callback) {
        Node leader = leaders[shard];
        if (leader == null) {
            callback.fail(TaoException.unavailable("shard " + shard + " has no leader; start one with tao leader"));
        } else {
            linkTo(leader).send(call, deadline, callback);
        }
    }

    public Transport linkTo(Node leader) {
        return links.computeIfAbsent(leader, unlinked -> {
            var link = new AtomicReference<Transport>();
            link.set(dialer.dial(leader.address(), onPush, () -> {
                if (links.remove(leader, link.get())) {
                    onClosed.accept(leader);
                }
            }));
            return requireNonNull(link.get());
        });
    }

    private void onChanged() {
        shardsByLeader = IntStream.range(0, leaders.length)
                .filter(shard -> leaders[shard] != null)
                .boxed()
                .collect(Collectors.groupingBy(
                        shard -> requireNonNull(leaders[shard]), LinkedHashMap::new, Collectors.toList()));
        Set<Node> inUse = leaders();
        for (Node leader : List.copyOf(links.keySet())) {
            if (!inUse.contains(leader)) {
                requireNonNull(links.remove(leader)).close();
                onClosed.accept(leader);
            }
        }
    }
}
