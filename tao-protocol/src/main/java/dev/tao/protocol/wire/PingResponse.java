package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Map;
import java.util.TreeMap;

/**
 * A node's answer to a ping.
 *
 * @param hot for each hot shard, how many followers its reads should be spread over
 */
public record PingResponse(boolean ready, Map<Integer, Integer> hot) {
    void write(ByteWriter out) {
        out.bool(ready)
                .list(hot.entrySet(), (shard, to) -> to.varint(shard.getKey()).varint(shard.getValue()));
    }

    static PingResponse read(ByteReader in) {
        var response = new PingResponse(in.bool(), new TreeMap<>());
        for (int left = in.small(); left > 0; left--) {
            response.hot.put(in.small(), in.small());
        }
        return response;
    }
}
