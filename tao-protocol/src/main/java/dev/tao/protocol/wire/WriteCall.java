package dev.tao.protocol.wire;

import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.ByteWriter;

/** A call that carries a write, from a client to a follower or from there to the leader. */
public sealed interface WriteCall extends Call<WriteResult> permits ClientCall.Apply, PeerCall.Commit {
    WriteRequest request();

    @Override
    default boolean isOfOneShard() {
        return true;
    }

    @Override
    default long routedBy() {
        return request().change().routedBy();
    }

    @Override
    default boolean writes() {
        return true;
    }

    /** The fields are held a second time on their way to the leader. */
    @Override
    default long payloadBytes() {
        return 2L * request().change().bytes();
    }

    @Override
    default void write(ByteWriter out) {
        request().write(out);
    }
}
