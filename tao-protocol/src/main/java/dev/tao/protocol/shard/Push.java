package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.function.Consumer;

/** What a leader sends, unasked, to the followers that subscribe to a shard. */
public sealed interface Push permits LogEntry, Push.CacheDropped {
    int LOG_ENTRY = 0;
    int CACHE_DROPPED = 1;

    int shard();

    /** Passes this push to the consumer for its kind. */
    void accept(Consumer<LogEntry> onEntry, Consumer<CacheDropped> onDropped);

    /** Writes the kind's code and then the content. */
    void writePush(ByteWriter out);

    /** The leader has emptied its cache of the shard, and may now be at an earlier position. Followers must reread the log. */
    record CacheDropped(int shard) implements Push {
        @Override
        public void accept(Consumer<LogEntry> onEntry, Consumer<CacheDropped> onDropped) {
            onDropped.accept(this);
        }

        @Override
        public void writePush(ByteWriter out) {
            out.u8(CACHE_DROPPED).varint(shard);
        }
    }

    static Push read(ByteReader in) {
        int code = in.u8();
        return switch (code) {
            case LOG_ENTRY -> LogEntry.read(in);
            case CACHE_DROPPED -> new CacheDropped(in.small());
            default -> throw new MalformedException("no push is numbered " + code);
        };
    }
}
