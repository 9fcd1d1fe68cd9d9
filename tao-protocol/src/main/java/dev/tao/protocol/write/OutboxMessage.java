package dev.tao.protocol.write;

import static java.util.Objects.requireNonNullElse;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** What a commit leaves in its shard's outbox for another shard. It is a tagged record that starts with its kind. */
public sealed interface OutboxMessage permits DerivedRow, Resolution, OutboxMessage.Unknown {
    /** The tag of the kind's number in every message. */
    int KIND = 1;

    /** Returns the tagged record. */
    Blob encoded();

    /** Returns about how many bytes of fields the message carries. */
    int bytes();

    default void write(ByteWriter out) {
        out.blob(encoded());
    }

    static OutboxMessage read(ByteReader in) {
        Blob encoded = in.blob();
        OutboxMessage known = DerivedRow.decode(encoded);
        return requireNonNullElse(known == null ? Resolution.decode(encoded) : known, new Unknown(encoded));
    }

    /** A message whose kind, or one of whose required fields, only a later release knows. It stays in the outbox. */
    record Unknown(Blob encoded) implements OutboxMessage {
        @Override
        public int bytes() {
            return encoded.size();
        }
    }
}
