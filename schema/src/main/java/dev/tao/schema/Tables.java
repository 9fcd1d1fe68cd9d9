package dev.tao.schema;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A schema's mirrored types, with the indexes that are kept from them. Immutable. */
public final class Tables {
    private final Map<Integer, TableMapping> mappings;
    private final List<Type> mirrored = new ArrayList<>();
    private final List<Type> mirroredObjects;
    private final Map<Integer, List<Type>> sources = new TreeMap<>();
    private final BitSet dependents = new BitSet();

    /** {@code types} has every number's type, in order. An association and its inverse each have a mapping. */
    Tables(List<Type> types, Map<Integer, TableMapping> mappings, Indexes indexes) {
        this.mappings = mappings;
        for (int number : mappings.keySet()) {
            Type first = types.get(Schema.arenaOwner(types.get(number - 1)) - 1);
            sources.put(number, List.of(first));
            if (first.number() == number) {
                mirrored.add(first);
            }
        }
        for (Index index : indexes.all()) {
            Stream<@Nullable Type> inputs = index instanceof ListIndex list
                    ? Stream.of(list.source(), list.perList(), list.byList())
                    : Stream.of(index.source());
            List<Type> found = inputs.flatMap(Stream::ofNullable)
                    .flatMap(input -> sourcesOf(input.number()).stream())
                    .distinct()
                    .toList();
            if (!found.isEmpty()) {
                sources.put(index.number(), found);
            }
        }
        sources.keySet().forEach(dependents::set);
        this.mirroredObjects =
                mirrored.stream().filter(ObjectType.class::isInstance).toList();
    }

    public boolean isEmpty() {
        return mirrored.isEmpty();
    }

    /** Returns the types that a mirror writes. Of an association and its inverse, that is the one with the lower number. */
    public List<Type> mirroredTypes() {
        return Collections.unmodifiableList(mirrored);
    }

    /** Returns the object types among those. A read that names no type asks for them on the hit path. */
    public List<Type> mirroredObjectTypes() {
        return mirroredObjects;
    }

    /** Returns the table of a type or of its inverse, or null if it has none. */
    public @Nullable TableMapping of(int type) {
        return mappings.get(type);
    }

    /** Returns the table of one of the {@link #mirroredTypes}. */
    public TableMapping of(Type mirroredType) {
        return Objects.requireNonNull(mappings.get(mirroredType.number()), "the type has no table");
    }

    /** Whether the rows of a type or an index come from any table. */
    public boolean feed(int number) {
        return dependents.get(number);
    }

    /** Returns the numbers of all the types and indexes that tables {@linkplain #feed feed}. */
    public Set<Integer> fed() {
        return Collections.unmodifiableSet(sources.keySet());
    }

    /** Returns the {@link #mirroredTypes} that the rows of a type or an index come from. */
    public List<Type> sourcesOf(int number) {
        return sources.getOrDefault(number, List.of());
    }

    /** Refuses an application's write to a mirrored type. */
    public void requireWritable(Type type) {
        TableMapping table = mappings.get(type.number());
        if (table != null) {
            throw new TaoException(
                    ErrorCode.MIRRORED,
                    "%s is a mirror of the table %s; write there, or cut over by taking \"table\" out of the schema"
                            .formatted(type.name(), TaoException.quote(table.name())));
        }
    }
}
