package dev.tao.protocol.wire;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.async.Callback;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * A request to a node, whose reply is an {@code R}. The family that a call belongs to says who may make it and which
 * handler serves it, so a new call does not compile until it has both.
 */
public sealed interface Call<R> permits ClientCall, PeerCall, JsonCall, WriteCall {
    /** A call's frame type, and the encodings of the call and its reply. */
    record Kind<R>(
            int frameType,
            Function<ByteReader, Call<?>> readCall,
            BiConsumer<R, ByteWriter> writeReply,
            Function<ByteReader, R> readReply) {}

    /** A node's handler for each family. */
    interface Handlers {
        ClientCall.Handler client();

        PeerCall.Handler peer();

        InspectCall.Handler inspect();

        AdminCall.Handler admin();
    }

    Kind<R> kind();

    /** Returns the least level that the caller's token must have. */
    AccessLevel accessLevel();

    /** Passes the call to the one handler method that serves it. */
    void dispatch(Handlers handlers, Callback<R> reply);

    /** Writes the body of its frame. */
    default void write(ByteWriter out) {}

    /** Returns an id on the shard whose follower, and whose partition of a node, should get the call. */
    default long routedBy() {
        return 0;
    }

    /** Returns whether a role serves it, from what it has of the shard of {@link #routedBy}. */
    default boolean isOfOneShard() {
        return false;
    }

    /** Returns whether it may have taken effect even if no reply comes. */
    default boolean writes() {
        return false;
    }

    /** Returns whether a node that is short of memory refuses it before the calls that keep the cluster running. */
    default boolean isSheddable() {
        return writes();
    }

    /** Returns about how much heap its fields and ids take until it is answered. */
    default long payloadBytes() {
        return 0;
    }
}
