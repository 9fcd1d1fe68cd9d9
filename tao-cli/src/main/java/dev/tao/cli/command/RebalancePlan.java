package dev.tao.cli.command;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The fewest moves that leave the databases with even numbers of shards. */
final class RebalancePlan {
    record Step(int shard, String from, String to) {}

    private RebalancePlan() {}

    /**
     * {@code shards} maps each database, in order of name, to its shards. Databases in {@code drained} are left with
     * none.
     */
    static List<Step> plan(Map<String, List<Integer>> shards, Set<String> drained) {
        int total = shards.values().stream().mapToInt(List::size).sum();
        // The remainder goes to the databases that already have the most, which saves moves.
        List<String> kept = shards.entrySet().stream()
                .filter(database -> !drained.contains(database.getKey()))
                .sorted(Comparator.comparingInt(database -> -database.getValue().size()))
                .map(Map.Entry::getKey)
                .toList();
        List<List<Map.Entry<Integer, String>>> surplus = new ArrayList<>();
        List<List<String>> room = new ArrayList<>();
        shards.forEach((name, held) -> {
            int rank = kept.indexOf(name);
            int share = rank < 0 ? 0 : total / kept.size() + (rank < total % kept.size() ? 1 : 0);
            surplus.add(held.stream()
                    .skip(share)
                    .map(shard -> Map.entry(shard, name))
                    .toList());
            room.add(Collections.nCopies(Math.max(0, share - held.size()), name));
        });
        Iterator<String> destinations = interleave(room).iterator();
        return interleave(surplus).stream()
                .map(shard -> new Step(shard.getKey(), shard.getValue(), destinations.next()))
                .toList();
    }

    /** Takes from each list in turn, so that a run that is stopped halfway has relieved each database equally. */
    private static <T> List<T> interleave(List<List<T>> lists) {
        return IntStream.range(0, lists.stream().mapToInt(List::size).max().orElse(0))
                .boxed()
                .flatMap(turn ->
                        lists.stream().filter(list -> turn < list.size()).map(list -> list.get(turn)))
                .toList();
    }
}
