package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tao.schema.bytes.ByteWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A JSON reply being written to memory. */
final class JsonOut {
    interface Content {
        void writeTo(JsonOut out) throws IOException;
    }

    interface Value {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private static final int FIRST_BYTES = 1536;
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    private final Sink sink = new Sink(new ByteWriter(FIRST_BYTES));

    private final JsonGenerator json;

    /** What was written before the sink's bytes, if that was long. */
    private @Nullable CompositeByteBuf earlier;

    JsonOut() {
        try {
            json = MAPPER.getFactory().createGenerator(sink);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    JsonGenerator json() {
        return json;
    }

    /** Long text is kept in pieces, because a heap with room to spare may have no gap for one array of many megabytes. */
    void write(Content content) {
        if (sink.bytes.size() >= Exchange.PART_BYTES) {
            if (earlier == null) {
                earlier = new CompositeByteBuf(UnpooledByteBufAllocator.DEFAULT, false, Integer.MAX_VALUE);
            }
            earlier.addComponent(true, piece());
            sink.bytes = new ByteWriter(FIRST_BYTES);
        }
        run(content);
    }

    private void run(Content content) {
        try {
            content.writeTo(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The bytes written since the last {@link #take}. */
    int size() {
        return (earlier == null ? 0 : earlier.readableBytes()) + sink.bytes.size() + json.getOutputBuffered();
    }

    /** Returns the underlying bytes, for appending elements to the open array. The caller writes the commas. */
    ByteWriter raw() throws IOException {
        json.flush();
        return sink.bytes;
    }

    /** Adds a value to some text, such as the {@link #raw} one. */
    static void append(Value value, ByteWriter text) throws IOException {
        try (JsonGenerator nested = MAPPER.getFactory().createGenerator(new Sink(text))) {
            value.writeTo(nested);
        }
    }

    Buffer take() {
        run(out -> json.flush());
        Buffer taken = written();
        earlier = null;
        sink.bytes = new ByteWriter(FIRST_BYTES);
        return taken;
    }

    /** Ends the text with a line break, which keeps a shell's prompt off the reply. */
    Buffer finish() {
        run(out -> json.close());
        sink.bytes.u8('\n');
        return written();
    }

    private Buffer written() {
        return BufferInternal.buffer(earlier == null ? piece() : earlier.addComponent(true, piece()));
    }

    private ByteBuf piece() {
        return Unpooled.wrappedBuffer(sink.bytes.array(), 0, sink.bytes.size());
    }

    private static final class Sink extends OutputStream {
        ByteWriter bytes;

        Sink(ByteWriter bytes) {
            this.bytes = bytes;
        }

        @Override
        public void write(int value) {
            bytes.u8(value);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            bytes.raw(source, offset, length);
        }
    }
}
