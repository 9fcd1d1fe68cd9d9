package dev.tao.system.fuzz;

import dev.tao.protocol.net.FrameReader;
import dev.tao.protocol.wire.Frames;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A stream gives the frames that its lengths say, however it is cut. The first byte picks the size of the chunks. */
final class FramesTarget implements Target {
    private static final int FRAME_BYTES_MAX = Frames.CALL_BYTES_MAX;

    private record Split(List<Blob> frames, boolean refused) {}

    @Override
    public List<Blob> seeds() {
        return IntStream.of(0, 6, 255)
                .mapToObj(chunk -> ByteWriter.encode(out -> {
                    out.u8(chunk);
                    Samples.exchanges().stream().limit(4).forEach(each -> Frames.writeCall(1, each.call(), out));
                }))
                .toList();
    }

    @Override
    public boolean check(byte[] input) {
        if (input.length == 0) {
            return false;
        }
        Split split = Parsing.attempt(input, MalformedException.class, () -> inChunks(input))
                .orElseThrow();
        Parsing.same(byLengths(ByteBuffer.wrap(input, 1, input.length - 1)), split);
        return !split.refused();
    }

    private static Split inChunks(byte[] input) {
        var reader = new FrameReader(FRAME_BYTES_MAX);
        var stream = ByteBuffer.wrap(input).position(1);
        List<Blob> frames = new ArrayList<>();
        try {
            for (int start = 1, chunk = 1 + (input[0] & 0xff); start < input.length; start += chunk) {
                reader.append(stream, Math.min(chunk, stream.remaining()), ByteBuffer::get);
                for (ByteReader frame = reader.next(); frame != null; frame = reader.next()) {
                    var content = new ByteWriter(0);
                    while (frame.hasMore()) {
                        content.u8(frame.u8());
                    }
                    frames.add(Blob.wrap(content.toArray()));
                }
                Parsing.require(reader.trim() <= 2 * (input.length + chunk), "holds more than it was sent");
            }
        } catch (MalformedException e) {
            return new Split(frames, true);
        }
        return new Split(frames, false);
    }

    private static Split byLengths(ByteBuffer stream) {
        List<Blob> frames = new ArrayList<>();
        while (stream.remaining() >= Integer.BYTES) {
            long length = Integer.toUnsignedLong(stream.getInt());
            if (length > FRAME_BYTES_MAX || length > stream.remaining()) {
                return new Split(frames, length > FRAME_BYTES_MAX);
            }
            byte[] frame = new byte[(int) length];
            stream.get(frame);
            frames.add(Blob.wrap(frame));
        }
        return new Split(frames, false);
    }
}
