package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;

/** A blocking connection to a server that answers in lines, for the work that is not timed. */
final class LineConnection implements AutoCloseable {
    private static final int SILENCE_MS_MAX = 60_000;

    private final Socket socket;
    private final BufferedReader in;
    private final ByteWriter out = new ByteWriter();

    LineConnection(int port) throws IOException {
        socket = new Socket();
        socket.connect(ProcessEnvironment.address(port));
        socket.setSoTimeout(SILENCE_MS_MAX);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    /** What is written here is sent when a line is next awaited. */
    ByteWriter out() {
        return out;
    }

    void expect(int times, String expected) throws IOException {
        for (int i = 0; i < times; i++) {
            String line = readLine();
            if (!line.equals(expected)) {
                throw new WrongReply(TaoException.quote(line) + " came in place of " + expected);
            }
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String readLine() throws IOException {
        socket.getOutputStream().write(out.array(), 0, out.size());
        out.truncate(0);
        String line = in.readLine();
        if (line == null) {
            throw new IOException("the server closed the connection");
        }
        return line;
    }
}
