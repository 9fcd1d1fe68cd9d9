package dev.tao.schema;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every declared type, by name and by number. Immutable. */
public final class Schema {
    /** Declared types are numbered from 1 up to this. Higher numbers are for the types that every cluster has. */
    public static final int TYPES_MAX = 31_999;

    /** What is left is for the other types, and for objects asked for without one. */
    static final int ARENAS_PERCENT_MAX = 90;

    private static final List<FieldType> FIELD_TYPES = List.of(FieldType.values());

    private final int version;
    private final List<Type> types;
    private final SortedSet<Integer> filling;

    /** By type number. They are remembered so that retiring a field by mistake loses nothing. */
    private final Map<Integer, List<Field>> retired;

    /** By type number, the percentage of each cache that is set aside for it. A type and its inverse share theirs. */
    private final Map<Integer, Integer> arenas;

    private final Map<String, ObjectType> objects = new LinkedHashMap<>();
    private final Map<String, AssocType> assocs = new LinkedHashMap<>();

    Schema(List<Type> types, Map<Integer, Integer> arenas) {
        this(1, types, Set.of(), Map.of(), arenas);
    }

    /** The types must be numbered 1, 2, 3 and so on. */
    Schema(
            int version,
            List<Type> types,
            Set<Integer> filling,
            Map<Integer, List<Field>> retired,
            Map<Integer, Integer> arenas) {
        this.arenas = new TreeMap<>(arenas);
        this.arenas.values().removeIf(percent -> percent == 0);
        this.retired = new TreeMap<>(retired);
        this.retired.values().removeIf(List::isEmpty);
        this.version = version;
        this.filling = Collections.unmodifiableSortedSet(new TreeSet<>(filling));
        this.types = List.copyOf(types);
        for (Type type : types) {
            if (type instanceof AssocType assoc) {
                assocs.put(assoc.name(), assoc);
            } else {
                objects.put(type.name(), (ObjectType) type);
            }
        }
    }

    /** Returns whether a type's number is one that a schema file can declare, and so is not built in. */
    public static boolean isDeclared(int type) {
        return type <= TYPES_MAX;
    }

    /** Counts the changes to a cluster's schema, from 1. */
    public int version() {
        return version;
    }

    /** In order of their numbers. */
    public List<Type> types() {
        return types;
    }

    /** The numbers of the new inverse types that do not have all of their edges yet. */
    public Set<Integer> filling() {
        return filling;
    }

    /** The percentage of each cache that is a type's own, with its inverse; 0 if it shares the rest. */
    public int arenaPercent(Type type) {
        return arenas.getOrDefault(type.number(), 0);
    }

    /** The first of the types that share an arena with this one. */
    public static int arenaOwner(Type type) {
        return type instanceof AssocType assoc && assoc.hasInverse()
                ? Math.min(assoc.number(), assoc.inverse())
                : type.number();
    }

    /** The percentage of each cache that all the arenas take. */
    public int arenasPercent() {
        return types.stream()
                .filter(type -> arenaOwner(type) == type.number())
                .mapToInt(this::arenaPercent)
                .sum();
    }

    /** The numbers of the types that have an inverse, those of load tests too. */
    public List<Integer> twoWayTypes() {
        return Stream.concat(types.stream(), LoadTestTypes.TYPES.stream())
                .filter(type -> type instanceof AssocType assoc && assoc.hasInverse())
                .map(Type::number)
                .toList();
    }

    List<Field> retiredFieldsOf(Type type) {
        return retired.getOrDefault(type.number(), List.of());
    }

    /** The next schema, in which a new inverse type can be used; this one if it already can. */
    public Schema filled(int type) {
        return filling.contains(type)
                ? new Schema(
                        version + 1,
                        types,
                        filling.stream().filter(other -> other != type).collect(Collectors.toSet()),
                        retired,
                        arenas)
                : this;
    }

    /** Refuses the use of a type whose lists would still be incomplete. */
    public void requireFilled(int type) {
        if (!filling.isEmpty() && filling.contains(type)) {
            throw TaoException.unavailable(type(type).name() + " is still being filled from the edges of "
                    + type(assocType(type).inverse()).name() + "; tao schema show says when it is ready");
        }
    }

    public void requireVersion(int least) {
        if (version < least) {
            throw new TaoException(ErrorCode.UNKNOWN_TYPE, "the schema is at version " + version + ", not " + least);
        }
    }

    public List<ObjectType> objectTypes() {
        return List.copyOf(objects.values());
    }

    public List<AssocType> assocTypes() {
        return List.copyOf(assocs.values());
    }

    public ObjectType objectType(String name) {
        return named(objects, ObjectType.class, "object", name);
    }

    public AssocType assocType(String name) {
        return named(assocs, AssocType.class, "association", name);
    }

    public ObjectType objectType(int number) {
        if (type(number) instanceof ObjectType object) {
            return object;
        }
        throw new TaoException(ErrorCode.UNKNOWN_TYPE, "type " + number + " is not an object type");
    }

    public AssocType assocType(int number) {
        if (type(number) instanceof AssocType assoc) {
            return assoc;
        }
        throw new TaoException(ErrorCode.UNKNOWN_TYPE, "type " + number + " is not an association type");
    }

    /** Whether a type that has rows was declared after this schema. */
    public boolean predates(int type) {
        return type > types.size() && isDeclared(type);
    }

    public Type type(int number) {
        if (number >= LoadTestTypes.FIRST_NUMBER && number < LoadTestTypes.FIRST_NUMBER + LoadTestTypes.TYPES.size()) {
            return LoadTestTypes.TYPES.get(number - LoadTestTypes.FIRST_NUMBER);
        }
        Type type = number >= 1 && number <= types.size() ? types.get(number - 1) : SystemTypes.type(number);
        if (type == null) {
            throw new TaoException(ErrorCode.UNKNOWN_TYPE, "the schema has no type numbered " + number);
        }
        return type;
    }

    /** The schema as nested maps in the shape of a schema file, with inverses and limits spelled out. */
    public Map<String, Object> describe() {
        Map<String, Object> objectTypes = new LinkedHashMap<>();
        objects.forEach((name, type) -> objectTypes.put(name, withArenaAndFields(type, new LinkedHashMap<>())));
        Map<String, Object> assocTypes = new LinkedHashMap<>();
        assocs.forEach((name, type) -> {
            Map<String, Object> entry = new LinkedHashMap<>();
            entry.put("from", type.from());
            entry.put("to", type.to());
            if (type.hasInverse()) {
                entry.put("inverse", type(type.inverse()).name());
            }
            entry.put("limit", type.limit());
            assocTypes.put(name, withArenaAndFields(type, entry));
        });
        Map<String, Object> all = new LinkedHashMap<>();
        all.put("objects", objectTypes);
        all.put("associations", assocTypes);
        return all;
    }

    /** Whether both declare the same things, in whatever order. */
    public boolean declaresSameAs(Schema other) {
        return describe().equals(other.describe());
    }

    public void write(ByteWriter out) {
        out.varint(version).list(filling, (type, to) -> to.varint(type)).varint(types.size());
        for (Type type : types) {
            out.string(type.name())
                    .list(type.fields(), Schema::writeField)
                    .varint(type.lastField())
                    .list(retiredFieldsOf(type), Schema::writeField)
                    .u8(arenaPercent(type))
                    .bool(type instanceof AssocType);
            if (type instanceof AssocType assoc) {
                out.string(assoc.from())
                        .string(assoc.to())
                        .varint(assoc.inverse())
                        .varint(assoc.limit());
            }
        }
    }

    public static Schema read(ByteReader in) {
        int version = in.small();
        Map<Integer, List<Field>> retired = new HashMap<>();
        Map<Integer, Integer> arenas = new HashMap<>();
        Set<Integer> filling = new HashSet<>(in.list(ByteReader::small));
        List<Type> types = new ArrayList<>();
        for (int number = 1, last = in.small(); number <= last; number++) {
            String name = in.string();
            List<Field> fields = List.copyOf(in.list(Schema::readField));
            int lastField = in.small();
            retired.put(number, List.copyOf(in.list(Schema::readField)));
            arenas.put(number, in.u8());
            types.add(
                    in.bool()
                            ? new AssocType(
                                    number, name, in.string(), in.string(), in.small(), in.small(), fields, lastField)
                            : new ObjectType(number, name, fields, lastField));
        }
        for (Type type : types) {
            if (type instanceof AssocType assoc && assoc.inverse() > types.size()) {
                throw new MalformedException("an inverse type is not in the schema");
            }
        }
        var schema = new Schema(version, types, filling, retired, arenas);
        if (schema.arenasPercent() > ARENAS_PERCENT_MAX) {
            throw new MalformedException("the arenas take too much of the cache");
        }
        return schema;
    }

    static String choices(Collection<String> names) {
        return names.isEmpty() ? "; it has none" : "; it has " + String.join(", ", names);
    }

    private static void writeField(Field field, ByteWriter out) {
        Object value = field.defaultValue();
        out.varint(field.number()).string(field.name()).numbered(field.type()).bool(value != null);
        if (value != null) {
            FieldCodec.writeValue(field.type(), value, out);
        }
    }

    private static Field readField(ByteReader in) {
        int number = in.small();
        if (number > FieldCodec.NUMBER_MAX) {
            throw new MalformedException("no field can be numbered " + number);
        }
        String name = in.string();
        FieldType type = in.numbered(FIELD_TYPES);
        return new Field(number, name, type, in.bool() ? FieldCodec.readValue(type, in) : null);
    }

    private Map<String, Object> withArenaAndFields(Type type, Map<String, Object> entry) {
        if (arenaPercent(type) > 0) {
            entry.put("arena", arenaPercent(type) + "%");
        }
        entry.put("fields", describeFields(type));
        return entry;
    }

    private static Map<String, Object> describeFields(Type type) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Field field : type.fields()) {
            Map<String, Object> entry = new LinkedHashMap<>();
            entry.put("type", field.type().label());
            Object value = field.defaultValue();
            if (value != null) {
                entry.put(
                        "default",
                        value instanceof byte[] bytes
                                ? Base64.getEncoder().encodeToString(bytes)
                                : field.type() == FieldType.ID ? value.toString() : value);
            }
            fields.put(field.name(), entry);
        }
        return fields;
    }

    private static <T> T named(Map<String, T> types, Class<T> typeClass, String kind, String name) {
        T type = types.get(name);
        if (type == null && typeClass.isInstance(LoadTestTypes.BY_NAME.get(name))) {
            type = typeClass.cast(LoadTestTypes.BY_NAME.get(name));
        }
        if (type == null) {
            throw new TaoException(
                    ErrorCode.UNKNOWN_TYPE,
                    "the schema has no " + kind + " type " + TaoException.quote(name) + choices(types.keySet()));
        }
        return type;
    }
}
