package dev.tao.node.commit;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Objects;

/**
 * A shard's answer to a prepare. It has stored an intent even if the part is refused, so that a transaction's failures are of one moment.
 *
 * @param result the part's, with a version that the decision replaces
 * @param keys for its {@link Resolution}
 * @param claims what must be prepared next, on their own shards
 */
public record Vote(
        EdgeKey intent, long stamp, WriteResult result, boolean isRefusal, List<Key> keys, List<ClaimChange> claims) {
    /** Decodes the result of a prepare. */
    public static Vote in(WriteResult prepared) {
        var in = new ByteReader(Objects.requireNonNull(prepared.row()).data());
        return new Vote(
                (EdgeKey) prepared.key(),
                prepared.stamp(),
                WriteResult.read(in),
                in.bool(),
                in.list(Key::read),
                in.list(ClaimChange::read));
    }

    WriteResult toResult() {
        Blob data = ByteWriter.encode(out -> {
            result.write(out);
            out.bool(isRefusal).list(keys, Key::write).list(claims, ClaimChange::write);
        });
        return new WriteResult(Outcome.PREPARED, intent, new Row(false, false, 0, stamp, 0, data), stamp);
    }
}
