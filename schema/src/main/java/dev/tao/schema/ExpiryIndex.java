package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import java.time.Instant;
import java.util.OptionalLong;

/** The rows of a type in the order in which they expire, as one list on each shard. */
public record ExpiryIndex(int number, Type source, Field field) implements Index {
    /** As seconds these are the years 2001 to 5138, and as milliseconds 1970 to 1973. */
    private static final long SECONDS_MIN = 1_000_000_000L;

    private static final long SECONDS_MAX = 100_000_000_000L;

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

    /** Refuses a time that was surely meant in seconds, since its row would be deleted at once. */
    void requireMilliseconds(Blob data) {
        long due = dueIn(data).orElse(0);
        if (due >= SECONDS_MIN && due < SECONDS_MAX) {
            throw TaoException.invalid(field.name() + " takes milliseconds, and " + due
                    + " looks like seconds: the row would have expired at " + Instant.ofEpochMilli(due));
        }
    }
}
