package dev.tao.schema;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The types and indexes that are not in ordinary use, by number.
 *
 * @param filling those that do not have all of their rows yet
 * @param removed those that are no longer declared. Their numbers are never used again.
 * @param clearing the removed ones that may still have rows
 * @param calledOff why each unique key that could not be filled was removed. The next change of the schema forgets it.
 */
record TypeStates(Set<Integer> filling, Set<Integer> removed, Set<Integer> clearing, Map<Integer, String> calledOff) {
    static final TypeStates NONE = new TypeStates(Set.of(), Set.of(), Set.of(), Map.of());

    TypeStates {
        filling = Collections.unmodifiableSet(new TreeSet<>(filling));
        removed = Collections.unmodifiableSet(new TreeSet<>(removed));
        clearing = Collections.unmodifiableSet(new TreeSet<>(clearing));
        calledOff = Collections.unmodifiableMap(new TreeMap<>(calledOff));
    }

    TypeStates afterFilling(int type) {
        return new TypeStates(without(filling, type), removed, clearing, calledOff);
    }

    TypeStates afterRemoving(int type) {
        return new TypeStates(filling, with(removed, type), with(clearing, type), calledOff);
    }

    TypeStates afterClearing(int type) {
        return new TypeStates(filling, removed, without(clearing, type), calledOff);
    }

    TypeStates afterCallingOff(int type, String reason) {
        Map<Integer, String> reasons = new TreeMap<>(calledOff);
        reasons.put(type, reason);
        return new TypeStates(without(filling, type), with(removed, type), with(clearing, type), reasons);
    }

    private static Set<Integer> with(Set<Integer> types, int type) {
        return Stream.concat(types.stream(), Stream.of(type)).collect(Collectors.toSet());
    }

    private static Set<Integer> without(Set<Integer> types, int type) {
        return types.stream().filter(other -> other != type).collect(Collectors.toSet());
    }
}
