package dev.tao.protocol.write;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction's coordinator decided for one intent.
 *
 * @param intent its key, which no other prepare shares, not even a second copy of the same one
 * @param version the stamp of the decision, which the rows take; 0 for an abort
 * @param origin the coordinator's shard
 * @param keys the rows that the intent writes, and the list entries that they take away from an owner
 */
public record Resolution(EdgeKey intent, long version, int origin, List<Key> keys) implements OutboxMessage {
    private static final int OWN_KIND = 3;
    private static final int INTENT = 2;
    private static final int VERSION = 3;
    private static final int ORIGIN = 4;
    private static final int KEYS = 5;
    private static final int KEY_BYTES = 24;

    public static Resolution abort(EdgeKey intent) {
        return new Resolution(intent, 0, 0, List.of());
    }

    public boolean commits() {
        return version != 0;
    }

    @Override
    public Blob encoded() {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(KIND, OWN_KIND)
                .nested(INTENT, intent::write)
                .varint(VERSION, version)
                .varint(ORIGIN, origin)
                .list(KEYS, keys, Key::write)
                .end());
    }

    @Override
    public int bytes() {
        return KEY_BYTES * keys.size();
    }

    /** Reads one that is being delivered. An unknown one is refused, so that its sender keeps it. */
    public static Resolution read(ByteReader in) {
        if (OutboxMessage.read(in) instanceof Resolution resolution) {
            return resolution;
        }
        throw new MalformedException("a transaction's outcome is of a kind that only a newer tao knows");
    }

    /** Returns null unless the message is a resolution that this release understands. */
    static @Nullable Resolution decode(Blob message) {
        var fields = new TaggedReader(new ByteReader(message), KEYS);
        return fields.small(KIND) != OWN_KIND || fields.unknown().anyRequired()
                ? null
                : new Resolution(
                        EdgeKey.read(new ByteReader(fields.blob(INTENT))),
                        fields.natural(VERSION),
                        fields.small(ORIGIN),
                        fields.list(KEYS, Key::read));
    }
}
