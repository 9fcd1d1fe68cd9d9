package dev.tao.schema;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The part of a {@link SchemaChange} that concerns indexes and references. An index whose definition is unchanged keeps its number and its
 * rows. Any other is removed, and a new one is filled under a new number.
 */
final class IndexChange {
    private final Schema stored;
    private final Schema declared;
    private final UnaryOperator<Type> planned;
    private final Map<Integer, Type> types = new TreeMap<>();
    private final Map<Integer, IndexDefinition> definitions;
    private final List<Reference> references = new ArrayList<>();
    private final Set<Integer> toFill = new TreeSet<>();
    private final Set<Integer> removed = new TreeSet<>();
    private final List<String> differences = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();
    private int lastNumber;

    /** {@code planned} gives a declared type as the new schema will have it. New indexes are numbered past {@code lastNumber}. */
    IndexChange(Schema stored, Schema declared, UnaryOperator<Type> planned, int lastNumber) {
        this.stored = stored;
        this.declared = declared;
        this.planned = planned;
        this.lastNumber = lastNumber;
        this.definitions = new TreeMap<>(stored.declarations().definitions());
        declared.types().forEach(type -> type.fields().forEach(field -> placeReference(type, field)));
        declared.indexes().all().forEach(this::place);
        stored.indexes().all().stream()
                .filter(index -> !types.containsKey(index.number()) && !awaitsItsReplacement(index))
                .forEach(index -> {
                    removed.add(index.number());
                    differences.add("- " + label(index));
                });
    }

    /** A unique key stays until its replacement is filled, since that may be called off. {@link Schema#filled} removes it. */
    private boolean awaitsItsReplacement(Index old) {
        return old instanceof UniqueIndex key
                && !stored.filling().contains(key.number())
                && types.keySet().stream()
                        .filter(number ->
                                toFill.contains(number) || stored.filling().contains(number))
                        .map(number -> requireNonNull(definitions.get(number)))
                        .anyMatch(next -> next.isUniqueKey()
                                && next.source() == key.source().number()
                                && next.field() == key.field().number());
    }

    /** Returns the types of the declared indexes, by number. */
    Map<Integer, Type> types() {
        return types;
    }

    Map<Integer, IndexDefinition> definitions() {
        return definitions;
    }

    List<Reference> references() {
        return references;
    }

    Set<Integer> toFill() {
        return toFill;
    }

    Set<Integer> removed() {
        return removed;
    }

    List<String> differences() {
        return differences;
    }

    List<String> refusals() {
        return refusals;
    }

    private void placeReference(Type type, Field field) {
        Type next = planned.apply(type);
        Field nextField = next.field(field.name());
        Optional<Reference> wanted = declared.referenceIn(type, field)
                .map(reference ->
                        new Reference(next.number(), nextField.number(), reference.target(), reference.onErase()));
        wanted.ifPresent(references::add);
        Optional<Reference> old = stored.referenceIn(next, nextField);
        if (!old.equals(wanted) && stored.declares(next.number())) {
            differences.add("~ field %s.%s: %s becomes %s%s"
                    .formatted(
                            type.name(),
                            field.name(),
                            describe(old),
                            describe(wanted),
                            old.isPresent() == wanted.isPresent()
                                    ? ""
                                    : "; GraphQL then gives " + (wanted.isPresent() ? "its object" : "its id")));
        }
    }

    private void place(Index index) {
        IndexDefinition wanted =
                renumbered(requireNonNull(declared.declarations().definitions().get(index.number())));
        AssocType type = declared.assocType(index.number());
        boolean isList = wanted.kind() == IndexDefinition.Kind.LIST;
        Optional<Index> same = stored.indexes().all().stream()
                .filter(old -> wanted.equals(definitions.get(old.number()))
                        && old.name().equals(index.name()))
                .findFirst();
        int number = same.map(Index::number).orElseGet(() -> ++lastNumber);
        definitions.put(number, wanted);
        types.put(
                number,
                isList
                        ? new AssocType(
                                number, type.name(), type.from(), type.to(), AssocType.ONE_WAY, type.limit(), List.of())
                        : wanted.hiddenType(number));
        if (same.isPresent()) {
            compare(same.get(), index, type.limit());
        } else if (mayHaveRows(index.source())) {
            toFill.add(number);
            differences.add("+ " + label(index) + ", which is filled from the stored rows");
        } else {
            differences.add("+ " + label(index));
        }
    }

    /** A new inverse gets the rows of the type that it is added to. */
    private boolean mayHaveRows(Type source) {
        Type next = planned.apply(source);
        return stored.declares(next.number()) || (next instanceof AssocType assoc && stored.declares(assoc.inverse()));
    }

    private void compare(Index old, Index next, int limit) {
        int oldLimit = stored.assocType(old.number()).limit();
        if (oldLimit != limit) {
            differences.add("~ %s: limit %d becomes %d".formatted(old.name(), oldLimit, limit));
        }
        fieldsOf(old)
                .filter(field -> !Objects.deepEquals(
                        field.defaultValue(), next.source().field(field.name()).defaultValue()))
                .forEach(field -> refusals.add("the default of %s.%s cannot change while %s uses it; remove that first"
                        .formatted(old.source().name(), field.name(), label(old))));
    }

    /** Returns the fields whose defaults an index's rows depend on. The other kinds allow none. */
    private static Stream<Field> fieldsOf(Index index) {
        if (index instanceof ListIndex list) {
            return Stream.of(
                            Stream.ofNullable(list.perField()),
                            Stream.ofNullable(list.byField()),
                            list.unless().stream())
                    .flatMap(fields -> fields);
        }
        return index instanceof SumIndex sum ? Stream.of(sum.field()) : Stream.empty();
    }

    /** Turns the file's numbers into those of the stored schema. */
    private IndexDefinition renumbered(IndexDefinition definition) {
        int source = definition.source();
        return new IndexDefinition(
                definition.kind(),
                typeNumber(source),
                fieldNumber(source, definition.field()),
                typeNumber(definition.perList()),
                typeNumber(definition.byList()),
                fieldNumber(definition.byList() == 0 ? source : definition.byList(), definition.byField()),
                definition.unless().stream()
                        .map(field -> fieldNumber(source, field))
                        .sorted()
                        .toList());
    }

    private int typeNumber(int inFile) {
        return inFile == 0 ? 0 : planned.apply(declared.type(inFile)).number();
    }

    private int fieldNumber(int typeInFile, int inFile) {
        Type type = declared.type(typeInFile);
        return type.findField(inFile)
                .map(field -> planned.apply(type).field(field.name()).number())
                .orElse(0);
    }

    private static String label(Index index) {
        return index instanceof ListIndex list && !list.isHidden() ? "the list " + list.name() : index.name();
    }

    private static String describe(Optional<Reference> reference) {
        return reference
                .map(to ->
                        "ref " + to.target() + " with on_erase " + to.onErase().label())
                .orElse("no ref");
    }
}
