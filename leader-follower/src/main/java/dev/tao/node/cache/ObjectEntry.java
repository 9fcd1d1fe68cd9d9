package dev.tao.node.cache;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object or its absence, as the bytes of the answer. */
final class ObjectEntry extends CacheEntry {
    private static final int OWN_BYTES = 56;

    /** The size of G1's regions, as the launcher sets it. No array that fits in one spans two. */
    private static final int REGION_BYTES = 2 << 20;

    private static final byte[] ABSENT = encode(List.of());

    /** Whether its key is an {@link AnyObjectKey}. */
    private final boolean untyped;

    ObjectEntry(List<StoredObject> found, boolean untyped) {
        super(found.isEmpty() ? ABSENT : encode(found));
        this.untyped = untyped;
    }

    /** The key must have a type. */
    Answer.Objects answer() {
        return Answer.Objects.readAtMostOne(new ByteReader(content));
    }

    void write(ByteWriter out) {
        out.raw(content);
    }

    @Override
    @Nullable
    CacheEntry apply(Change.OfRow change, Schema schema) {
        int type = change.key().type();
        if (untyped
                && ((Answer.Objects) Answer.read(new ByteReader(content)))
                        .found().stream().anyMatch(held -> held.type() != type)) {
            return null;
        }
        Row row = change.row();
        return new ObjectEntry(
                row.deleted() ? List.of() : List.of(new StoredObject(type, row.version(), row.data())), untyped);
    }

    @Override
    int bytes() {
        return OWN_BYTES + (content == ABSENT ? 0 : heapTakenBy(ARRAY_OVERHEAD_BYTES + content.length));
    }

    /** Counts an array's share of its regions. The largest object is just over half of one, and so takes all of it. */
    private static int heapTakenBy(int arrayBytes) {
        return arrayBytes > REGION_BYTES
                ? (arrayBytes + REGION_BYTES - 1) / REGION_BYTES * REGION_BYTES
                : REGION_BYTES / (REGION_BYTES / arrayBytes);
    }

    @Override
    Read source() {
        return untyped ? new Read.GetAny(new AnyObjectKey(id())) : new Read.Get(new ObjectKey(id(), type()));
    }

    @Override
    GraphKey key() {
        return source().key();
    }

    @Override
    boolean agreesWith(CacheEntry other) {
        return Arrays.equals(content, ((ObjectEntry) other).content);
    }

    private static byte[] encode(List<StoredObject> found) {
        return ByteWriter.encode(new Answer.Objects(found)::write).array();
    }
}
