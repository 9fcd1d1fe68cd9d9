package dev.tao.protocol.read;

import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** An answer, and the position of its shard at which the answer is exact. */
public record Snapshot(Position position, Answer answer) {
    public void write(ByteWriter out) {
        position.write(out);
        answer.write(out);
    }

    public static Snapshot read(ByteReader in) {
        return new Snapshot(Position.read(in), Answer.readPacked(in));
    }
}
