package dev.tao.schema;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A schema's indexes, those that are being filled included. Immutable. */
public final class Indexes {
    private final List<Type> types;
    private final Map<Integer, Index> byNumber = new TreeMap<>();
    private final Map<Integer, List<UniqueIndex>> uniques = new HashMap<>();
    private final Map<Integer, List<SumIndex>> sums = new HashMap<>();
    private final Map<Integer, ExpiryIndex> expiries = new HashMap<>();
    private final Map<Integer, List<ListIndex>> listsByInput = new HashMap<>();
    private final BitSet inputs = new BitSet();

    /** {@code types} has every number's type, in order. */
    Indexes(List<Type> types, Map<Integer, IndexDefinition> definitions) {
        this.types = types;
        // Sums come first, since lists refer to them.
        definitions.forEach((number, definition) -> {
            if (definition.kind() == IndexDefinition.Kind.SUM) {
                add(number, definition);
            }
        });
        definitions.forEach((number, definition) -> {
            if (definition.kind() != IndexDefinition.Kind.SUM) {
                add(number, definition);
            }
        });
    }

    /** Returns them in order of number. */
    public Collection<Index> all() {
        return List.copyOf(byNumber.values());
    }

    /** Returns those of one kind, in order of number. */
    public <T extends Index> Stream<T> all(Class<T> kind) {
        return byNumber.values().stream().filter(kind::isInstance).map(kind::cast);
    }

    /** Returns the index with a number, or null if that is a type's or the index was removed. */
    public @Nullable Index get(int number) {
        return byNumber.get(number);
    }

    /** Whether any index is kept from the rows of a type. */
    public boolean dependOn(int type) {
        return inputs.get(type);
    }

    public List<UniqueIndex> uniqueKeysOf(int type) {
        return uniques.getOrDefault(type, List.of());
    }

    /** Returns a field's unique keys, oldest first. There are two while one is being filled to replace the other. */
    List<UniqueIndex> uniqueKeysOn(Type type, Field field) {
        return uniqueKeysOf(type.number()).stream()
                .filter(key -> key.field().number() == field.number())
                .toList();
    }

    public List<SumIndex> sumsOf(int type) {
        return sums.getOrDefault(type, List.of());
    }

    public @Nullable ExpiryIndex expiryOf(int type) {
        return expiries.get(type);
    }

    /** Refuses fields, already known to fit their type, whose expiry is surely a mistake. */
    public void verify(int type, Blob data) {
        ExpiryIndex expiry = dependOn(type) ? expiries.get(type) : null;
        if (expiry != null) {
            expiry.requireMilliseconds(data);
        }
    }

    /** Returns the lists whose entries a row of this type can move, hidden ones included. */
    public List<ListIndex> listsFedBy(int type) {
        return listsByInput.getOrDefault(type, List.of());
    }

    /** Returns the hidden list of the objects that refer to an id by a field, if the field has {@code on_erase}. */
    public Optional<ListIndex> referrersBy(Reference reference) {
        return listsFedBy(reference.type()).stream()
                .filter(list ->
                        list.isHidden() && requireNonNull(list.perField()).number() == reference.field())
                .findFirst();
    }

    private void add(int number, IndexDefinition definition) {
        Index index = switch (definition.kind()) {
            case UNIQUE, UNIQUE_IGNORING_CASE -> addUniqueKey(number, definition);
            case SUM -> addSum(number, definition);
            case EXPIRY -> addExpiry(number, definition);
            case LIST, REFERRERS -> addList(number, definition);
        };
        byNumber.put(number, index);
        inputs.set(definition.source());
    }

    private Index addUniqueKey(int number, IndexDefinition definition) {
        ObjectType source = type(definition.source(), ObjectType.class);
        var key = new UniqueIndex(
                number,
                source,
                field(source, definition.field()),
                definition.kind() == IndexDefinition.Kind.UNIQUE_IGNORING_CASE);
        uniques.computeIfAbsent(source.number(), first -> new ArrayList<>()).add(key);
        return key;
    }

    private Index addSum(int number, IndexDefinition definition) {
        AssocType source = type(definition.source(), AssocType.class);
        var sum = new SumIndex(number, source, field(source, definition.field()));
        sums.computeIfAbsent(source.number(), first -> new ArrayList<>()).add(sum);
        return sum;
    }

    private Index addExpiry(int number, IndexDefinition definition) {
        Type source = type(definition.source(), Type.class);
        var expiry = new ExpiryIndex(number, source, field(source, definition.field()));
        expiries.put(source.number(), expiry);
        return expiry;
    }

    private Index addList(int number, IndexDefinition definition) {
        ObjectType source = type(definition.source(), ObjectType.class);
        Field perField = definition.field() == 0 ? null : field(source, definition.field());
        boolean isHidden = definition.kind() == IndexDefinition.Kind.REFERRERS;
        AssocType byList = definition.byList() == 0 ? null : type(definition.byList(), AssocType.class);
        var list = new ListIndex(
                number,
                isHidden
                        ? "the on_erase of " + source.name() + "."
                                + field(source, definition.field()).name()
                        : type(number, AssocType.class).name(),
                source,
                isHidden,
                perField,
                definition.perList() == 0 ? null : type(definition.perList(), AssocType.class),
                byList != null || definition.byField() == 0 ? null : field(source, definition.byField()),
                byList,
                byList == null || definition.byField() == 0 ? null : sum(byList, definition.byField()),
                definition.unless().stream().map(field -> field(source, field)).toList());
        Stream.of(definition.source(), definition.perList(), definition.byList())
                .filter(input -> input != 0)
                .distinct()
                .forEach(input -> {
                    listsByInput
                            .computeIfAbsent(input, first -> new ArrayList<>())
                            .add(list);
                    inputs.set(input);
                });
        return list;
    }

    private <T extends Type> T type(int number, Class<T> kind) {
        if (number < 1 || number > types.size() || !kind.isInstance(types.get(number - 1))) {
            throw missing("type");
        }
        return kind.cast(types.get(number - 1));
    }

    private SumIndex sum(AssocType type, int field) {
        return sumsOf(type.number()).stream()
                .filter(sum -> sum.field().number() == field)
                .findFirst()
                .orElseThrow(() -> missing("sum"));
    }

    private static Field field(Type type, int number) {
        return type.findField(number).orElseThrow(() -> missing("field"));
    }

    private static MalformedException missing(String what) {
        return new MalformedException("an index names a " + what + " that is not in the schema");
    }
}
