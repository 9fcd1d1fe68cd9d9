package dev.tao.protocol.write;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row that the cluster keeps in step with another row, its source, on the way to its own shard. */
public record DerivedRow(Kind kind, Key key, Row row) implements OutboxMessage {
    private static final int KEY = 2;
    private static final int ROW = 3;
    private static final List<Kind> KINDS = List.of(Kind.values());

    /** The numbers are those of the kinds of {@link OutboxMessage}. */
    public enum Kind implements Numbered {
        INVERSE(1),
        /** An entry of a list that the schema declares. */
        ENTRY(2),
        /** A mirrored object's claim of a unique value. Its time is the object's id, even if it is deleted. */
        CLAIM(4);

        private final int number;

        Kind(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }
    }

    @Override
    public Blob encoded() {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(KIND, kind.number())
                .nested(KEY, key::write)
                .nested(ROW, row::write)
                .end());
    }

    @Override
    public int bytes() {
        return row.data().size();
    }

    /** Reads a row that is being delivered. An unknown one is refused, so that its sender keeps it. */
    static DerivedRow read(ByteReader in) {
        if (OutboxMessage.read(in) instanceof DerivedRow derived) {
            return derived;
        }
        throw new MalformedException("a derived row is of a kind that only a newer tao knows");
    }

    /** Returns null unless the message is a derived row that this release understands. */
    static @Nullable DerivedRow decode(Blob message) {
        var fields = new TaggedReader(new ByteReader(message), ROW);
        Kind kind = Numbered.find(KINDS, fields.small(KIND));
        return kind == null || fields.unknown().anyRequired()
                ? null
                : new DerivedRow(
                        kind, Key.read(new ByteReader(fields.blob(KEY))), Row.read(new ByteReader(fields.blob(ROW))));
    }
}
