package dev.tao.schema;

import dev.tao.schema.IndexDefinition.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a schema file that declare indexes and references, and refuses those that cannot work. */
final class IndexKeys {
    private static final Set<FieldType> UNIQUE_TYPES =
            EnumSet.of(FieldType.STRING, FieldType.BYTES, FieldType.INT, FieldType.ID);
    private static final Set<FieldType> ORDERED_TYPES = EnumSet.of(FieldType.INT, FieldType.TIME, FieldType.FLOAT);

    private final List<Type> types;
    private final Map<Type, Map<String, YamlNode>> keysByType = new LinkedHashMap<>();
    private final Map<Integer, IndexDefinition> definitions = new TreeMap<>();
    private final List<Reference> references = new ArrayList<>();

    /** Each index adds its own type to {@code types}. */
    IndexKeys(List<Type> types) {
        this.types = types;
    }

    Map<Integer, IndexDefinition> definitions() {
        return definitions;
    }

    List<Reference> references() {
        return references;
    }

    /** Keeps a type's keys for later, since they may name a type that is declared further down. */
    void note(Type type, Map<String, YamlNode> keys) {
        keysByType.put(type, keys);
    }

    void addThoseOfTypes() {
        keysByType.forEach((type, keys) -> {
            Optional.ofNullable(keys.get("fields")).stream()
                    .flatMap(fields -> fields.entries().values().stream())
                    .filter(YamlNode::isMap)
                    .forEach(node -> addThoseOfField(type, type.field(node.key()), node.entries()));
            Optional.ofNullable(keys.get("sum")).ifPresent(node -> addSums(type, node));
            Optional.ofNullable(keys.get("expires")).ifPresent(node -> addExpiry(type, node));
        });
    }

    void addList(YamlNode node, Map<String, YamlNode> keys, int limit) {
        YamlNode of = keys.get("of");
        if (of == null) {
            throw node.error(node.key() + " needs \"of\": the type of the objects in it");
        }
        ObjectType source = objectType(of);
        Owner owner = ownerOf(source, keys.get("per"));
        Order order = orderOf(source, keys.get("by"));
        YamlNode unless = keys.get("unless");
        List<Integer> hiding = unless == null
                ? List.of()
                : unless.texts().stream()
                        .map(name -> hidingField(source, unless, name).number())
                        .distinct()
                        .sorted()
                        .toList();
        types.add(new AssocType(
                types.size() + 1, node.key(), owner.type, source.name(), AssocType.ONE_WAY, limit, List.of()));
        definitions.put(
                types.size(),
                new IndexDefinition(
                        Kind.LIST, source.number(), owner.field, owner.list, order.list, order.field, hiding));
    }

    /** What {@code per} names, and the type of the lists' owners. */
    private record Owner(int field, int list, String type) {}

    /** What {@code by} names. */
    private record Order(int field, int list) {}

    private void addThoseOfField(Type type, Field field, Map<String, YamlNode> keys) {
        YamlNode unique = keys.get("unique");
        if (unique != null && !unique.text().equalsIgnoreCase("false")) {
            addUniqueKey(type, field, unique);
        }
        YamlNode ref = keys.get("ref");
        YamlNode onErase = keys.get("on_erase");
        if (ref != null) {
            addReference(type, field, ref, onErase);
        } else if (onErase != null) {
            throw onErase.error("on_erase needs \"ref\": the type of the object that " + field.name() + " names");
        }
    }

    private void addUniqueKey(Type type, Field field, YamlNode node) {
        boolean ignoresCase = node.text().equals("ignore_case");
        if (!ignoresCase && !node.text().equalsIgnoreCase("true")) {
            throw node.error("unique is true or ignore_case, not " + TaoException.quote(node.text()));
        }
        if (type instanceof AssocType) {
            throw node.error("only a field of an object can be unique; an edge is unique by its two ids");
        }
        requireType(
                node,
                ignoresCase ? "ignore_case" : "unique",
                field,
                ignoresCase ? EnumSet.of(FieldType.STRING) : UNIQUE_TYPES);
        if (field.defaultValue() != null) {
            throw node.error(
                    field.name() + " cannot be unique, since every object without a value would share its default");
        }
        if (UniqueIndex.QUERY_PARAMETERS.contains(field.name())) {
            throw node.error(field.name()
                    + " cannot be unique, since a look-up could not tell it from the query parameter of that name");
        }
        add(ignoresCase ? Kind.UNIQUE_IGNORING_CASE : Kind.UNIQUE, type, field);
    }

    private void addReference(Type type, Field field, YamlNode ref, @Nullable YamlNode onErase) {
        requireType(ref, "ref", field, EnumSet.of(FieldType.ID));
        Reference.OnErase action = onErase == null ? Reference.OnErase.KEEP : actionOf(onErase);
        references.add(
                new Reference(type.number(), field.number(), objectType(ref).name(), action));
        if (onErase == null || action == Reference.OnErase.KEEP) {
            return;
        }
        if (type instanceof AssocType) {
            throw onErase.error(
                    "only a field of an object takes on_erase; an edge goes when either of its ends is erased");
        }
        if (field.defaultValue() != null) {
            throw onErase.error(field.name() + " cannot have both on_erase and a default, which names an object too");
        }
        add(Kind.REFERRERS, type, field);
    }

    private static Reference.OnErase actionOf(YamlNode node) {
        return Stream.of(Reference.OnErase.values())
                .filter(action -> action.label().equals(node.text()))
                .findFirst()
                .orElseThrow(
                        () -> node.error("on_erase is erase, unset or keep, not " + TaoException.quote(node.text())));
    }

    private void addSums(Type type, YamlNode node) {
        for (String name : node.texts().stream().distinct().toList()) {
            Field field = field(type, node, name);
            requireType(node, "sum", field, EnumSet.of(FieldType.INT));
            add(Kind.SUM, type, field);
        }
    }

    private void addExpiry(Type type, YamlNode node) {
        Field field = field(type, node, node.text());
        requireType(node, "expires", field, EnumSet.of(FieldType.TIME));
        if (field.defaultValue() != null) {
            throw node.error(field.name()
                    + " cannot have a default, or every row without a value would expire at that one moment");
        }
        add(Kind.EXPIRY, type, field);
    }

    private Owner ownerOf(ObjectType source, @Nullable YamlNode per) {
        if (per == null) {
            return new Owner(0, 0, AssocType.ANY);
        }
        Optional<AssocType> list = listOf(source, per, per.text());
        if (list.isPresent()) {
            return new Owner(0, list.get().number(), list.get().to());
        }
        Field field = source.field(per.text());
        return references.stream()
                .filter(reference -> reference.type() == source.number() && reference.field() == field.number())
                .map(reference -> new Owner(field.number(), 0, reference.target()))
                .findFirst()
                .orElseThrow(() -> per.error("per needs a field with \"ref\", and " + field.name() + " has none"));
    }

    private Order orderOf(ObjectType source, @Nullable YamlNode by) {
        if (by == null) {
            return new Order(0, 0);
        }
        String[] path = by.text().split("\\.", 2);
        Optional<AssocType> list = listOf(source, by, path[0]);
        if (list.isEmpty()) {
            Field field = field(source, by, by.text());
            requireType(by, "by", field, ORDERED_TYPES);
            return new Order(field.number(), 0);
        }
        if (path.length == 1) {
            return new Order(0, list.get().number());
        }
        Field summed = field(list.get(), by, path[1]);
        if (!definitions.containsValue(IndexDefinition.ofField(Kind.SUM, list.get(), summed))) {
            throw by.error(by.text() + " is not summed; add \"sum: [" + summed.name() + "]\" to the association");
        }
        return new Order(summed.number(), list.get().number());
    }

    /** Returns the association that a name stands for, or empty if it is a field of the object. */
    private Optional<AssocType> listOf(ObjectType source, YamlNode node, String name) {
        List<AssocType> own = declared(AssocType.class)
                .filter(type -> type.from().equals(source.name()) || type.from().equals(AssocType.ANY))
                .toList();
        Optional<AssocType> list =
                own.stream().filter(type -> type.name().equals(name)).findFirst();
        boolean isField = source.findField(name).isPresent();
        if (list.isPresent() && isField) {
            throw node.error(name + " is both a field of " + source.name() + " and an association, so " + node.key()
                    + " cannot name it");
        }
        if (list.isEmpty() && !isField) {
            throw node.error("%s names %s, which is neither a field of %s nor an association from it; expected %s"
                    .formatted(
                            node.key(),
                            TaoException.quote(name),
                            source.name(),
                            Stream.concat(
                                            source.fields().stream().map(Field::name),
                                            own.stream().map(Type::name))
                                    .collect(Collectors.joining(", "))));
        }
        return list;
    }

    private static Field hidingField(ObjectType source, YamlNode node, String name) {
        Field field = field(source, node, name);
        if (field.type() != FieldType.BOOL && field.defaultValue() != null) {
            throw node.error(name + " has a default, so it always has a value and the list would be empty");
        }
        return field;
    }

    private ObjectType objectType(YamlNode node) {
        return declared(ObjectType.class)
                .filter(type -> type.name().equals(node.text()))
                .findFirst()
                .orElseThrow(() -> node.error(node.key() + " names " + TaoException.quote(node.text())
                        + ", which is not an object type; expected "
                        + joined(declared(ObjectType.class).toList(), Type::name, ", ")));
    }

    private <T extends Type> Stream<T> declared(Class<T> kind) {
        return keysByType.keySet().stream().filter(kind::isInstance).map(kind::cast);
    }

    private void add(Kind kind, Type source, Field field) {
        var definition = IndexDefinition.ofField(kind, source, field);
        types.add(definition.hiddenType(types.size() + 1));
        definitions.put(types.size(), definition);
    }

    private static Field field(Type type, YamlNode node, String name) {
        return type.findField(name)
                .orElseThrow(() -> node.error(Schema.noSuchField(type, name).getMessage()));
    }

    private static void requireType(YamlNode node, String key, Field field, Set<FieldType> allowed) {
        if (!allowed.contains(field.type())) {
            throw node.error("%s needs a field of type %s, and %s is %s"
                    .formatted(
                            key,
                            joined(allowed, FieldType::label, " or "),
                            field.name(),
                            field.type().label()));
        }
    }

    private static <T> String joined(Collection<T> items, Function<T, String> name, String separator) {
        return items.stream().map(name).collect(Collectors.joining(separator));
    }
}
