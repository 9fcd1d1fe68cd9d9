package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** How far a scan has come in the order of keys. The scan resumes with the first key that sorts after these columns. */
public record ScanCursor(long id, int type, long id2) {
    /** Sorts before every key, since types are numbered from 1. */
    public static final ScanCursor START = after(new AnyObjectKey(0));

    public static ScanCursor after(GraphKey key) {
        return new ScanCursor(key.id(), key.typeIndex(), key.lastColumn());
    }

    public void write(ByteWriter out) {
        out.varint(id).varint(type).varint(id2 + 1);
    }

    public static ScanCursor read(ByteReader in) {
        return after(Key.read(in));
    }
}
