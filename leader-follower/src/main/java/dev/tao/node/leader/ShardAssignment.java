package dev.tao.node.leader;

import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Which leader should lead which shards of a database. Every leader computes it from the same rows, so they agree
 * without talking. Shares are even, and a shard changes leader only if its owner is gone or has more than its share.
 */
final class ShardAssignment {
    private ShardAssignment() {}

    /** Returns the leaders, or one stand-in if there is none. Of two nodes at one address, only the newer counts. */
    static List<Long> candidates(List<Node> alive) {
        Map<String, Node> byAddress = new TreeMap<>();
        alive.stream()
                .filter(node -> node.role().commits())
                .forEach(node -> byAddress.merge(
                        node.address(),
                        node,
                        (one, other) -> one.startedMicros() > other.startedMicros() ? one : other));
        List<Long> leaders = byAddress.values().stream()
                .filter(node -> node.role() == Node.Role.LEADER)
                .map(Node::id)
                .toList();
        return leaders.isEmpty()
                ? byAddress.values().stream().map(Node::id).sorted().limit(1).toList()
                : leaders;
    }

    /** Returns the share of one leader, including the shards that it owns already. */
    static List<ShardRow> of(long leader, List<Long> candidates, List<ShardRow> shards) {
        if (!candidates.contains(leader)) {
            return List.of();
        }
        Map<Long, Long> owned = shards.stream().collect(Collectors.groupingBy(ShardRow::owner, Collectors.counting()));
        // The remainder goes to the leaders that have the most already, so that fewer shards change leader.
        List<Long> ranked = candidates.stream()
                .sorted(Comparator.comparing((Long id) -> -owned.getOrDefault(id, 0L))
                        .thenComparing(id -> id))
                .toList();
        Map<Long, Integer> room = new LinkedHashMap<>();
        for (int rank = 0; rank < ranked.size(); rank++) {
            room.put(ranked.get(rank), shards.size() / ranked.size() + (rank < shards.size() % ranked.size() ? 1 : 0));
        }
        List<ShardRow> share = new ArrayList<>();
        Deque<ShardRow> spare = new ArrayDeque<>();
        for (ShardRow row : shards) {
            if (room.getOrDefault(row.owner(), 0) == 0) {
                spare.add(row);
            } else {
                room.merge(row.owner(), -1, Integer::sum);
                if (row.owner() == leader) {
                    share.add(row);
                }
            }
        }
        room.forEach((candidate, free) -> {
            for (int i = 0; i < free; i++) {
                ShardRow row = spare.remove();
                if (candidate == leader) {
                    share.add(row);
                }
            }
        });
        return share;
    }
}
