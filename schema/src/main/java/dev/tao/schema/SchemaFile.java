package dev.tao.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Reads a schema file and numbers its types and fields in the order they are declared. */
public final class SchemaFile {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,63}");
    private static final Pattern PERCENTAGE = Pattern.compile("([1-9][0-9]{0,2}) ?%");

    private final List<Type> types = new ArrayList<>();
    private final Map<Integer, Integer> arenas = new HashMap<>();
    private final Map<Integer, TableMapping> tables = new HashMap<>();
    private final Set<String> ends = new LinkedHashSet<>();
    /** Each association type's name, with the name of the entry that declared it. */
    private final Map<String, String> declaredBy = new HashMap<>();

    private final IndexKeys indexKeys = new IndexKeys(types);
    private int arenasPercent;

    private SchemaFile() {}

    /** As {@link #parse}, from a UTF-8 file. */
    public static Schema read(Path file) {
        return new SchemaFile().build(YamlNode.read(file));
    }

    /** Parses and checks a schema. It needs {@code org.snakeyaml:snakeyaml-engine}, which the client does not bring. */
    public static Schema parse(String yaml) {
        return new SchemaFile().build(YamlNode.parse("schema", yaml.getBytes(UTF_8)));
    }

    /** A schema as a file that declares it. */
    public static String format(Schema schema) {
        schema.requireFullyKnown();
        Map<String, Object> file = schema.describe();
        // One entry declares both a type and its inverse.
        schema.assocTypes().stream()
                .filter(type -> type.hasInverse() && type.inverse() < type.number())
                .forEach(type -> ((Map<?, ?>) requireNonNull(file.get("associations"))).remove(type.name()));
        return new Dump(DumpSettings.builder()
                        .setSchema(new CoreSchema())
                        .setDefaultFlowStyle(FlowStyle.BLOCK)
                        .build())
                .dumpToString(file);
    }

    /** Returns whether a type, a list or a field may be called so. */
    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    private Schema build(YamlNode root) {
        Map<String, YamlNode> sections = root.entries(List.of("objects", "associations", "lists"));
        children(sections.get("objects")).forEach(this::addObject);
        ends.add(AssocType.ANY);
        children(sections.get("associations")).forEach(this::addAssoc);
        indexKeys.addThoseOfTypes();
        children(sections.get("lists")).forEach(this::addList);
        if (types.isEmpty() || types.size() > Schema.TYPES_MAX) {
            throw root.error(
                    "a schema declares from 1 to " + Schema.TYPES_MAX + " types, under objects and associations");
        }
        return new Schema(new Declarations(
                types, Map.of(), arenas, indexKeys.definitions(), indexKeys.references(), tables, Map.of()));
    }

    private void addObject(YamlNode node) {
        String name = typeName(node, node.key());
        if (name.equals(AssocType.ANY)) {
            throw node.error("\"any\" stands for every object type, so it cannot name one");
        }
        Map<String, YamlNode> keys = node.entries(List.of("arena", "fields", "expires", "table"));
        types.add(new ObjectType(types.size() + 1, name, fields(keys.get("fields"))));
        arenas.put(types.size(), arena(keys.get("arena")));
        ends.add(name);
        indexKeys.note(types.get(types.size() - 1), keys);
        addTable(types.size(), keys);
    }

    private void addAssoc(YamlNode node) {
        String name = declare(node, node.key(), node.key());
        Map<String, YamlNode> keys =
                node.entries(List.of("from", "to", "inverse", "limit", "arena", "fields", "sum", "expires", "table"));
        String from = end(node, keys, "from");
        String to = end(node, keys, "to");
        int limit = limit(keys.get("limit"));
        List<Field> fields = fields(keys.get("fields"));
        int number = types.size() + 1;
        YamlNode inverse = keys.get("inverse");
        if (inverse == null) {
            types.add(new AssocType(number, name, from, to, AssocType.ONE_WAY, limit, fields));
        } else if (inverse.text().equals(name)) {
            if (!from.equals(to)) {
                throw inverse.error(name + " is its own inverse, so its from and to must be the same type");
            }
            types.add(new AssocType(number, name, from, to, number, limit, fields));
        } else {
            types.add(new AssocType(number, name, from, to, number + 1, limit, fields));
            types.add(
                    new AssocType(number + 1, declare(inverse, inverse.text(), name), to, from, number, limit, fields));
        }
        arenas.put(number, arena(keys.get("arena")));
        arenas.put(types.size(), arenas.getOrDefault(number, 0));
        types.subList(number - 1, types.size()).forEach(type -> indexKeys.note(type, keys));
        addTable(number, keys);
    }

    /** Any type after the one with this number is its inverse. */
    private void addTable(int number, Map<String, YamlNode> keys) {
        TableMapping table = TableKeys.read(types.get(number - 1), keys);
        if (table != null) {
            tables.put(number, table);
            tables.putIfAbsent(types.size(), table.flipped());
        }
    }

    private void addList(YamlNode node) {
        String name = typeName(node, node.key());
        if (ends.contains(name) || declaredBy.containsKey(name)) {
            throw node.error(name + " is already the name of a type, and a list needs one of its own");
        }
        Map<String, YamlNode> keys = node.entries(List.of("of", "per", "by", "unless", "limit"));
        indexKeys.addList(node, keys, limit(keys.get("limit")));
    }

    private int arena(@Nullable YamlNode node) {
        if (node == null) {
            return 0;
        }
        Matcher form = PERCENTAGE.matcher(node.text());
        if (!form.matches()) {
            throw node.error("arena is a share of each cache in whole percent, such as 10%, not "
                    + TaoException.quote(node.text()));
        }
        int percent = Integer.parseInt(form.group(1));
        arenasPercent += percent;
        if (arenasPercent > Schema.ARENAS_PERCENT_MAX) {
            throw node.error("the arenas come to " + arenasPercent + "% of the cache, and may take up to "
                    + Schema.ARENAS_PERCENT_MAX + "%");
        }
        return percent;
    }

    private String declare(YamlNode node, String name, String entry) {
        String earlier = declaredBy.put(typeName(node, name), entry);
        if (earlier != null) {
            throw node.error(name + " is already declared by the entry for " + earlier
                    + "; one entry declares both a type and its inverse");
        }
        return name;
    }

    private String end(YamlNode assoc, Map<String, YamlNode> keys, String which) {
        YamlNode end = keys.get(which);
        if (end == null) {
            throw assoc.error(assoc.key() + " needs \"" + which + "\": an object type, or any");
        }
        if (!ends.contains(end.text())) {
            throw end.error(which + " names " + TaoException.quote(end.text())
                    + ", which is not an object type; expected " + String.join(", ", ends));
        }
        return end.text();
    }

    private static int limit(@Nullable YamlNode node) {
        if (node == null) {
            return AssocType.DEFAULT_LIMIT;
        }
        int limit = node.text().matches("[0-9]{1,9}") ? Integer.parseInt(node.text()) : 0;
        if (limit < 1 || limit > AssocType.LIMIT_MAX) {
            throw node.error(
                    "limit must be from 1 to " + AssocType.LIMIT_MAX + ", not " + TaoException.quote(node.text()));
        }
        return limit;
    }

    private static List<Field> fields(@Nullable YamlNode section) {
        List<Field> fields = new ArrayList<>();
        for (YamlNode node : children(section)) {
            String name = name(node, node.key());
            Map<String, YamlNode> keys = node.isMap()
                    ? node.entries(List.of("type", "default", "unique", "ref", "on_erase", "column"))
                    : Map.of("type", node);
            YamlNode typeNode = keys.get("type");
            if (typeNode == null || typeNode.isNull()) {
                throw node.error("field " + name + " needs a type");
            }
            FieldType type = fieldType(typeNode);
            fields.add(new Field(fields.size() + 1, name, type, defaultValue(name, type, keys.get("default"))));
        }
        return List.copyOf(fields);
    }

    private static FieldType fieldType(YamlNode node) {
        List<String> labels =
                Stream.of(FieldType.values()).map(FieldType::label).toList();
        if (!labels.contains(node.text())) {
            throw node.error("unknown field type " + TaoException.quote(node.text()) + "; expected "
                    + String.join(", ", labels));
        }
        return FieldType.valueOf(node.text().toUpperCase(Locale.ROOT));
    }

    private static @Nullable Object defaultValue(String field, FieldType type, @Nullable YamlNode node) {
        if (node == null || node.isNull()) {
            return null;
        }
        String text = node.text();
        try {
            return type.parse(field, text);
        } catch (TaoException e) {
            throw node.error("the default of " + e.getMessage());
        }
    }

    private static String typeName(YamlNode node, String name) {
        if (name.startsWith(LoadTestTypes.PREFIX)) {
            throw node.error(
                    "names that start with " + LoadTestTypes.PREFIX + " are kept for the types of tao loadtest");
        }
        return name(node, name);
    }

    private static String name(YamlNode node, String name) {
        if (!isName(name)) {
            throw node.error(TaoException.quote(name)
                    + " is not a valid name; use up to 64 letters, digits and _, not starting with a digit");
        }
        return name;
    }

    private static Collection<YamlNode> children(@Nullable YamlNode node) {
        return node == null ? List.of() : node.entries().values();
    }
}
