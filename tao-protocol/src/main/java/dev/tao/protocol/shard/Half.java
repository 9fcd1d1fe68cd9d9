package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** One half of an edge with its key, such as an inverse on its way to the shard that must store it. */
public record Half(Key key, Row row) {
    public void write(ByteWriter out) {
        key.write(out);
        row.write(out);
    }

    public static Half read(ByteReader in) {
        return new Half(Key.read(in), Row.read(in));
    }
}
