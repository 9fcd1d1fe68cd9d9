package dev.tao.protocol.write;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * 128 bits that make a write take effect once however often it is sent.
 *
 * @param chosenByCaller true for an application's own key, which is remembered for longer than a client's id
 */
public record RequestId(long high, long low, boolean chosenByCaller) {
    public static final Duration KEPT_FOR_MAX = Duration.ofHours(24);

    public static RequestId ofKey(String key) {
        var hash = new ByteReader(Blob.utf8(key).sha256());
        return new RequestId(hash.i64(), hash.i64(), true);
    }

    public Duration keptFor() {
        return chosenByCaller ? KEPT_FOR_MAX : Duration.ofMinutes(10);
    }

    /** Returns a well-spread id that depends only on this request, so that a retried allocation picks the same shard. */
    public long spread() {
        return new SplittableRandom(high ^ low).nextLong() >>> 1;
    }

    public void write(ByteWriter out) {
        out.i64(high).i64(low).bool(chosenByCaller);
    }

    public static RequestId read(ByteReader in) {
        return new RequestId(in.i64(), in.i64(), in.bool());
    }
}
