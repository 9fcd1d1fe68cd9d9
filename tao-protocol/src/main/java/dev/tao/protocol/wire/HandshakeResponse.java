package dev.tao.protocol.wire;

import dev.tao.protocol.Cluster;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** A node's reply to the handshake. */
public record HandshakeResponse(long nodeId, boolean follower, Cluster cluster) {
    void write(ByteWriter out) {
        cluster.write(out.i64(nodeId).bool(follower));
    }

    static HandshakeResponse read(ByteReader in) {
        return new HandshakeResponse(in.i64(), in.bool(), Cluster.read(in));
    }
}
