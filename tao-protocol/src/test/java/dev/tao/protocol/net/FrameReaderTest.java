package dev.tao.protocol.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameReaderTest {
    private static final int FRAME_BYTES_MAX = 200_000;

    private final FrameReader reader = new FrameReader(FRAME_BYTES_MAX);

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 4096, 1_000_000})
    void findsTheSameFramesHoweverTheBytesAreCut(int chunkBytesMax) {
        var random = new Random(chunkBytesMax);
        List<Blob> sent = new ArrayList<>();
        var stream = ByteBuffer.allocate(2 * FRAME_BYTES_MAX);
        for (int length : new int[] {5, 0, 300, FRAME_BYTES_MAX, 1, 70_000, 9, 9}) {
            byte[] frame = new byte[length];
            random.nextBytes(frame);
            sent.add(Blob.wrap(frame));
            stream.putInt(length).put(frame);
        }

        List<Blob> received = new ArrayList<>();
        for (int start = 0; start < stream.position(); ) {
            int end = Math.min(stream.position(), start + 1 + random.nextInt(chunkBytesMax));
            reader.append(stream.slice(start, end - start), end - start, ByteBuffer::get);
            start = end;
            for (ByteReader frame = reader.next(); frame != null; frame = reader.next()) {
                received.add(frame.raw(sent.get(received.size()).size()));
                assertThat(frame.hasMore()).isFalse();
            }
        }

        assertThat(received).isEqualTo(sent);
    }

    @ParameterizedTest
    @ValueSource(ints = {FRAME_BYTES_MAX + 1, Integer.MAX_VALUE, -1})
    void refusesALengthOverTheLimitBeforeItsBytesArrive(int length) {
        reader.append(ByteBuffer.allocate(4).putInt(0, length), 4, ByteBuffer::get);

        assertThatThrownBy(reader::next).isInstanceOf(MalformedException.class).hasMessageContaining("over the limit");
    }
}
