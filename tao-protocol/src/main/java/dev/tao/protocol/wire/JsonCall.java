package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteWriter;

/**
 * An operator's call. These are rare, so they share one frame type and travel as JSON, under the names of their records
 * and components. Only a process that makes or serves one needs Jackson.
 */
public sealed interface JsonCall<R> extends Call<R> permits InspectCall, AdminCall {
    int FRAME_TYPE = 64;

    @Override
    default Kind<R> kind() {
        return JsonCodec.kindOf(this);
    }

    @Override
    default void write(ByteWriter out) {
        JsonCodec.writeCall(this, out);
    }
}
