package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/**
 * Where a node's reads go.
 *
 * @param shards in order of number
 * @param hotKeys the objects and lists that were hit most in the last seconds, estimated from a sample
 */
public record ReadActivity(List<Shard> shards, List<HotKey> hotKeys) {
    /** One shard's reads since the node started, and its staleness there. */
    public record Shard(long reads, long staleMs) {}

    /** An object, whose type is empty if it was asked for by id alone, or a list. */
    public record HotKey(long id, String type, boolean isList, long readsPerSecond) {}

    void write(ByteWriter out) {
        out.list(shards, (shard, to) -> to.varint(shard.reads).varint(shard.staleMs));
        out.list(
                hotKeys,
                (hot, to) -> to.varint(hot.id).string(hot.type).bool(hot.isList).varint(hot.readsPerSecond));
    }

    static ReadActivity read(ByteReader in) {
        return new ReadActivity(
                in.list(from -> new Shard(from.natural(), from.natural())),
                in.list(from -> new HotKey(from.natural(), from.string(), from.bool(), from.natural())));
    }
}
