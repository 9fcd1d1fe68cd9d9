package dev.tao.schema.testing;

import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import dev.tao.schema.bytes.UnknownFields;
import java.util.List;
import java.util.function.Consumer;

/** Makes the next version of a schema as a release that knows more than this one would store it. */
public final class LaterRelease {
    private static final int NEW_TAG = 50;
    private static final int NEW_FIELD_TYPE = 50;

    private LaterRelease() {}

    public static Schema withTypeAttribute(Schema schema, int type, boolean required) {
        return edit(schema, type, tags -> (required ? tags.required() : tags).string(NEW_TAG, "new"));
    }

    /** Gives a type two fields in place of its own: {@code name}, a string, and {@code born}, of a new field type. */
    public static Schema withNewFieldType(Schema schema, int type) {
        // Of two fields with one tag, a reader takes the last.
        return edit(
                schema,
                type,
                tags -> tags.varint(3, 2).nested(2, fields -> {
                    fields.varint(2);
                    new TaggedWriter(fields).varint(1, 1).string(2, "name").end();
                    new TaggedWriter(fields)
                            .varint(1, 2)
                            .string(2, "born")
                            .varint(3, NEW_FIELD_TYPE)
                            .string(4, "?")
                            .end();
                }));
    }

    private static Schema edit(Schema schema, int type, Consumer<TaggedWriter> additions) {
        var old = new TaggedReader(new ByteReader(new ByteReader(ByteWriter.encode(schema::write)).blob()), 2);
        List<UnknownFields> types = old.list(2, in -> new TaggedReader(in, 0).unknown());
        Blob edited = ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(1, schema.version() + 1L)
                .nested(2, list -> {
                    list.varint(types.size());
                    for (int number = 1; number <= types.size(); number++) {
                        TaggedWriter tags = new TaggedWriter(list).unknown(types.get(number - 1));
                        if (number == type) {
                            additions.accept(tags);
                        }
                        tags.end();
                    }
                })
                .unknown(old.unknown())
                .end());
        return Schema.read(new ByteWriter().blob(edited).reader());
    }
}
