package dev.tao.protocol.wire;

import dev.tao.protocol.Cluster;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;

/**
 * A node's reply to the handshake.
 *
 * @param version that of the protocol on this connection
 */
public record HandshakeResponse(int version, long nodeId, boolean follower, Cluster cluster) {
    void write(ByteWriter out) {
        cluster.write(out.varint(version).i64(nodeId).bool(follower));
    }

    static HandshakeResponse read(ByteReader in) {
        int version = in.small();
        if (version < VersionRange.SUPPORTED.oldest() || version > VersionRange.SUPPORTED.newest()) {
            throw new MalformedException("it chose protocol version " + version + ", which it was not offered");
        }
        return new HandshakeResponse(version, in.i64(), in.bool(), Cluster.read(in));
    }
}
