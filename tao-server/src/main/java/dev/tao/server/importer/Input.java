package dev.tao.server.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;

/** The text of a file or of standard input, gzipped or not. */
final class Input implements Source {
    static final String NOT_UTF_8 = "it is not UTF-8 text; save the file as \"CSV UTF-8\", or convert it with iconv";

    /** Stands for bytes that do not decode. No valid text holds half a surrogate pair, so their row can be named. */
    private static final String UNDECODED = String.valueOf(Character.MIN_HIGH_SURROGATE);

    private final BoundedInputStream bytes;
    private final long size;

    /** The size is in bytes, or 0 if it is not known. */
    Input(InputStream stream, long size) throws IOException {
        this.bytes = BoundedInputStream.builder().setInputStream(stream).get();
        this.size = size;
    }

    static Input open(String name) throws IOException {
        if (name.equals("-")) {
            return new Input(CloseShieldInputStream.wrap(System.in), 0);
        }
        var file = new File(name);
        try {
            return new Input(new FileInputStream(file), file.length());
        } catch (FileNotFoundException e) {
            String cause =
                    file.isDirectory() ? "it is a directory" : file.exists() ? "permission denied" : "no such file";
            throw TaoException.invalid("cannot read " + quoteWhole(name) + ": " + cause);
        }
    }

    static boolean isGarbled(String text) {
        return text.contains(UNDECODED) && !UTF_8.newEncoder().canEncode(text);
    }

    Reader text() throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(unzipped())
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8;
        return new InputStreamReader(
                marked,
                charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith(UNDECODED));
    }

    @Override
    public EntryReader open(Schema schema, Type type, ReadOptions options) throws IOException {
        return EntryReader.ofFile(this, new ColumnNames(schema, type), options);
    }

    @Override
    public boolean isLive() {
        return false;
    }

    @Override
    public String describe(IOException failure) {
        return failure instanceof EOFException || failure instanceof ZipException
                ? "the gzip data is cut short or damaged"
                : "the file cannot be read (" + failure.getMessage() + ")";
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public long bytesRead() {
        return bytes.getCount();
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }

    /** Escapes a path a character at a time, since a quote that is cut short would lose the file's name. */
    private static String quoteWhole(String path) {
        return path.codePoints()
                .mapToObj(c -> TaoException.quote(Character.toString(c)))
                .map(quoted -> quoted.substring(1, quoted.length() - 1))
                .collect(Collectors.joining("", "\"", "\""));
    }

    private InputStream unzipped() throws IOException {
        var stream = new BufferedInputStream(bytes);
        stream.mark(2);
        int magic = stream.read() | stream.read() << 8;
        stream.reset();
        if (magic != GZIPInputStream.GZIP_MAGIC) {
            return stream;
        }
        return new GZIPInputStream(new FilterInputStream(stream) {
            // Else Java 17 takes a pipe that pauses between two gzip members for the end of the data.
            @Override
            public int available() {
                return 1;
            }
        });
    }
}
