package dev.tao.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.client.fuzz.Parsing;
import dev.tao.client.fuzz.Target;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.read.Place;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cursor: as text, as the bytes inside that text, and as made from a place that the input picks. */
public final class CursorsTarget implements Target {
    @Override
    public List<Blob> seeds() {
        String cursor = encode(new Place(1_700_000_000_000L, 42));
        return List.of(
                Blob.wrap(cursor.getBytes(UTF_8)),
                Blob.wrap(Base64.getUrlDecoder().decode(cursor)));
    }

    @Override
    public boolean check(byte[] input) {
        var numbers = new ByteReader(Arrays.copyOf(input, 2 * Long.BYTES));
        var place = new Place(numbers.i64(), numbers.i64() >>> 1);
        String made = encode(place);
        Parsing.same(Optional.of(place), decode(input, made));
        Parsing.same(
                Optional.empty(),
                Parsing.attempt(input, TaoException.class, () -> Cursor.decode(7, "follows", true, made)));
        return Stream.of(
                        new String(input, UTF_8),
                        Base64.getUrlEncoder().withoutPadding().encodeToString(input))
                .anyMatch(text -> {
                    Optional<Place> decoded = decode(input, text);
                    decoded.ifPresent(found -> Parsing.same(text, encode(found)));
                    return decoded.isPresent();
                });
    }

    private static String encode(Place place) {
        return Cursor.encode(7, "follows", false, place);
    }

    private static Optional<Place> decode(byte[] input, String text) {
        return Parsing.attempt(input, TaoException.class, () -> Cursor.decode(7, "follows", false, text));
    }
}
