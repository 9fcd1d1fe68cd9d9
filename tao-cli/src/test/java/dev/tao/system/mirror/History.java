package dev.tao.system.mirror;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every state that the source has had, by its own queries after each commit. Safe on any thread. */
final class History {
    private static final int RECENT_MAX = 30;

    private static final String QUERY = Stream.of(View.values())
            .map(view -> "SELECT '%s', CAST(k AS SIGNED), m, CAST(t AS SIGNED), CAST(f AS CHAR) FROM (%s) v"
                    .formatted(view, view.query))
            .collect(Collectors.joining(" UNION ALL "));

    record Key(View view, long id) {}

    /** What a key held from one commit on. {@code step} is null if none is known to have made it. */
    record Version(@Nullable Step step, long acknowledgedNanos, Map<Long, View.Entry> entries) {}

    /** When each commit was acknowledged, or else known to be over. */
    private final TreeSet<Long> commits = new TreeSet<>();

    private final Map<Key, NavigableMap<Long, Version>> versions = new HashMap<>();
    private final List<Key> recent = new ArrayList<>();
    private final Map<Step, List<Key>> lastChanged = new EnumMap<>(Step.class);

    private final List<Key> hidden = new ArrayList<>();

    /** Reads the state that a commit has left, before the next begins. Returns whether it changed the step's view. */
    boolean add(Session session, @Nullable Step step, long acknowledgedNanos) {
        Map<Key, Map<Long, View.Entry>> state = new HashMap<>();
        for (List<String> row : session.rows(QUERY)) {
            state.computeIfAbsent(
                            new Key(View.valueOf(row.get(0)), Long.parseLong(row.get(1))), first -> new HashMap<>())
                    .put(Long.parseLong(row.get(2)), new View.Entry(Long.parseLong(row.get(3)), row.get(4)));
        }
        return add(state, step, acknowledgedNanos);
    }

    /** Whether it has every state that the source can have had by a time. */
    synchronized boolean covers(long nanos) {
        return commits.higher(nanos) != null;
    }

    /** Returns what a key held between two times: from the last commit acknowledged by the first, to the one under way at the second. */
    synchronized List<Version> between(Key key, long fromNanos, long toNanos) {
        NavigableMap<Long, Version> all = requireNonNull(versions.get(key));
        long first = Objects.requireNonNullElse(all.floorKey(fromNanos), all.firstKey());
        return List.copyOf(all.subMap(first, true, requireNonNull(commits.higher(toNanos)), true)
                .values());
    }

    /** Returns the keys that {@link Step#HIDDEN} steps have changed since the last call. */
    synchronized List<Key> takeHidden() {
        List<Key> taken = List.copyOf(hidden);
        hidden.clear();
        return taken;
    }

    /** Picks a key that has just changed, or one that the last step of some kind changed, or any. */
    synchronized Key pick(Random random) {
        List<Key> keys = random.nextBoolean()
                ? recent
                : lastChanged.getOrDefault(oneOf(List.of(Step.values()), random), List.of());
        if (keys.isEmpty() || random.nextInt(5) == 0) {
            View view = oneOf(List.of(View.values()), random);
            return new Key(view, random.nextInt(view.keyMax + 1));
        }
        return oneOf(keys, random);
    }

    private synchronized boolean add(Map<Key, Map<Long, View.Entry>> state, @Nullable Step step, long nanos) {
        commits.add(nanos);
        List<Key> changed = new ArrayList<>();
        for (View view : View.values()) {
            for (long id = 0; id <= view.keyMax; id++) {
                var key = new Key(view, id);
                Map<Long, View.Entry> entries = Objects.requireNonNullElse(state.remove(key), Map.of());
                NavigableMap<Long, Version> all = versions.computeIfAbsent(key, first -> new TreeMap<>());
                if (all.isEmpty() || !all.lastEntry().getValue().entries().equals(entries)) {
                    all.put(nanos, new Version(step, nanos, entries));
                    changed.add(key);
                }
            }
        }
        assertThat(state).as("keys that no reader would try").isEmpty();
        recent.addAll(changed);
        recent.subList(0, Math.max(0, recent.size() - Math.max(RECENT_MAX, changed.size())))
                .clear();
        changed.removeIf(key -> step == null || key.view() != step.changes);
        if (step != null && !changed.isEmpty()) {
            lastChanged.put(step, changed);
            hidden.addAll(Step.HIDDEN.contains(step) ? changed : List.of());
        }
        return !changed.isEmpty();
    }

    private static <T> T oneOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
