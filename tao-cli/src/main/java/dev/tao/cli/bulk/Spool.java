package dev.tao.cli.bulk;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tao.protocol.shard.KeyedRow;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Iterator;

/**
 * Rows in a temporary file, written and then read once. Only its owner may read the file, and on Unix it has no name
 * once it is open, so even kill -9 leaves nothing behind.
 */
public final class Spool implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final FileChannel file;
    private final DataOutputStream out;
    private final ByteWriter encoded = new ByteWriter();
    private long size;

    public Spool() {
        try {
            file = FileChannel.open(Files.createTempFile("tao-", ".rows"), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failed(e);
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    }

    public void add(KeyedRow row) {
        encoded.truncate(0);
        row.write(encoded);
        try {
            out.writeInt(encoded.size());
            out.write(encoded.array(), 0, encoded.size());
        } catch (IOException e) {
            throw failed(e);
        }
        size++;
    }

    public long size() {
        return size;
    }

    public RowStream read() {
        try {
            out.flush();
            file.position(0);
        } catch (IOException e) {
            throw failed(e);
        }
        var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file), BUFFER_BYTES));
        return RowStream.of(new Iterator<>() {
            private long left = size;

            @Override
            public boolean hasNext() {
                return left > 0;
            }

            @Override
            public KeyedRow next() {
                left--;
                try {
                    byte[] bytes = new byte[in.readInt()];
                    in.readFully(bytes);
                    return KeyedRow.read(new ByteReader(bytes));
                } catch (IOException e) {
                    throw failed(e);
                }
            }
        });
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private static TaoException failed(IOException cause) {
        return TaoException.invalid(
                "cannot keep a temporary file in %s (%s); make room there, or put -Djava.io.tmpdir=DIR in TAO_JAVA_OPTS"
                        .formatted(System.getProperty("java.io.tmpdir"), cause.getMessage()));
    }
}
