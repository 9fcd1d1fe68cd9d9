package dev.tao.loadtest.compare.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A blocking connection to Redis. Commands are pipelined: they leave together when a reply is next awaited. */
public final class RedisConnection implements AutoCloseable {
    private static final int SILENCE_MS_MAX = 60_000;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final byte[] LINE_END = {'\r', '\n'};

    private final Socket socket = new Socket();
    private final InputStream in;
    private final ByteWriter out = new ByteWriter();

    public RedisConnection(int port) throws IOException {
        socket.connect(ProcessEnvironment.address(port));
        socket.setSoTimeout(SILENCE_MS_MAX);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES);
    }

    /** Encodes a command. */
    public static void write(ByteWriter out, String command, List<byte[]> arguments) {
        writeHeader(out, '*', 1 + arguments.size());
        writeString(out, bytes(command));
        arguments.forEach(argument -> writeString(out, argument));
    }

    /** A word or a number, as an argument. */
    public static byte[] bytes(Object word) {
        return word.toString().getBytes(UTF_8);
    }

    public void send(String command, List<byte[]> arguments) {
        write(out, command, arguments);
    }

    /** The next reply, which must be a string, a status or a number. Null if it is nil. */
    public byte @Nullable [] read() throws IOException {
        int kind = readKind();
        if (kind != '$') {
            return readLine();
        }
        int size = readNumber();
        if (size < 0) {
            return null;
        }
        byte[] string = in.readNBytes(size);
        in.skipNBytes(LINE_END.length);
        return string;
    }

    /** The length of the next reply, which must be an array. Its items are the replies that follow. */
    int readLength() throws IOException {
        if (readKind() != '*') {
            throw new WrongReply("Redis sent no array");
        }
        return readNumber();
    }

    public void configure(String setting, Object value) throws IOException {
        send("CONFIG", List.of(bytes("SET"), bytes(setting), bytes(value)));
        read();
    }

    /** What Redis says that it has allocated, which is what {@code maxmemory} limits. */
    public long usedMemoryBytes() throws IOException {
        send("INFO", List.of(bytes("memory")));
        Matcher used = Pattern.compile("used_memory:(\\d+)").matcher(new String(requireNonNull(read()), UTF_8));
        if (!used.find()) {
            throw new WrongReply("Redis did not tell its used_memory");
        }
        return Long.parseLong(used.group(1));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private int readKind() throws IOException {
        if (out.size() > 0) {
            socket.getOutputStream().write(out.array(), 0, out.size());
            out.truncate(0);
        }
        int kind = readByte();
        if (kind == '-') {
            throw new WrongReply("Redis said " + TaoException.quote(new String(readLine(), UTF_8)));
        }
        return kind;
    }

    private int readNumber() throws IOException {
        return Integer.parseInt(new String(readLine(), UTF_8));
    }

    private byte[] readLine() throws IOException {
        var line = new ByteWriter(16);
        for (int next = readByte(); next != '\r'; next = readByte()) {
            line.u8(next);
        }
        readByte();
        return line.toArray();
    }

    private int readByte() throws IOException {
        int next = in.read();
        if (next < 0) {
            throw new EOFException("Redis closed the connection");
        }
        return next;
    }

    private static void writeHeader(ByteWriter out, char kind, int number) {
        out.u8(kind).raw(bytes(number)).raw(LINE_END);
    }

    private static void writeString(ByteWriter out, byte[] string) {
        writeHeader(out, '$', string.length);
        out.raw(string).raw(LINE_END);
    }
}
