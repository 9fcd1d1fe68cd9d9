package dev.tao.protocol.read;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** An object as a shard holds it, without its id. */
public record StoredObject(int type, long version, Blob data) {
    void write(ByteWriter out) {
        out.varint(type).i64(version).blob(data);
    }

    static StoredObject read(ByteReader in) {
        return new StoredObject(in.small(), in.i64(), in.blob());
    }
}
