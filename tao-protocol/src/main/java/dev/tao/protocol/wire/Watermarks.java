package dev.tao.protocol.wire;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.BitSet;
import java.util.List;

/** A leader's reply to a heartbeat. It is sent after every log entry that the leader had applied by then. */
public record Watermarks(List<Watermark> all) {
    /** For these shards, the leader has pushed every entry that their primary database had {@code ageNanos} ago. */
    public record Watermark(BitSet shards, long ageNanos) {}

    void write(ByteWriter out) {
        out.list(
                all, (mark, to) -> to.blob(Blob.wrap(mark.shards.toByteArray())).varint(mark.ageNanos));
    }

    static Watermarks read(ByteReader in) {
        return new Watermarks(
                in.list(from -> new Watermark(BitSet.valueOf(from.blob().array()), from.natural())));
    }
}
