package dev.tao.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a schema file that make a type the mirror of a table. */
final class TableKeys {
    /** MySQL's limit. */
    private static final int NAME_CHARS_MAX = 64;

    private TableKeys() {}

    /** Returns null if the type has no {@code table}. Its {@code column}s are then ignored, so that a cut-over changes one line. */
    static @Nullable TableMapping read(Type type, Map<String, YamlNode> keys) {
        YamlNode table = keys.get("table");
        if (table == null) {
            return null;
        }
        YamlNode expires = keys.get("expires");
        if (expires != null) {
            throw expires.error(type.name() + " has a table, so it takes no expires; its rows go when the table's do");
        }
        Map<String, String> columns = new HashMap<>();
        Optional.ofNullable(keys.get("fields"))
                .ifPresent(fields ->
                        fields.entries().forEach((name, field) -> columns.put(name, columnOf(type, field))));
        TableMapping.Versions versions = TableMapping.Versions.since(1, true);
        if (type instanceof ObjectType) {
            if (table.isMap()) {
                throw table.error("the table of an object type is just its name, and the id is its primary key");
            }
            return new TableMapping(name(table, table.text()), columns, "", "", "", List.of(), versions);
        }
        Map<String, YamlNode> parts =
                table.isMap() ? table.entries(List.of("name", "id1", "id2", "time", "unless")) : Map.of();
        String id1 = required(table, parts, "id1");
        String id2 = required(table, parts, "id2");
        if (id1.equalsIgnoreCase(id2)) {
            throw table.error("id1 and id2 must be different columns");
        }
        YamlNode time = parts.get("time");
        YamlNode unless = parts.get("unless");
        return new TableMapping(
                required(table, parts, "name"),
                columns,
                id1,
                id2,
                time == null ? "" : name(time, time.text()),
                unless == null
                        ? List.of()
                        : unless.texts().stream()
                                .map(text -> name(unless, text))
                                .toList(),
                versions);
    }

    private static String columnOf(Type type, YamlNode field) {
        Map<String, YamlNode> keys = field.isMap() ? field.entries() : Map.of();
        YamlNode onErase = keys.get("on_erase");
        if (onErase != null) {
            throw onErase.error(
                    type.name() + " has a table, so it takes no on_erase; the table's own foreign keys do that");
        }
        YamlNode column = keys.get("column");
        return column == null ? field.key() : name(column, column.text());
    }

    private static String required(YamlNode table, Map<String, YamlNode> parts, String key) {
        YamlNode part = parts.get(key);
        if (part == null) {
            throw table.error(
                    "the table of an association needs name, id1 and id2, as in {name: follows, id1: user_id, id2: target_id}");
        }
        return name(part, part.text());
    }

    private static String name(YamlNode node, String name) {
        if (name.isBlank()
                || name.length() > NAME_CHARS_MAX
                || name.indexOf(0) >= 0
                || !UTF_8.newEncoder().canEncode(name)) {
            throw node.error(TaoException.quote(name) + " cannot be the name of a table or a column");
        }
        return name;
    }
}
