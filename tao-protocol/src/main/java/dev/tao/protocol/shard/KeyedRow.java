package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** A row with its key. */
public record KeyedRow(Key key, Row row) {
    public void write(ByteWriter out) {
        key.write(out);
        row.write(out);
    }

    public static KeyedRow read(ByteReader in) {
        return new KeyedRow(Key.read(in), Row.read(in));
    }
}
