package dev.tao.protocol.index;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a unique key. A claim's two ids are 126 bits of its value's SHA-256, and its time is the id of the object that holds the value.
 * So it does not hold the value, and is on a shard that follows from the value alone.
 */
public final class Claims {
    private Claims() {}

    /** Throws unless the value fits the field. */
    public static EdgeKey keyOf(UniqueIndex index, Object value) {
        var hash = new ByteReader(index.comparable(value).sha256());
        return new EdgeKey(hash.i64() >>> 1, index.number(), hash.i64() >>> 1);
    }

    /** Returns the claim that an object with these fields must have, or null if it has no value or does not exist. */
    public static @Nullable EdgeKey keyIn(UniqueIndex index, @Nullable Blob data) {
        Object value = data == null ? null : FieldCodec.valueOf(index.field(), data);
        return value == null ? null : keyOf(index, value);
    }

    /** Returns the read of a claim. The time of the edge that it finds is the owner's id. */
    public static Read.Members readOf(EdgeKey claim) {
        return new Read.Members(claim.list(), Window.newest(1), List.of(claim.id2()));
    }

    public static Row rowOf(long owner, long version, int origin) {
        return new Row(false, false, owner, version, origin, Blob.EMPTY);
    }
}
