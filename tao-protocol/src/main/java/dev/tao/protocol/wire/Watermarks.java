package dev.tao.protocol.wire;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.BitSet;
import java.util.List;

/** A leader's word on its shards, sent behind every entry that it had applied by then. */
public record Watermarks(List<Watermark> words) {
    /** The shards for which it has pushed all that their primary database had, {@code ageNanos} ago. */
    public record Watermark(BitSet shards, long ageNanos) {}

    void write(ByteWriter out) {
        out.list(
                words,
                (word, to) -> to.blob(Blob.wrap(word.shards.toByteArray())).varint(word.ageNanos));
    }

    static Watermarks read(ByteReader in) {
        return new Watermarks(
                in.list(from -> new Watermark(BitSet.valueOf(from.blob().array()), from.natural())));
    }
}
