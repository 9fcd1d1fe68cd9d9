package dev.tao.node.commit;

import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.system.fuzz.Codec;
import dev.tao.system.fuzz.Samples;
import java.util.List;

/** This package's stored values, for the fuzzer. */
public final class CommitCodecs {
    private CommitCodecs() {}

    public static Codec<?> intent() {
        return Codec.of(
                new Intent(3, -5, List.of(Samples.EDGE), 99, List.of(new KeyedRow(Samples.EDGE, Samples.ROW))),
                Intent::decode,
                Intent::encode);
    }

    /** A vote travels in the fields of a prepare's result. */
    public static Codec<?> vote() {
        var result = new WriteResult(Outcome.CREATED, Samples.EDGE, Samples.ROW, 99);
        return Codec.of(
                new Vote(
                        Samples.EDGE,
                        99,
                        result,
                        true,
                        List.of(Samples.EDGE),
                        List.of(new ClaimChange(Samples.EDGE, 7, true))),
                data -> Vote.in(new WriteResult(Outcome.PREPARED, Samples.EDGE, Samples.ROW.withData(data), 99)),
                vote -> vote.toResult().row().data());
    }

    public static Codec<?> receipt(Resolution resolution) {
        var result = new WriteResult(Outcome.CREATED, Samples.EDGE, Samples.ROW, 99);
        return Codec.of(
                new Receipt(WriteResult.committed(List.of(result)), List.of(Samples.EDGE), List.of(resolution)),
                Receipt::read,
                receipt -> ByteWriter.encode(receipt::write));
    }

    public static Codec<?> reclaimableTombstone() {
        return Codec.ofStream(
                new TombstoneReclaimer.Tombstone(Samples.EDGE, 99),
                TombstoneReclaimer.Tombstone::read,
                TombstoneReclaimer.Tombstone::write);
    }
}
