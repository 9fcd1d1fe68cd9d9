package dev.tao.protocol.write;

import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import org.jspecify.annotations.Nullable;

/** What must hold of the row that a write names. Where both parts are given, both must hold. */
public record Condition(@Nullable Long version, @Nullable Boolean exists) {
    public static final Condition NONE = new Condition(null, null);

    /** Tests the live row, which is null if there is none. */
    public boolean holdsFor(@Nullable Row live) {
        return (exists == null || exists == (live != null))
                && (version == null || (live != null && live.version() == version));
    }

    void write(ByteWriter out) {
        out.u8((version == null ? 0 : 1) | (exists == null ? 0 : exists ? 6 : 2));
        if (version != null) {
            out.i64(version);
        }
    }

    static Condition read(ByteReader in) {
        int flags = in.u8();
        if (flags > 7) {
            throw new MalformedException("no condition has the flags " + flags);
        }
        return new Condition((flags & 1) == 0 ? null : in.i64(), (flags & 2) == 0 ? null : (flags & 4) != 0);
    }
}
