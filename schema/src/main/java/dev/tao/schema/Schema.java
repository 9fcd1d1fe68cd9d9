package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every declared type, by name and by number. Immutable. */
public final class Schema {
    /** Declared types are numbered from 1 up to this. Higher numbers are for the types that every cluster has. */
    public static final int TYPES_MAX = 31_999;

    /** The rest of the cache is for the other types, and for objects that are read without a type. */
    static final int ARENAS_PERCENT_MAX = 90;

    /**
     * What is kept of a schema that has attributes or field types from a later release.
     *
     * @param encoded the schema as it was read, so that passing it on or storing it loses nothing
     * @param unsupportedTypes those with an unknown field type, or an unknown attribute that must not be ignored
     */
    record FromLaterRelease(Blob encoded, Set<Integer> unsupportedTypes) {}

    private final int version;
    private final List<Type> types;
    private final SortedSet<Integer> filling;

    /** Retired fields, by type number. They are kept so that retiring a field by mistake can be undone. */
    private final Map<Integer, List<Field>> retired;

    /** By type number, the percentage of each cache that is set aside for it. A type and its inverse share theirs. */
    private final Map<Integer, Integer> arenas;

    private final @Nullable FromLaterRelease later;
    private final Map<String, ObjectType> objects = new LinkedHashMap<>();
    private final Map<String, AssocType> assocs = new LinkedHashMap<>();

    Schema(List<Type> types, Map<Integer, Integer> arenas) {
        this(1, types, Set.of(), Map.of(), arenas, null);
    }

    /** The types must be numbered 1, 2, 3 and so on. */
    Schema(
            int version,
            List<Type> types,
            Set<Integer> filling,
            Map<Integer, List<Field>> retired,
            Map<Integer, Integer> arenas,
            @Nullable FromLaterRelease later) {
        this.later = later;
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

    /** Returns the numbers of the types that have an inverse, built-in ones included. */
    public List<Integer> twoWayTypes() {
        return Stream.concat(types.stream(), LoadTestTypes.TYPES.stream())
                .filter(type -> type instanceof AssocType assoc && assoc.hasInverse())
                .map(Type::number)
                .toList();
    }

    List<Field> retiredFieldsOf(Type type) {
        return retired.getOrDefault(type.number(), List.of());
    }

    /** Returns the next version, in which a new inverse type can be used, or this one if it already can. */
    public Schema filled(int type) {
        if (!filling.contains(type)) {
            return this;
        }
        requireFullyKnown();
        return new Schema(
                version + 1,
                types,
                filling.stream().filter(other -> other != type).collect(Collectors.toSet()),
                retired,
                arenas,
                null);
    }

    /** Returns false if the schema has attributes or field types that only a later release knows. */
    public boolean isFullyKnown() {
        return later == null;
    }

    /** Refuses to derive another schema, or a file, from this one if that would drop what a later release added. */
    void requireFullyKnown() {
        if (later != null) {
            throw TaoException.unavailable("the schema uses features of a newer tao than this one; upgrade tao");
        }
    }

    /** Refuses a type whose rows this release cannot commit or export correctly. Its known fields can still be read. */
    public void requireSupported(int type) {
        if (later != null && later.unsupportedTypes().contains(type)) {
            throw TaoException.unavailable(
                    type(type).name() + " uses features of a newer tao than this one; upgrade tao");
        }
    }

    /** Refuses the use of a type whose lists would still be incomplete. */
    public void requireFilled(int type) {
        if (!filling.isEmpty() && filling.contains(type)) {
            throw TaoException.unavailable(type(type).name() + " is still being filled from the edges of "
                    + type(assocType(type).inverse()).name() + "; tao schema show says when it is ready");
        }
    }

    /** Throws {@link ErrorCode#UNKNOWN_TYPE} if this schema is older than a version. */
    public void requireVersion(int least) {
        if (version < least) {
            throw new TaoException(ErrorCode.UNKNOWN_TYPE, "the schema is at version " + version + ", not " + least);
        }
    }

    /** Returns the declared object types. */
    public List<ObjectType> objectTypes() {
        return List.copyOf(objects.values());
    }

    /** Returns the declared association types, inverses included. */
    public List<AssocType> assocTypes() {
        return List.copyOf(assocs.values());
    }

    /** Returns the object type of that name, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
    public ObjectType objectType(String name) {
        return named(objects, ObjectType.class, "object", name);
    }

    /** Returns the association type of that name, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
    public AssocType assocType(String name) {
        return named(assocs, AssocType.class, "association", name);
    }

    /** Returns the object type of that number, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
    public ObjectType objectType(int number) {
        if (type(number) instanceof ObjectType object) {
            return object;
        }
        throw new TaoException(ErrorCode.UNKNOWN_TYPE, "type " + number + " is not an object type");
    }

    /** Returns the association type of that number, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
    public AssocType assocType(int number) {
        if (type(number) instanceof AssocType assoc) {
            return assoc;
        }
        throw new TaoException(ErrorCode.UNKNOWN_TYPE, "type " + number + " is not an association type");
    }

    /** Returns whether a type's number belongs to a type that a later version of the schema declared. */
    public boolean predates(int type) {
        return type > types.size() && isDeclared(type);
    }

    /** Returns the declared or built-in type of that number, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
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

    /** Writes the stored and wire form. For tao's own use. */
    public void write(ByteWriter out) {
        out.blob(later == null ? SchemaCodec.encode(this) : later.encoded());
    }

    /** Reads what {@link #write} wrote. For tao's own use. */
    public static Schema read(ByteReader in) {
        return SchemaCodec.decode(in.blob());
    }

    private static String choices(Collection<String> names) {
        return names.isEmpty() ? "; it has none" : "; it has " + String.join(", ", names);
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

    static TaoException noSuchField(Type type, String name) {
        return TaoException.invalid(type.name() + " has no field " + TaoException.quote(name)
                + choices(type.fields().stream().map(Field::name).toList()));
    }
}
