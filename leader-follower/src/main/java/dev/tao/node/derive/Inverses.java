package dev.tao.node.derive;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An edge's inverse: the same row under the key of the other direction. Either direction can be written, so each is the source of the
 * other, and the higher {@linkplain Row#outranks rank} wins at both ends.
 */
public final class Inverses {
    private Inverses() {}

    /** Returns null for an object or a one-way edge. A symmetric edge from an id to itself is its own inverse. */
    public static @Nullable EdgeKey keyOf(Key source, Schema schema) {
        return source instanceof EdgeKey edge && edge.typeIn(schema).hasInverse()
                ? Objects.requireNonNullElse(edge.inverse(schema), edge)
                : null;
    }

    public static List<Key> keysOf(List<Key> sources, Schema schema) {
        List<Key> keys = new ArrayList<>(1);
        for (Key source : sources) {
            EdgeKey inverse = keyOf(source, schema);
            if (inverse != null) {
                keys.add(inverse);
            }
        }
        return keys;
    }

    /** Returns the inverse of a row or a tombstone, if it has one. */
    public static List<DerivedRow> of(Key source, Row row, Schema schema) {
        EdgeKey inverse = keyOf(source, schema);
        return inverse == null ? List.of() : List.of(new DerivedRow(DerivedRow.Kind.INVERSE, inverse, row));
    }

    /**
     * Returns the half to send again so that the two agree, or empty if they do.
     *
     * @param stored the row or tombstone under the inverse's key, if there is one
     */
    public static Optional<KeyedRow> winner(KeyedRow source, Key inverse, @Nullable Row stored) {
        if (source.row().equals(stored)) {
            return Optional.empty();
        }
        return Optional.of(stored != null && stored.outranks(source.row()) ? new KeyedRow(inverse, stored) : source);
    }
}
