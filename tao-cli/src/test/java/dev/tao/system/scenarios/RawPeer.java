package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.function.Consumer;

/** A plain socket to a node's binary port, which sends what it is told to and reads only when asked. */
final class RawPeer implements AutoCloseable {
    record Frame(int type, int id, ByteReader body) {}

    private final Socket socket;
    private final DataInputStream in;

    RawPeer(String address) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), Stage.port(address));
        socket.setSoTimeout((int) Stage.PATIENCE.toMillis());
        in = new DataInputStream(socket.getInputStream());
    }

    static RawPeer greeted(String address) throws IOException {
        return greeted(address, "");
    }

    static RawPeer greeted(String address, String token) throws IOException {
        var peer = new RawPeer(address);
        peer.call(new ClientCall.Hello(token));
        return peer;
    }

    <R> R call(Call<R> call) throws IOException {
        send(1, call);
        Frame reply = receive();
        if (reply.type() == Frames.ERROR) {
            throw Frames.readError(reply.body());
        }
        return Frames.readReply(call.kind(), reply.body());
    }

    void send(int id, Call<?> call) throws IOException {
        send(out -> Frames.writeCall(id, call, out));
    }

    void send(Consumer<ByteWriter> bytes) throws IOException {
        socket.getOutputStream().write(ByteWriter.encode(bytes).array());
    }

    Frame receive() throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        var frame = new ByteReader(bytes);
        return new Frame(frame.u8(), frame.i32(), frame);
    }

    /** The reason that the node gives before it closes the connection. */
    String farewell() throws IOException {
        Frame last = receive();
        assertThat(last.type()).isEqualTo(Frames.ERROR);
        assertThat(last.id()).isEqualTo(Frames.NO_CALL);
        assertThatThrownBy(this::receive).isInstanceOf(EOFException.class);
        return Frames.readError(last.body()).getMessage();
    }

    /** Finds out by writing, so that it takes nothing of what the node has queued. */
    boolean isCutOff() {
        try {
            send(1, new ClientCall.Ping());
            return false;
        } catch (IOException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
