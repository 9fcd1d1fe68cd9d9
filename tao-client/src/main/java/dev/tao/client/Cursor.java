package dev.tao.client;

import dev.tao.protocol.read.EdgeCursor;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/** Encodes a position as URL-safe text. The checksum also covers the query (the scope), so another's cursor is refused. */
final class Cursor {
    private static final int NUMBERS_BYTES = 24;

    private Cursor() {}

    static String encode(long id1, String atype, boolean ascending, EdgeCursor position) {
        return encode(scopeOf(id1, atype, ascending), position);
    }

    static EdgeCursor decode(long id1, String atype, boolean ascending, String cursor) {
        return find(scopeOf(id1, atype, ascending), cursor).orElseThrow(() -> foreign(cursor, "list in this order"));
    }

    static String encode(Blob scope, EdgeCursor position) {
        return withChecksum(
                scope, new ByteWriter(NUMBERS_BYTES).signed(position.time()).varint(position.id2()));
    }

    static Optional<EdgeCursor> find(Blob scope, String cursor) {
        return find(scope, cursor, 2).map(numbers -> new EdgeCursor(numbers[0], numbers[1]));
    }

    static String encode(Blob scope, long time, long... ids) {
        var out = new ByteWriter().signed(time);
        LongStream.of(ids).forEach(out::varint);
        return withChecksum(scope, out);
    }

    /** Returns a time and then ids, {@code count} numbers in all, or nothing if the cursor is not of this scope. */
    static Optional<long[]> find(Blob scope, String cursor, int count) {
        return verify(
                scope,
                cursor,
                in -> IntStream.range(0, count)
                        .mapToLong(i -> i == 0 ? in.signed() : in.natural())
                        .toArray());
    }

    static String withChecksum(Blob scope, ByteWriter content) {
        var checksum = new CRC32C();
        checksum.update(content.array(), 0, content.size());
        checksum.update(scope.array());
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(content.i32((int) checksum.getValue()).toArray());
    }

    /** Returns the cursor's content as {@code read} parses it, or nothing if its checksum does not match this scope. */
    static <T> Optional<T> verify(Blob scope, String cursor, Function<ByteReader, T> read) {
        try {
            byte[] bytes = Base64.getUrlDecoder().decode(cursor);
            int length = Math.max(0, bytes.length - Integer.BYTES);
            if (!withChecksum(scope, new ByteWriter().raw(bytes, 0, length)).equals(cursor)) {
                return Optional.empty();
            }
            var in = new ByteReader(bytes, 0, length);
            T content = read.apply(in);
            return in.hasMore() ? Optional.empty() : Optional.of(content);
        } catch (IllegalArgumentException | MalformedException e) {
            return Optional.empty();
        }
    }

    static TaoException foreign(String cursor, String query) {
        return TaoException.invalid(
                "after is " + TaoException.quote(cursor) + ", which is not the next of a page of this " + query);
    }

    private static Blob scopeOf(long id1, String atype, boolean ascending) {
        return ByteWriter.encode(out -> out.varint(id1).string(atype).bool(ascending));
    }
}
