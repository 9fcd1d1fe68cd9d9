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

/** A place as URL-safe text. Its checksum covers the query that it is a place in, so a misplaced cursor is refused. */
final class Cursor {
    private Cursor() {}

    static String encode(long id1, String atype, boolean ascending, EdgeCursor place) {
        return encode(scopeOf(id1, atype, ascending), place);
    }

    static EdgeCursor decode(long id1, String atype, boolean ascending, String cursor) {
        return find(scopeOf(id1, atype, ascending), cursor).orElseThrow(() -> foreign(cursor, "list in this order"));
    }

    static String encode(Blob scope, EdgeCursor place) {
        return encode(scope, place.time(), place.id2());
    }

    static Optional<EdgeCursor> find(Blob scope, String cursor) {
        return find(scope, cursor, 2).map(numbers -> new EdgeCursor(numbers[0], numbers[1]));
    }

    static String encode(Blob scope, long time, long... ids) {
        var out = new ByteWriter().signed(time);
        LongStream.of(ids).forEach(out::varint);
        return seal(scope, out);
    }

    /** A time and then ids, {@code count} numbers in all; nothing if it is no cursor of this scope. */
    static Optional<long[]> find(Blob scope, String cursor, int count) {
        return open(
                scope,
                cursor,
                in -> IntStream.range(0, count)
                        .mapToLong(i -> i == 0 ? in.signed() : in.natural())
                        .toArray());
    }

    static String seal(Blob scope, ByteWriter content) {
        var checksum = new CRC32C();
        checksum.update(content.toArray());
        checksum.update(scope.array());
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(content.i32((int) checksum.getValue()).toArray());
    }

    /** What {@code read} makes of the content that was sealed with this scope; nothing for any other text. */
    static <T> Optional<T> open(Blob scope, String cursor, Function<ByteReader, T> read) {
        try {
            byte[] bytes = Base64.getUrlDecoder().decode(cursor);
            int length = Math.max(0, bytes.length - Integer.BYTES);
            if (!seal(scope, new ByteWriter().raw(bytes, 0, length)).equals(cursor)) {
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
