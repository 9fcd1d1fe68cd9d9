package dev.tao.protocol.shard;

import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Names something on the shard of {@link #id}: a row ({@link Key}), a list, or whichever object has an id. Keys sort by
 * id, then type, then {@code id2}.
 *
 * <p>These are classes and not records so that the methods which a cache hit calls are final.
 */
public abstract sealed class GraphKey implements Comparable<GraphKey> permits Key, ListKey, AnyObjectKey {
    private final long id;
    private final int typeIndex;

    GraphKey(long id, int typeIndex) {
        this.id = id;
        this.typeIndex = typeIndex;
    }

    public final long id() {
        return id;
    }

    /** An index for tables that are kept by type: the type's number, which starts at 1, or 0 for a key with no type. */
    public final int typeIndex() {
        return typeIndex;
    }

    /** Returns the key as users would write it, such as "user 7" or "(7, follows, 9)". */
    public abstract String describe(Schema schema);

    @Override
    public final int compareTo(GraphKey other) {
        if (id != other.id) {
            return Long.compare(id, other.id);
        }
        return typeIndex != other.typeIndex
                ? Integer.compare(typeIndex, other.typeIndex)
                : Long.compare(lastColumn(), other.lastColumn());
    }

    /** With the usual 31 * a + b, the small consecutive ids of real graphs would collide all the time. */
    @Override
    public final int hashCode() {
        return Long.hashCode(
                (id * 0x9E3779B97F4A7C15L + lastColumn()) * 0xC2B2AE3D27D4EB4FL + typeIndex * 0x165667B19E3779F9L);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof GraphKey key && getClass() == key.getClass() && compareTo(key) == 0;
    }

    @Override
    public final String toString() {
        return getClass().getSimpleName() + "(" + id + ", " + typeIndex
                + (this instanceof EdgeKey edge ? ", " + edge.id2() : "") + ")";
    }

    public final void write(ByteWriter out) {
        out.varint(id).varint(typeIndex).varint(lastColumn() + 1);
    }

    /** The third column of the stored form, in which a key with no {@code id2} sorts before every edge. */
    final long lastColumn() {
        return this instanceof EdgeKey edge ? edge.id2() : -1;
    }
}
