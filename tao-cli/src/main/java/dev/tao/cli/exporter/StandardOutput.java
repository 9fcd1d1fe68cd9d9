package dev.tao.cli.exporter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;

/** Standard output, with a way round the silence that {@link PrintWriter} and {@code System.out} keep on failed writes. */
public final class StandardOutput extends PrintWriter {
    private static final int BUFFER_CHARS = 1 << 16;

    public StandardOutput() {
        super(
                new BufferedWriter(
                        new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), BUFFER_CHARS),
                true);
    }

    /** The same destination as a writer that throws, if it is the process's own. */
    static Writer strict(PrintWriter writer) {
        return writer instanceof StandardOutput standard ? standard.out : writer;
    }

    /** Java tells this only by the system's message, in the user's language, so a pipe is broken here to learn it. */
    static boolean isClosedPipe(IOException failure) throws IOException {
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try (Pipe.SinkChannel sink = pipe.sink()) {
            sink.write(ByteBuffer.allocate(1));
            return false;
        } catch (IOException broken) {
            return Objects.equals(broken.getMessage(), failure.getMessage());
        }
    }
}
