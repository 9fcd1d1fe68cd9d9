package dev.tao.schema;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The change from a stored schema to the one that a file declares. Types and fields keep their numbers and no number is
 * reused, so stored rows read as before.
 *
 * @param result the new schema, or the stored one if there is no difference
 * @param differences a line of text for each
 */
public record SchemaChange(Schema result, List<String> differences) {
    /**
     * Plans the change. If any differences would misread or orphan stored data, it throws and names them all.
     *
     * @param toDelete types that may be missing from {@code declared}, and are then removed with all of their rows
     */
    public static SchemaChange between(Schema stored, Schema declared, Set<String> toDelete) {
        stored.requireFullyKnown();
        declared.requireFullyKnown();
        return new Planner(stored, declared, toDelete).plan();
    }

    private static final class Planner {
        private final Schema stored;
        private final Schema declared;
        private final Map<String, Integer> numbers = new HashMap<>();
        private final Map<Integer, Type> planned = new TreeMap<>();
        private final Map<Integer, List<Field>> retired = new HashMap<>();
        private final Map<Integer, Integer> arenas = new HashMap<>();
        private final Map<Integer, TableMapping> tables = new HashMap<>();
        private final Set<String> toDelete;
        private final Set<Integer> filling;
        private final Set<Integer> removed = new TreeSet<>();
        private int lastNumber;
        private final List<String> differences = new ArrayList<>();
        private final List<String> refusals = new ArrayList<>();

        Planner(Schema stored, Schema declared, Set<String> toDelete) {
            this.toDelete = toDelete;
            this.lastNumber = stored.lastNumber();
            this.stored = stored;
            this.declared = declared;
            this.filling = new TreeSet<>(stored.filling());
        }

        SchemaChange plan() {
            stored.types().forEach(type -> numbers.put(label(type), type.number()));
            declared.types().forEach(type -> numbers.computeIfAbsent(label(type), first -> ++lastNumber));
            declared.types().forEach(this::place);
            List<Type> missing = stored.types().stream()
                    .filter(type -> !planned.containsKey(type.number()))
                    .toList();
            missing.forEach(this::remove);
            toDelete.stream()
                    .filter(name -> declared.types().stream()
                                    .anyMatch(type -> type.name().equals(name))
                            && missing.stream().noneMatch(type -> type.name().equals(name)))
                    .sorted()
                    .forEach(name -> refusals.add(name + " is to be deleted, but the file still declares it"));
            refuseIfAny(refusals);

            var indexes =
                    new IndexChange(stored, declared, type -> requireNonNull(planned.get(numberOf(type))), lastNumber);
            refuseIfAny(indexes.refusals());
            differences.addAll(indexes.differences());
            return new SchemaChange(
                    differences.isEmpty() ? stored : next(indexes).keepingNamesOf(stored), List.copyOf(differences));
        }

        private Schema next(IndexChange indexes) {
            planned.putAll(indexes.types());
            stored.declarations().types().forEach(type -> planned.putIfAbsent(type.number(), type));
            if (planned.size() > Schema.TYPES_MAX) {
                throw TaoException.invalid("a schema holds at most " + Schema.TYPES_MAX
                        + " types and indexes, counting those that were removed");
            }
            removed.addAll(indexes.removed());
            filling.addAll(indexes.toFill());
            filling.removeAll(removed);
            return new Schema(
                    stored.version() + 1,
                    new Declarations(
                            List.copyOf(planned.values()),
                            retired,
                            arenas,
                            indexes.definitions(),
                            indexes.references(),
                            tables,
                            Map.of()),
                    new TypeStates(
                            filling, withRemoved(stored.states().removed()), withRemoved(stored.clearing()), Map.of()),
                    null);
        }

        private Set<Integer> withRemoved(Set<Integer> types) {
            return Stream.concat(types.stream(), removed.stream()).collect(Collectors.toSet());
        }

        /** A type and its inverse go together, under either name. */
        private void remove(Type type) {
            boolean isNamed = toDelete.contains(type.name())
                    || (type instanceof AssocType assoc
                            && assoc.hasInverse()
                            && toDelete.contains(stored.type(assoc.inverse()).name()));
            if (isNamed) {
                removed.add(type.number());
                differences.add("- " + label(type) + ", and all of its rows");
            } else {
                refusals.add(label(type)
                        + " is missing, and a type cannot be renamed; to remove it with all of its rows, give tao schema apply --delete "
                        + type.name());
            }
        }

        private static void refuseIfAny(List<String> reasons) {
            if (!reasons.isEmpty()) {
                throw TaoException.invalid(
                        "the stored data would be misread, so nothing was changed: " + String.join("; ", reasons));
            }
        }

        private void place(Type type) {
            int number = numberOf(type);
            Type old = storedAs(type);
            if (old == null) {
                differences.add("+ " + label(type));
            } else if (stored.arenaPercent(old) != declared.arenaPercent(type)) {
                differences.add("~ %s: arena %s becomes %s"
                        .formatted(type.name(), arenaOf(stored, old), arenaOf(declared, type)));
            }
            arenas.put(number, declared.arenaPercent(type));
            placeTable(type, number);
            // An edge and its inverse hold the same bytes, so a new inverse numbers its fields as the existing type
            // does.
            Type model = old == null && type instanceof AssocType assoc && assoc.hasInverse()
                    ? storedAs(declared.type(assoc.inverse()))
                    : old;
            List<Field> fields = model == null ? type.fields() : fields(model, type, old != null);
            int lastField =
                    fields.stream().mapToInt(Field::number).reduce(model == null ? 0 : model.lastField(), Math::max);
            if (model != null) {
                retired.put(
                        number,
                        Stream.concat(stored.retiredFieldsOf(model).stream(), model.fields().stream())
                                .filter(past -> fields.stream().noneMatch(field -> field.number() == past.number()))
                                .toList());
            }
            if (!(type instanceof AssocType assoc)) {
                planned.put(number, new ObjectType(number, type.name(), fields, lastField));
                return;
            }
            var next = new AssocType(
                    number,
                    type.name(),
                    assoc.from(),
                    assoc.to(),
                    assoc.hasInverse() ? numberOf(declared.type(assoc.inverse())) : AssocType.ONE_WAY,
                    assoc.limit(),
                    fields,
                    lastField);
            planned.put(number, next);
            if (old != null) {
                compare((AssocType) old, next, assoc);
            }
        }

        private void placeTable(Type type, int number) {
            TableMapping wanted = declared.tables().of(type.number());
            TableMapping old = stored.tables().of(number);
            int inverse = type instanceof AssocType assoc && assoc.hasInverse()
                    ? numberOf(declared.type(assoc.inverse()))
                    : number;
            TableMapping ofInverse = stored.tables().of(inverse);
            if (old == null && ofInverse != null) {
                old = ofInverse.flipped();
            }
            int version = stored.version() + 1;
            TableMapping next = wanted == null
                    ? null
                    : wanted.following(old, version, !stored.declares(number) && !stored.declares(inverse));
            if (next != null) {
                tables.put(number, next);
            }
            // One line covers an association and its inverse.
            if (inverse < number) {
                return;
            }
            if (old != null && next == null) {
                differences.add("~ %s: is cut over, and no longer mirrors the table %s"
                        .formatted(type.name(), TaoException.quote(old.name())));
            } else if (next != null && next.versions().changed() == version) {
                differences.add("~ %s: %s the table %s"
                        .formatted(
                                type.name(),
                                old != null
                                        ? "is copied again from"
                                        : stored.declares(number) ? "its rows are replaced by those of" : "mirrors",
                                TaoException.quote(next.name())));
            }
        }

        private void compare(AssocType old, AssocType next, AssocType asDeclared) {
            String name = old.name();
            if (!old.from().equals(next.from()) || !old.to().equals(next.to())) {
                refusals.add(
                        "the edges of %s go from %s to %s, which cannot change".formatted(name, old.from(), old.to()));
            }
            if (old.limit() != next.limit()) {
                differences.add("~ %s: limit %d becomes %d".formatted(name, old.limit(), next.limit()));
            }
            if (old.inverse() == next.inverse()) {
                return;
            }
            if (old.hasInverse()) {
                refusals.add("the inverse of %s is %s, which cannot be removed or changed"
                        .formatted(name, stored.type(old.inverse()).name()));
                return;
            }
            String inverse = declared.type(asDeclared.inverse()).name();
            if (next.inverse() == next.number()) {
                refusals.add(name + " has one-way edges, so it cannot become symmetric; give the inverse a new name");
            } else if (next.inverse() <= stored.lastNumber()) {
                refusals.add(
                        "%s has edges of its own, so it cannot become the inverse of %s; give the inverse a new name"
                                .formatted(inverse, name));
            } else {
                filling.add(next.inverse());
                differences.add("~ %s: gets the inverse %s, which is filled from its edges".formatted(name, inverse));
            }
        }

        private List<Field> fields(Type old, Type wanted, boolean report) {
            List<String> lines = new ArrayList<>();
            List<Field> fields = new ArrayList<>();
            int lastField = old.lastField();
            for (Field field : wanted.fields()) {
                String name = old.name() + "." + field.name();
                Field was = old.findField(field.name()).orElse(null);
                Field retiredAs = stored.retiredFieldsOf(old).stream()
                        .filter(past -> past.name().equals(field.name()) && past.type() == field.type())
                        .findFirst()
                        .orElse(null);
                fields.add(new Field(
                        was != null ? was.number() : retiredAs != null ? retiredAs.number() : ++lastField,
                        field.name(),
                        field.type(),
                        field.defaultValue()));
                if (was == null) {
                    lines.add("+ field " + name + ": " + field.type().label()
                            + (field.defaultValue() == null ? "" : ", default " + defaultOf(field))
                            + (retiredAs == null
                                    ? ""
                                    : "; it was retired, and the values that rows still hold come back"));
                } else if (was.type() != field.type() && report) {
                    refusals.add("field %s is stored as %s and cannot become %s; add a field under a new name"
                            .formatted(name, was.type().label(), field.type().label()));
                } else if (!Objects.deepEquals(was.defaultValue(), field.defaultValue())) {
                    lines.add("~ field %s: default %s becomes %s".formatted(name, defaultOf(was), defaultOf(field)));
                }
            }
            old.fields().stream()
                    .filter(field -> wanted.findField(field.name()).isEmpty())
                    .forEach(field -> lines.add(
                            "- field " + old.name() + "." + field.name() + " is retired, and its values are hidden"));
            differences.addAll(report ? lines : List.of());
            fields.sort(Comparator.comparingInt(Field::number));
            return List.copyOf(fields);
        }

        private int numberOf(Type type) {
            return requireNonNull(numbers.get(label(type)));
        }

        private @Nullable Type storedAs(Type type) {
            return numberOf(type) <= stored.lastNumber() ? stored.type(numberOf(type)) : null;
        }

        private static String label(Type type) {
            return (type instanceof AssocType ? "association " : "object ") + type.name();
        }

        private static String arenaOf(Schema schema, Type type) {
            return schema.arenaPercent(type) == 0 ? "none" : schema.arenaPercent(type) + "%";
        }

        private static String defaultOf(Field field) {
            Object value = field.defaultValue();
            if (value == null) {
                return "none";
            }
            return switch (field.type()) {
                case STRING -> TaoException.quote((String) value);
                case TIME -> value.toString();
                case INT, FLOAT, BOOL, BYTES, ID ->
                    field.type().toJsonValue(value).toString();
            };
        }
    }
}
