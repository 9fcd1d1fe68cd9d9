package dev.tao.protocol.shard;

import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Names an edge {@code (id, type, id2)}, or with no {@code id2} an object or a whole list. It lives on the shard of {@code id}. */
public record Key(long id, int type, long id2) implements Comparable<Key> {
    public static final long NO_ID2 = -1;
    /** In place of a type: whichever object has the id. */
    public static final int ANY_TYPE = 0;

    private static final Comparator<Key> ORDER =
            Comparator.comparingLong(Key::id).thenComparingInt(Key::type).thenComparingLong(Key::id2);

    public static Key of(long id, int type) {
        return new Key(id, type, NO_ID2);
    }

    public boolean isEdge() {
        return id2 != NO_ID2;
    }

    /** The list that this edge is in. */
    public Key list() {
        return of(id, type);
    }

    /** The other half of this edge; null for an object, a one-way edge, or an edge that is its own inverse. */
    public @Nullable Key inverse(Schema schema) {
        if (!isEdge() || !schema.assocType(type).hasInverse()) {
            return null;
        }
        var inverse = new Key(id2, schema.assocType(type).inverse(), id);
        return inverse.equals(this) ? null : inverse;
    }

    /** As users would name it, such as "user 7" or "(7, follows, 9)". */
    public String describe(Schema schema) {
        if (type == ANY_TYPE) {
            return "object " + id;
        }
        Type declared = schema.type(type);
        return declared instanceof ObjectType
                ? declared.name() + " " + id
                : "(" + id + ", " + declared.name() + (isEdge() ? ", " + id2 : "") + ")";
    }

    @Override
    public int compareTo(Key other) {
        return ORDER.compare(this, other);
    }

    /** Mixes well: with the usual 31 * a + b, the small consecutive ids of real graphs collide all the time. */
    @Override
    public int hashCode() {
        return Long.hashCode((id * 0x9E3779B97F4A7C15L + id2) * 0xC2B2AE3D27D4EB4FL + type * 0x165667B19E3779F9L);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && id == key.id && type == key.type && id2 == key.id2;
    }

    public void write(ByteWriter out) {
        out.varint(id).varint(type).varint(id2 + 1);
    }

    public static Key read(ByteReader in) {
        var key = new Key(in.natural(), in.small(), in.varint() - 1);
        if (key.id2 < NO_ID2) {
            throw new MalformedException("an id is above 2^63-1");
        }
        return key;
    }
}
