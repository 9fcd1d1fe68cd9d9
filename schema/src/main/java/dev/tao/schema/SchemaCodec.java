package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A schema as it is stored and sent: tagged records for the schema, each type and each field. A later release adds an
 * attribute as a new tag, and marks it required if a leader that ignored it would break its promise.
 */
final class SchemaCodec {
    private static final List<FieldType> FIELD_TYPES = List.of(FieldType.values());

    /** The tags of a schema. */
    private static final class SchemaTag {
        static final int VERSION = 1;
        static final int TYPES = 2;
        static final int FILLING = 3;
        static final int LAST = FILLING;
    }

    /** The tags of a type. Only an association has a {@code FROM}. */
    private static final class TypeTag {
        static final int NAME = 1;
        static final int FIELDS = 2;
        static final int LAST_FIELD = 3;
        static final int RETIRED_FIELDS = 4;
        static final int ARENA_PERCENT = 5;
        static final int FROM = 6;
        static final int TO = 7;
        static final int INVERSE = 8;
        static final int LIMIT = 9;
        static final int LAST = LIMIT;
    }

    /** The tags of a field. */
    private static final class FieldTag {
        static final int NUMBER = 1;
        static final int NAME = 2;
        static final int TYPE = 3;
        static final int DEFAULT = 4;
        static final int LAST = DEFAULT;
    }

    private final List<Type> types = new ArrayList<>();
    private final Map<Integer, List<Field>> retired = new HashMap<>();
    private final Map<Integer, Integer> arenas = new HashMap<>();
    private final Set<Integer> unsupported = new HashSet<>();
    private boolean metUnknown;

    private SchemaCodec() {}

    static Blob encode(Schema schema) {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(SchemaTag.VERSION, schema.version())
                .list(SchemaTag.TYPES, schema.types(), (type, to) -> writeType(schema, type, to))
                .list(SchemaTag.FILLING, schema.filling(), (type, to) -> to.varint(type))
                .end());
    }

    static Schema decode(Blob encoded) {
        return new SchemaCodec().readSchema(encoded);
    }

    private static void writeType(Schema schema, Type type, ByteWriter out) {
        TaggedWriter tags = new TaggedWriter(out)
                .string(TypeTag.NAME, type.name())
                .list(TypeTag.FIELDS, type.fields(), SchemaCodec::writeField)
                .varint(TypeTag.LAST_FIELD, type.lastField())
                .list(TypeTag.RETIRED_FIELDS, schema.retiredFieldsOf(type), SchemaCodec::writeField)
                .varint(TypeTag.ARENA_PERCENT, schema.arenaPercent(type));
        if (type instanceof AssocType assoc) {
            tags.string(TypeTag.FROM, assoc.from())
                    .string(TypeTag.TO, assoc.to())
                    .varint(TypeTag.INVERSE, assoc.inverse())
                    .varint(TypeTag.LIMIT, assoc.limit());
        }
        tags.end();
    }

    private static void writeField(Field field, ByteWriter out) {
        TaggedWriter tags = new TaggedWriter(out)
                .varint(FieldTag.NUMBER, field.number())
                .string(FieldTag.NAME, field.name())
                .varint(FieldTag.TYPE, field.type().number());
        Object value = field.defaultValue();
        if (value != null) {
            tags.nested(FieldTag.DEFAULT, to -> FieldCodec.writeValue(field.type(), value, to));
        }
        tags.end();
    }

    private Schema readSchema(Blob encoded) {
        var tags = new TaggedReader(new ByteReader(encoded), SchemaTag.LAST);
        tags.list(SchemaTag.TYPES, in -> readNamed(in, TypeTag.NAME, TypeTag.LAST))
                .forEach(this::addType);
        for (Type type : types) {
            if (type instanceof AssocType assoc && assoc.inverse() > types.size()) {
                throw new MalformedException("an inverse type is not in the schema");
            }
            noteUnknown(tags, type.number());
        }
        var schema = new Schema(
                tags.small(SchemaTag.VERSION),
                types,
                Set.copyOf(tags.list(SchemaTag.FILLING, ByteReader::small)),
                retired,
                arenas,
                metUnknown ? new Schema.FromLaterRelease(encoded, Set.copyOf(unsupported)) : null);
        if (schema.arenasPercent() > Schema.ARENAS_PERCENT_MAX) {
            throw new MalformedException("the arenas take too much of the cache");
        }
        return schema;
    }

    /** An empty record is one byte that takes a few hundred to read, so a run of them is refused at the first. */
    private static TaggedReader readNamed(ByteReader in, int nameTag, int lastTag) {
        var tags = new TaggedReader(in, lastTag);
        if (tags.blob(nameTag).size() == 0) {
            throw new MalformedException("a type or a field has no name");
        }
        return tags;
    }

    private void addType(TaggedReader tags) {
        int number = types.size() + 1;
        noteUnknown(tags, number);
        String name = tags.string(TypeTag.NAME);
        String from = tags.string(TypeTag.FROM);
        List<Field> fields = readFields(tags, TypeTag.FIELDS, number);
        int lastField = tags.small(TypeTag.LAST_FIELD);
        if (tags.small(TypeTag.ARENA_PERCENT) > Schema.ARENAS_PERCENT_MAX) {
            throw new MalformedException("an arena takes too much of the cache");
        }
        arenas.put(number, tags.small(TypeTag.ARENA_PERCENT));
        retired.put(number, readFields(tags, TypeTag.RETIRED_FIELDS, number));
        types.add(
                from.isEmpty()
                        ? new ObjectType(number, name, fields, lastField)
                        : new AssocType(
                                number,
                                name,
                                from,
                                tags.string(TypeTag.TO),
                                tags.small(TypeTag.INVERSE),
                                tags.small(TypeTag.LIMIT),
                                fields,
                                lastField));
    }

    /** Leaves out a field of an unknown type, so that its values are skipped as those of a retired field are. */
    private List<Field> readFields(TaggedReader owner, int tag, int ownerNumber) {
        List<Field> fields = new ArrayList<>();
        for (TaggedReader tags : owner.list(tag, in -> readNamed(in, FieldTag.NAME, FieldTag.LAST))) {
            noteUnknown(tags, ownerNumber);
            int number = tags.small(FieldTag.NUMBER);
            if (number > FieldCodec.NUMBER_MAX) {
                throw new MalformedException("no field can be numbered " + number);
            }
            FieldType type = Numbered.find(FIELD_TYPES, tags.small(FieldTag.TYPE));
            if (type == null) {
                metUnknown = true;
                unsupported.add(ownerNumber);
            } else {
                fields.add(new Field(
                        number,
                        tags.string(FieldTag.NAME),
                        type,
                        tags.nested(FieldTag.DEFAULT, in -> FieldCodec.readValue(type, in))));
            }
        }
        return List.copyOf(fields);
    }

    private void noteUnknown(TaggedReader tags, int type) {
        metUnknown |= !tags.unknown().isEmpty();
        if (tags.unknown().anyRequired()) {
            unsupported.add(type);
        }
    }
}
