package dev.tao.system.fuzz;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One kind of stored value.
 *
 * @param sample an encoded one
 * @param encode gives null for a value that is never written back
 */
public record Codec<T>(Blob sample, Function<Blob, T> decode, Function<T, @Nullable Blob> encode) {
    public static <T> Codec<T> of(T sample, Function<Blob, T> decode, Function<T, @Nullable Blob> encode) {
        return new Codec<>(encode.apply(sample), decode, encode);
    }

    public static <T> Codec<T> ofStream(T sample, Function<ByteReader, T> read, BiConsumer<T, ByteWriter> write) {
        return of(
                sample,
                data -> read.apply(new ByteReader(data)),
                value -> ByteWriter.encode(out -> write.accept(value, out)));
    }

    /** What decodes must encode to bytes that decode, and encode the same again. Not every value has an equality. */
    boolean check(byte[] input) {
        Optional<T> decoded = Parsing.attempt(input, MalformedException.class, () -> decode.apply(Blob.wrap(input)));
        decoded.map(encode).ifPresent(encoded -> Parsing.same(encoded, encode.apply(decode.apply(encoded))));
        return decoded.isPresent();
    }
}
