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
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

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
        static final int REMOVED = 4;
        static final int CLEARING = 5;
        static final int CALLED_OFF = 6;
        static final int GRAPHQL_NAMES = 7;
        static final int LAST = GRAPHQL_NAMES;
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
        static final int INDEX = 10;
        static final int TABLE = 11;
        static final int LAST = TABLE;
    }

    /** The tags of a mirrored type's table. */
    private static final class TableTag {
        static final int NAME = 1;
        static final int COLUMNS = 2;
        static final int ID1 = 3;
        static final int ID2 = 4;
        static final int TIME = 5;
        static final int UNLESS = 6;
        static final int FIRST_VERSION = 7;
        static final int CHANGED_VERSION = 8;
        static final int EXTENDED_VERSION = 9;
        static final int BEGAN_EMPTY = 10;
        static final int LAST = BEGAN_EMPTY;
    }

    /** The tags of a field. */
    private static final class FieldTag {
        static final int NUMBER = 1;
        static final int NAME = 2;
        static final int TYPE = 3;
        static final int DEFAULT = 4;
        static final int REF = 5;
        static final int ON_ERASE = 6;
        static final int LAST = ON_ERASE;
    }

    /** The tags of an index's definition. */
    private static final class IndexTag {
        static final int KIND = 1;
        static final int SOURCE = 2;
        static final int FIELD = 3;
        static final int PER_LIST = 4;
        static final int BY_LIST = 5;
        static final int BY_FIELD = 6;
        static final int UNLESS = 7;
        static final int LAST = UNLESS;
    }

    private final List<Type> types = new ArrayList<>();
    private final Map<Integer, List<Field>> retired = new HashMap<>();
    private final Map<Integer, Integer> arenas = new HashMap<>();
    private final Map<Integer, IndexDefinition> definitions = new TreeMap<>();
    private final List<Reference> references = new ArrayList<>();
    private final Map<Integer, TableMapping> tables = new HashMap<>();
    private final Set<Integer> unsupported = new HashSet<>();
    private final Set<Integer> unknownIndexes = new HashSet<>();
    private final Set<Integer> hasUnknownFields = new HashSet<>();
    private boolean metUnknown;

    private SchemaCodec() {}

    static Blob encode(Schema schema) {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(SchemaTag.VERSION, schema.version())
                .list(SchemaTag.TYPES, schema.declarations().types(), (type, to) -> writeType(schema, type, to))
                .list(SchemaTag.FILLING, schema.filling(), SchemaCodec::writeNumber)
                .list(SchemaTag.REMOVED, schema.states().removed(), SchemaCodec::writeNumber)
                .list(SchemaTag.CLEARING, schema.clearing(), SchemaCodec::writeNumber)
                .list(
                        SchemaTag.CALLED_OFF,
                        schema.calledOff().entrySet(),
                        (reason, to) -> to.varint(reason.getKey()).string(reason.getValue()))
                .list(
                        SchemaTag.GRAPHQL_NAMES,
                        schema.declarations().graphQlNames().entrySet(),
                        SchemaCodec::writeStrings)
                .end());
    }

    static Schema decode(Blob encoded) {
        return new SchemaCodec().readSchema(encoded);
    }

    private static void writeType(Schema schema, Type type, ByteWriter out) {
        TaggedWriter tags = new TaggedWriter(out)
                .string(TypeTag.NAME, type.name())
                .list(
                        TypeTag.FIELDS,
                        type.fields(),
                        (field, to) -> writeField(field, schema.referenceIn(type, field), to))
                .varint(TypeTag.LAST_FIELD, type.lastField())
                .list(
                        TypeTag.RETIRED_FIELDS,
                        schema.retiredFieldsOf(type),
                        (field, to) -> writeField(field, Optional.empty(), to))
                .varint(TypeTag.ARENA_PERCENT, schema.arenaPercent(type));
        if (type instanceof AssocType assoc) {
            tags.string(TypeTag.FROM, assoc.from())
                    .string(TypeTag.TO, assoc.to())
                    .varint(TypeTag.INVERSE, assoc.inverse())
                    .varint(TypeTag.LIMIT, assoc.limit());
        }
        IndexDefinition definition = schema.declarations().definitions().get(type.number());
        if (definition != null) {
            tags.nested(TypeTag.INDEX, to -> writeIndex(definition, to));
        }
        TableMapping table = schema.tables().of(type.number());
        if (table != null) {
            tags.required().nested(TypeTag.TABLE, to -> writeTable(table, to));
        }
        tags.end();
    }

    private static void writeTable(TableMapping table, ByteWriter out) {
        new TaggedWriter(out)
                .string(TableTag.NAME, table.name())
                .list(TableTag.COLUMNS, table.columns().entrySet(), SchemaCodec::writeStrings)
                .string(TableTag.ID1, table.id1())
                .string(TableTag.ID2, table.id2())
                .string(TableTag.TIME, table.time())
                .list(TableTag.UNLESS, table.unless(), (column, to) -> to.string(column))
                .varint(TableTag.FIRST_VERSION, table.versions().first())
                .varint(TableTag.CHANGED_VERSION, table.versions().changed())
                .varint(TableTag.EXTENDED_VERSION, table.versions().extended())
                .bool(TableTag.BEGAN_EMPTY, table.versions().beganEmpty())
                .end();
    }

    private static void writeIndex(IndexDefinition definition, ByteWriter out) {
        new TaggedWriter(out)
                .varint(IndexTag.KIND, definition.kind().number())
                .varint(IndexTag.SOURCE, definition.source())
                .varint(IndexTag.FIELD, definition.field())
                .varint(IndexTag.PER_LIST, definition.perList())
                .varint(IndexTag.BY_LIST, definition.byList())
                .varint(IndexTag.BY_FIELD, definition.byField())
                .list(IndexTag.UNLESS, definition.unless(), SchemaCodec::writeNumber)
                .end();
    }

    private static void writeNumber(int number, ByteWriter out) {
        out.varint(number);
    }

    private static void writeStrings(Map.Entry<String, String> entry, ByteWriter out) {
        out.string(entry.getKey()).string(entry.getValue());
    }

    private static void writeField(Field field, Optional<Reference> reference, ByteWriter out) {
        TaggedWriter tags = new TaggedWriter(out)
                .varint(FieldTag.NUMBER, field.number())
                .string(FieldTag.NAME, field.name())
                .varint(FieldTag.TYPE, field.type().number());
        Object value = field.defaultValue();
        if (value != null) {
            tags.nested(FieldTag.DEFAULT, to -> FieldCodec.writeValue(field.type(), value, to));
        }
        reference.ifPresent(to -> tags.string(FieldTag.REF, to.target())
                .varint(FieldTag.ON_ERASE, to.onErase().number()));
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
        // An index on a field of an unknown type cannot be kept either.
        definitions
                .entrySet()
                .removeIf(index ->
                        hasUnknownFields.contains(index.getValue().source()) && unknownIndexes.add(index.getKey()));
        Map<Integer, String> calledOff = stringsBy(ByteReader::small, tags, SchemaTag.CALLED_OFF);
        Map<String, String> graphQlNames = stringsBy(ByteReader::string, tags, SchemaTag.GRAPHQL_NAMES);
        var schema = new Schema(
                tags.small(SchemaTag.VERSION),
                new Declarations(types, retired, arenas, definitions, references, tables, graphQlNames),
                new TypeStates(
                        numbers(tags, SchemaTag.FILLING),
                        numbers(tags, SchemaTag.REMOVED),
                        numbers(tags, SchemaTag.CLEARING),
                        calledOff),
                metUnknown
                        ? new Schema.FromLaterRelease(encoded, Set.copyOf(unsupported), Set.copyOf(unknownIndexes))
                        : null);
        if (schema.arenasPercent() > Schema.ARENAS_PERCENT_MAX) {
            throw new MalformedException("the arenas take too much of the cache");
        }
        return schema;
    }

    private static Set<Integer> numbers(TaggedReader tags, int tag) {
        return Set.copyOf(tags.list(tag, ByteReader::small));
    }

    private static <K extends Comparable<K>> Map<K, String> stringsBy(
            Function<ByteReader, K> key, TaggedReader tags, int tag) {
        Map<K, String> strings = new TreeMap<>();
        tags.list(tag, in -> Map.entry(key.apply(in), in.string()))
                .forEach(entry -> strings.put(entry.getKey(), entry.getValue()));
        return strings;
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
        TaggedReader index = tags.nested(TypeTag.INDEX, in -> new TaggedReader(in, IndexTag.LAST));
        if (index != null) {
            addIndex(number, index);
        }
        TaggedReader table = tags.nested(TypeTag.TABLE, in -> new TaggedReader(in, TableTag.LAST));
        if (table != null) {
            addTable(number, table);
        }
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

    private void addTable(int type, TaggedReader tags) {
        noteUnknown(tags, type);
        tables.put(
                type,
                new TableMapping(
                        tags.string(TableTag.NAME),
                        stringsBy(ByteReader::string, tags, TableTag.COLUMNS),
                        tags.string(TableTag.ID1),
                        tags.string(TableTag.ID2),
                        tags.string(TableTag.TIME),
                        tags.list(TableTag.UNLESS, ByteReader::string),
                        new TableMapping.Versions(
                                tags.small(TableTag.FIRST_VERSION),
                                tags.small(TableTag.CHANGED_VERSION),
                                tags.small(TableTag.EXTENDED_VERSION),
                                tags.bool(TableTag.BEGAN_EMPTY))));
    }

    /** One that only a later release can keep stops the writes to its source. */
    private void addIndex(int number, TaggedReader tags) {
        int source = tags.small(IndexTag.SOURCE);
        noteUnknown(tags, source);
        IndexDefinition.Kind kind = Numbered.find(List.of(IndexDefinition.Kind.values()), tags.small(IndexTag.KIND));
        if (kind == null) {
            noteUnsupported(source);
            unknownIndexes.add(number);
        } else {
            definitions.put(
                    number,
                    new IndexDefinition(
                            kind,
                            source,
                            tags.small(IndexTag.FIELD),
                            tags.small(IndexTag.PER_LIST),
                            tags.small(IndexTag.BY_LIST),
                            tags.small(IndexTag.BY_FIELD),
                            tags.list(IndexTag.UNLESS, ByteReader::small)));
        }
    }

    private void addReference(TaggedReader tags, int type, int field) {
        Reference.OnErase action = Numbered.find(List.of(Reference.OnErase.values()), tags.small(FieldTag.ON_ERASE));
        if (action == null) {
            noteUnsupported(type);
        } else if (!tags.string(FieldTag.REF).isEmpty()) {
            references.add(new Reference(type, field, tags.string(FieldTag.REF), action));
        }
    }

    private void noteUnsupported(int type) {
        metUnknown = true;
        unsupported.add(type);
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
                noteUnsupported(ownerNumber);
                hasUnknownFields.add(ownerNumber);
            } else {
                addReference(tags, ownerNumber, number);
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
