package dev.tao.loadtest.compare.hits;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.stream.LongStream;

/** Tao's binary protocol. A call's id is its place in the batch, from 1, since replies may come in any order. */
final class BinaryCodec implements HitCodec {
    private final int type;

    BinaryCodec(int type) {
        this.type = type;
    }

    @Override
    public void greet(SocketChannel channel) throws IOException {
        var hello = new ByteWriter();
        Frames.writeCall(1, new ClientCall.Hello(""), hello);
        channel.write(ByteBuffer.wrap(hello.toArray()));
        var in = new DataInputStream(Channels.newInputStream(channel));
        checkIsReply(new ByteReader(in.readNBytes(in.readInt())));
    }

    @Override
    public void request(long[] id1s, int count, int limit, ByteWriter out) {
        Window window = Window.newest(limit);
        for (int i = 0; i < count; i++) {
            Frames.writeCall(i + 1, new ClientCall.Query(new Read.Range(new ListKey(id1s[i], type), window)), out);
        }
    }

    @Override
    public boolean next(ReceiveBuffer in, int index, int count) {
        if (!in.has(Integer.BYTES)) {
            return false;
        }
        var frame = new ByteReader(in.bytes, in.position, in.end);
        int size = Integer.BYTES + frame.i32();
        if (!in.has(size)) {
            return false;
        }
        int id = checkIsReply(frame);
        // The stamp and the staleness move with time, so they are no part of the page.
        frame.skip(Long.BYTES);
        frame.varint();
        in.position += size;
        in.markPage(id - 1, frame.position(), in.position);
        return true;
    }

    @Override
    public long[] decode(ReceiveBuffer in) {
        if (!(Answer.read(in.page()) instanceof Answer.Edges page)) {
            throw new WrongReply("tao sent an object for a list");
        }
        return page.edges().stream()
                .flatMapToLong(edge -> LongStream.of(edge.id2(), edge.time()))
                .toArray();
    }

    /** Reads a frame's type and returns its id. */
    private static int checkIsReply(ByteReader frame) {
        int type = frame.u8();
        int id = frame.i32();
        if (type != Frames.REPLY) {
            throw Frames.readError(frame);
        }
        return id;
    }
}
