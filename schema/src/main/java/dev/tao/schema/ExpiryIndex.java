package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import java.time.Instant;
import java.util.OptionalLong;

/** The rows of a type in the order in which they expire, as one list on each shard. */
public record ExpiryIndex(int number, Type source, Field field) implements Index {
    @Override
    public String name() {
        return "the expiry of " + source.name();
    }

    /** Returns when a row with these fields expires, in milliseconds since 1970. */
    public OptionalLong dueIn(Blob data) {
        return FieldCodec.valueOf(field, data) instanceof Instant time
                ? OptionalLong.of(time.toEpochMilli())
                : OptionalLong.empty();
    }
}
