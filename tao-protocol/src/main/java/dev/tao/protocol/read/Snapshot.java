package dev.tao.protocol.read;

import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** An answer, and the position of the shard whose exact state it is. */
public record Snapshot(Position position, Answer answer) {
    public void write(ByteWriter out) {
        position.write(out);
        answer.write(out);
    }

    public static Snapshot read(ByteReader in) {
        return new Snapshot(Position.read(in), Answer.read(in));
    }
}
