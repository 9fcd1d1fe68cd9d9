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

/**
 * Standard output, with access to a writer that throws. {@link PrintWriter} and {@code System.out} swallow failed
 * writes.
 */
public final class StandardOutput extends PrintWriter {
    private static final int BUFFER_CHARS = 1 << 16;

    public StandardOutput() {
        super(
                new BufferedWriter(
                        new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), BUFFER_CHARS),
                true);
    }

    /**
     * Returns a writer to the same destination that throws on failure, if that destination is the real standard output.
     */
    static Writer strict(PrintWriter writer) {
        return writer instanceof StandardOutput standard ? standard.out : writer;
    }

    /**
     * Java reports a broken pipe only in a localised message, so this breaks a pipe of its own and compares the
     * messages.
     */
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
