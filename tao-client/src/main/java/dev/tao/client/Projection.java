package dev.tao.client;

import dev.tao.schema.AssocType;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The fields that a read keeps of its objects. */
record Projection(Set<String> names) {
    /** Refuses a name that none of the types declares. A type may be {@link AssocType#ANY}. */
    void check(Schema schema, List<String> typeNames) {
        List<ObjectType> types = typeNames.contains(AssocType.ANY)
                ? schema.objectTypes()
                : typeNames.stream().distinct().map(schema::objectType).toList();
        for (String name : names) {
            if (types.size() == 1) {
                types.get(0).field(name);
            } else if (types.stream().allMatch(type -> type.findField(name).isEmpty())) {
                throw TaoException.invalid("no type that this read can find has the field " + TaoException.quote(name));
            }
        }
    }

    /** Applies to the objects in any operation's value. */
    @SuppressWarnings("unchecked") // Each case returns the class that it was given.
    <T> T applyTo(T value) {
        Object kept = value;
        if (value instanceof TaoObject object) {
            kept = new TaoObject(
                    object.id(),
                    object.type(),
                    object.version(),
                    object.fields().only(names));
        } else if (value instanceof Optional<?> found) {
            kept = found.map(this::applyTo);
        } else if (value instanceof Expanded edge && edge.object() != null) {
            kept = new Expanded(edge.assoc(), applyTo(edge.object()));
        } else if (value instanceof Page<?> page) {
            kept = new Page<>(page.items().stream().map(this::applyTo).toList(), page.next());
        }
        return (T) kept;
    }
}
