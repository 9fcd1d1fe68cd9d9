package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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
    record FromLaterRelease(Blob encoded, Set<Integer> unsupportedTypes, Set<Integer> unknownIndexes) {}

    private final int version;
    private final Declarations declarations;
    private final List<Type> allTypes;
    private final TypeStates states;
    private final Indexes indexes;
    private final Tables tables;
    private final @Nullable FromLaterRelease later;
    private final Map<String, ObjectType> objects = new LinkedHashMap<>();
    private final Map<String, AssocType> assocs = new LinkedHashMap<>();
    private final Map<String, AssocType> lists = new LinkedHashMap<>();
    private final BitSet declaredTypes = new BitSet();

    Schema(Declarations declarations) {
        this(1, declarations, TypeStates.NONE, null);
    }

    Schema(int version, Declarations declarations, TypeStates states, @Nullable FromLaterRelease later) {
        this.version = version;
        this.declarations = declarations;
        this.allTypes = List.copyOf(declarations.types());
        this.states = states;
        this.later = later;
        Map<Integer, IndexDefinition> inUse = new TreeMap<>(declarations.definitions());
        inUse.keySet().removeAll(states.removed());
        this.indexes = new Indexes(allTypes, inUse);
        this.tables = new Tables(allTypes, declarations.tables(), indexes);
        allTypes.stream().filter(type -> !isRemoved(type.number())).forEach(this::addName);
    }

    private void addName(Type type) {
        Index index = indexes.get(type.number());
        if (index instanceof ListIndex list && !list.isHidden()) {
            lists.put(type.name(), (AssocType) type);
        } else if (index == null && (later == null || !later.unknownIndexes().contains(type.number()))) {
            declaredTypes.set(type.number());
            if (type instanceof AssocType assoc) {
                assocs.put(assoc.name(), assoc);
            } else {
                objects.put(type.name(), (ObjectType) type);
            }
        }
    }

    /** Returns whether a number is in the range that a schema gives out, and so is not a built-in type's. */
    public static boolean isInDeclaredRange(int type) {
        return type <= TYPES_MAX;
    }

    /** Returns whether a number is that of one of the {@link #types}. */
    public boolean declares(int type) {
        return declaredTypes.get(type);
    }

    /** Counts the changes to a cluster's schema, from 1. */
    public int version() {
        return version;
    }

    /** Returns the declared types of objects and associations, in order of their numbers. */
    public List<Type> types() {
        return allTypes.stream().filter(type -> declares(type.number())).toList();
    }

    /** Returns the lists that the cluster keeps. They are read as association types are, and {@link #assocType} finds them. */
    public List<AssocType> lists() {
        return List.copyOf(lists.values());
    }

    /** Returns all that can be read as a list. */
    public List<AssocType> assocTypesAndLists() {
        return Stream.concat(assocTypes().stream(), lists().stream()).toList();
    }

    /** Returns the highest number that a type or an index has ever had. */
    public int lastNumber() {
        return allTypes.size();
    }

    /** Returns the unique keys, sums, lists and expiries. */
    public Indexes indexes() {
        return indexes;
    }

    /** Returns the tables that types mirror. */
    public Tables tables() {
        return tables;
    }

    /** Returns the fields that are declared with {@code ref}. */
    public List<Reference> references() {
        return declarations.references();
    }

    /** Returns what a field refers to, if it is declared with {@code ref}. */
    public Optional<Reference> referenceIn(Type type, Field field) {
        return references().stream()
                .filter(reference -> reference.type() == type.number() && reference.field() == field.number())
                .findFirst();
    }

    /** Returns what messages call a type or an index. */
    public String nameOf(int number) {
        Index index = indexes.get(number);
        if (index != null) {
            return index.name();
        }
        IndexDefinition removed = declarations.definitions().get(number);
        return removed == null ? type(number).name() : removed.formerName(type(number), type(removed.source()));
    }

    /** The numbers of the new inverse types and indexes that do not have all of their rows yet. */
    public Set<Integer> filling() {
        return states.filling();
    }

    /** The numbers of the removed types and indexes whose rows are still being deleted. */
    public Set<Integer> clearing() {
        return states.clearing();
    }

    /** Says, by its number, why each unique key that could not be filled was removed. The next change of the schema forgets it. */
    public Map<Integer, String> calledOff() {
        return states.calledOff();
    }

    /** Returns whether a number belongs to a type or an index that is no longer declared. */
    public boolean isRemoved(int type) {
        return !states.removed().isEmpty() && states.removed().contains(type);
    }

    /** The numbers of all the types and indexes that are no longer declared. */
    public Set<Integer> removed() {
        return states.removed();
    }

    /** Returns whether any version of the schema has had an index. */
    public boolean hasHadIndexes() {
        return !declarations.definitions().isEmpty();
    }

    /** Returns whether any version of the schema has had a field with {@code on_erase}. */
    public boolean hasHadOnErase() {
        return declarations.definitions().values().stream()
                .anyMatch(definition -> definition.kind() == IndexDefinition.Kind.REFERRERS);
    }

    /** Returns whether a number is a sum's, even a removed one's. */
    public boolean isSum(int number) {
        IndexDefinition definition = declarations.definitions().get(number);
        return definition != null && definition.kind() == IndexDefinition.Kind.SUM;
    }

    /** Returns whether a number is that of an expiry, even a removed one, of edges that still have an inverse. */
    public boolean isExpiryOfTwoWayType(int number) {
        IndexDefinition definition = declarations.definitions().get(number);
        return definition != null
                && definition.kind() == IndexDefinition.Kind.EXPIRY
                && twoWayTypes().contains(definition.source());
    }

    /** The percentage of each cache that is a type's own, with its inverse; 0 if it shares the rest. */
    public int arenaPercent(Type type) {
        return declarations.arenas().getOrDefault(type.number(), 0);
    }

    /** The first of the types that share an arena with this one. */
    public static int arenaOwner(Type type) {
        return type instanceof AssocType assoc && assoc.hasInverse()
                ? Math.min(assoc.number(), assoc.inverse())
                : type.number();
    }

    /** The percentage of each cache that all the arenas take. */
    public int arenasPercent() {
        return allTypes.stream()
                .filter(type -> arenaOwner(type) == type.number())
                .mapToInt(this::arenaPercent)
                .sum();
    }

    /** Returns the numbers of the types that have an inverse, built-in ones included. */
    public List<Integer> twoWayTypes() {
        return Stream.concat(types().stream(), LoadTestTypes.TYPES.stream())
                .filter(type -> type instanceof AssocType assoc && assoc.hasInverse())
                .map(Type::number)
                .toList();
    }

    List<Field> retiredFieldsOf(Type type) {
        return declarations.retired().getOrDefault(type.number(), List.of());
    }

    Declarations declarations() {
        return declarations;
    }

    TypeStates states() {
        return states;
    }

    /** Returns the next version, in which a new inverse type or index can be used, or this one if it is not being filled. */
    public Schema filled(int type) {
        if (!filling().contains(type)) {
            return this;
        }
        TypeStates filled = states.afterFilling(type);
        if (indexes.get(type) instanceof UniqueIndex key) {
            int oldest = indexes.uniqueKeysOn(key.source(), key.field()).get(0).number();
            return next(oldest == type ? filled : filled.afterRemoving(oldest));
        }
        return next(filled);
    }

    /** Returns the next version, without a unique key that could not be filled, or this one if it is not being filled. */
    public Schema callOff(int uniqueKey, String reason) {
        return filling().contains(uniqueKey) ? next(states.afterCallingOff(uniqueKey, reason)) : this;
    }

    /** Returns the next version, which knows that a removed type has no rows left, or this one if it already does. */
    public Schema cleared(int type) {
        return clearing().contains(type) ? next(states.afterClearing(type)) : this;
    }

    /** Returns this schema as the successor of another, so that GraphQL renames nothing. */
    Schema keepingNamesOf(Schema old) {
        return new Schema(version, declarations.withGraphQlNames(GraphQlNames.toStore(old, this)), states, null);
    }

    private Schema next(TypeStates changed) {
        requireFullyKnown();
        return new Schema(version + 1, declarations, changed, null);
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

    /** Refuses the use of a type or an index that does not have all of its rows: not yet, or no longer. */
    public void requireFilled(int type) {
        if (isRemoved(type)) {
            throw new TaoException(ErrorCode.UNKNOWN_TYPE, type(type).name() + " has been removed from the schema");
        }
        if (!filling().isEmpty() && filling().contains(type)) {
            Index index = indexes.get(type);
            throw TaoException.unavailable(nameOf(type) + " is still being filled from the "
                    + (index == null
                            ? "edges of " + type(assocType(type).inverse()).name()
                            : "rows of " + index.source().name())
                    + "; tao schema show says when it is ready");
        }
    }

    /** Refuses a client's read of a type that is not {@linkplain #requireFilled filled}, or whose rows are not committed yet. */
    public void requireReadable(int type) {
        if (type == SystemTypes.INTENTS) {
            throw new TaoException(ErrorCode.FORBIDDEN, "only the cluster itself may read intents");
        }
        requireFilled(type);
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
        return named(objects, ObjectType.class, "object", name, Set.of());
    }

    /** Returns the association type or the list of that name, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
    public AssocType assocType(String name) {
        AssocType list = lists.get(name);
        return list == null ? named(assocs, AssocType.class, "association", name, lists.keySet()) : list;
    }

    /** Returns the unique key on a declared field, or throws {@link ErrorCode#UNKNOWN_TYPE} if it has none. */
    public UniqueIndex uniqueKey(String type, String field) {
        ObjectType source = objectType(type);
        return indexes.uniqueKeysOn(source, source.field(field)).stream()
                .findFirst()
                .orElseThrow(() -> new TaoException(
                        ErrorCode.UNKNOWN_TYPE,
                        type + " has no unique field " + TaoException.quote(field)
                                + choices(indexes.uniqueKeysOf(source.number()).stream()
                                        .map(key -> key.field().name())
                                        .distinct()
                                        .toList())));
    }

    /** Returns whether another key on the same field is being filled, and will take this one's place. */
    public boolean isBeingReplaced(UniqueIndex key) {
        return !filling().isEmpty()
                && indexes.uniqueKeysOn(key.source(), key.field()).size() > 1;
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
        return type > allTypes.size() && isInDeclaredRange(type);
    }

    /** Returns the declared or built-in type of that number, or throws {@link ErrorCode#UNKNOWN_TYPE}. */
    public Type type(int number) {
        if (number >= LoadTestTypes.FIRST_NUMBER && number < LoadTestTypes.FIRST_NUMBER + LoadTestTypes.TYPES.size()) {
            return LoadTestTypes.TYPES.get(number - LoadTestTypes.FIRST_NUMBER);
        }
        Type type = number >= 1 && number <= allTypes.size() ? allTypes.get(number - 1) : SystemTypes.type(number);
        if (type == null) {
            throw new TaoException(ErrorCode.UNKNOWN_TYPE, "the schema has no type numbered " + number);
        }
        return type;
    }

    /** The schema as nested maps in the shape of a schema file, with inverses and limits spelled out. */
    public Map<String, Object> describe() {
        return SchemaDescription.of(this);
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

    private static <T> T named(
            Map<String, T> types, Class<T> typeClass, String kind, String name, Set<String> alsoNamed) {
        T type = types.get(name);
        if (type == null && typeClass.isInstance(LoadTestTypes.BY_NAME.get(name))) {
            type = typeClass.cast(LoadTestTypes.BY_NAME.get(name));
        }
        if (type == null) {
            throw new TaoException(
                    ErrorCode.UNKNOWN_TYPE,
                    "the schema has no " + kind + " type " + TaoException.quote(name)
                            + choices(Stream.concat(types.keySet().stream(), alsoNamed.stream())
                                    .toList()));
        }
        return type;
    }

    static TaoException noSuchField(Type type, String name) {
        return TaoException.invalid(type.name() + " has no field " + TaoException.quote(name)
                + choices(type.fields().stream().map(Field::name).toList()));
    }
}
