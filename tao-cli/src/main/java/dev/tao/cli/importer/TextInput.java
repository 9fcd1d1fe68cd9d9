package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.TaoException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** The text of a file or of standard input, gzipped or not. */
final class TextInput implements ImportSource {
    static final String NOT_UTF_8 = "it is not UTF-8 text; save the file as \"CSV UTF-8\", or name its encoding,"
            + " as in --encoding=windows-1252 for a spreadsheet's plain CSV";

    /** How files that are not text begin, as patterns over their bytes, and what to say of each. */
    private static final Map<String, String> NOT_TEXT = Map.of(
            "PK\\x03\\x04", "a zip archive or a workbook (.xlsx, .ods); unzip it, or save the sheet as CSV",
            "\\xfd7zXZ\\x00", "compressed with xz; pipe it through xz -dc, with - as FILE",
            "BZh[1-9]1AY&SY", "compressed with bzip2; pipe it through bzip2 -dc, with - as FILE",
            "\\x28\\xb5\\x2f\\xfd", "compressed with zstd; pipe it through zstd -dc, with - as FILE",
            "7z\\xbc\\xaf", "a 7z archive; unpack it",
            ".{257}ustar(  )?\\x00", "a tar archive; unpack it",
            "\\xd0\\xcf\\x11\\xe0", "an Excel workbook (.xls); save the sheet as CSV",
            "PAR1\\x15", "Parquet; convert it to CSV or JSON Lines",
            "SQLite format 3\\x00", "a SQLite database; read it with --jdbc jdbc:sqlite:FILE and --query");

    private static final int SIGNATURE_BYTES = 265;

    /** Replaces bytes that do not decode. No valid text has a lone surrogate, so the row can be reported as bad. */
    private static final String UNDECODED = String.valueOf(Character.MIN_HIGH_SURROGATE);

    private final @Nullable File file;
    private BoundedInputStream bytes;

    TextInput(InputStream stream) throws IOException {
        this(stream, null);
    }

    private TextInput(InputStream stream, @Nullable File file) throws IOException {
        this.bytes = counted(stream);
        this.file = file;
    }

    static TextInput open(String name) throws IOException {
        if (name.equals("-")) {
            return new TextInput(CloseShieldInputStream.wrap(System.in));
        }
        var file = new File(name);
        try {
            return new TextInput(new FileInputStream(file), file.isFile() ? file : null);
        } catch (FileNotFoundException e) {
            String cause =
                    file.isDirectory() ? "it is a directory" : file.exists() ? "permission denied" : "no such file";
            throw TaoException.invalid("cannot read " + quoteUntruncated(name) + ": " + cause);
        }
    }

    static boolean isGarbled(String text) {
        return text.contains(UNDECODED) && !UTF_8.newEncoder().canEncode(text);
    }

    static String decode(byte[] bytes, Charset charset) {
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            return new String(bytes, charset) + UNDECODED;
        }
    }

    @Override
    public RecordReader open(ImportTarget target, ReadOptions options) throws IOException {
        if (file != null && bytes.getCount() > 0) {
            bytes.close();
            bytes = counted(new FileInputStream(file));
        }
        return RecordReader.ofFile(lines(options), new ColumnNames(target), options);
    }

    @Override
    public boolean isFile() {
        return file != null;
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
        return file == null ? 0 : file.length();
    }

    @Override
    public long bytesRead() {
        return bytes.getCount();
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }

    /**
     * {@link TaoException#quote} truncates, which would lose the file's name, so this escapes one character at a time.
     */
    private static String quoteUntruncated(String path) {
        return path.codePoints()
                .mapToObj(c -> TaoException.quote(Character.toString(c)))
                .map(quoted -> quoted.substring(1, quoted.length() - 1))
                .collect(Collectors.joining("", "\"", "\""));
    }

    private static BoundedInputStream counted(InputStream stream) throws IOException {
        return BoundedInputStream.builder().setInputStream(stream).get();
    }

    private LineBuffer lines(ReadOptions options) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(refuseUnlessText(unzipped()))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : options.encoding;
        // MySQL writes a BLOB's bytes as they are, so its cells are decoded one by one.
        if (options.isMysql() && !charset.name().startsWith("UTF-16")) {
            return new LineBuffer(new InputStreamReader(marked, ISO_8859_1), false, charset);
        }
        CharsetDecoder decoder = charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(UNDECODED);
        return new LineBuffer(new InputStreamReader(marked, decoder), !options.isMysql(), null);
    }

    private static InputStream refuseUnlessText(InputStream unzipped) throws IOException {
        var stream = new BufferedInputStream(unzipped);
        stream.mark(SIGNATURE_BYTES);
        var start = new String(stream.readNBytes(SIGNATURE_BYTES), ISO_8859_1);
        stream.reset();
        NOT_TEXT.forEach((signature, what) -> {
            if (Pattern.compile(signature, Pattern.DOTALL).matcher(start).lookingAt()) {
                throw TaoException.invalid("the file is " + what);
            }
        });
        return stream;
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
