package dev.tao.schema;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The SQL table that a mirrored type follows.
 *
 * @param columns the column of each field, by the field's name
 * @param id1 for an association, the column of that id; empty for an object, whose id is the primary key
 * @param time the column of an edge's time, or empty
 * @param unless the columns that leave a row out while one is true or, for other types, has a value
 */
public record TableMapping(
        String name,
        Map<String, String> columns,
        String id1,
        String id2,
        String time,
        List<String> unless,
        Versions versions) {
    /**
     * The versions of the schema that tell a mirror, and the readers of its mark, what must be copied.
     *
     * @param first the one since which the type has had a table
     * @param changed the last that made its stored rows wrong, as another table or column does
     * @param extended the last that did that or added a field
     * @param beganEmpty whether the type was new in the first, and so had no rows of its own
     */
    public record Versions(int first, int changed, int extended, boolean beganEmpty) {
        static Versions since(int version, boolean beganEmpty) {
            return new Versions(version, version, version, beganEmpty);
        }
    }

    public TableMapping {
        columns = Collections.unmodifiableMap(new TreeMap<>(columns));
        unless = unless.stream().distinct().sorted().toList();
    }

    public String columnOf(Field field) {
        return columns.getOrDefault(field.name(), field.name());
    }

    /** Returns the mapping of the association's inverse. */
    TableMapping flipped() {
        return new TableMapping(name, columns, id2, id1, time, unless, versions);
    }

    /** Returns this mapping as it is stored at a version of the schema, in place of {@code old}. */
    TableMapping following(@Nullable TableMapping old, int version, boolean isNewType) {
        Versions next;
        if (old == null) {
            next = Versions.since(version, isNewType);
        } else if (changesRowsOf(old)) {
            next = new Versions(old.versions.first(), version, version, false);
        } else if (old.columns.keySet().containsAll(columns.keySet())) {
            next = old.versions;
        } else {
            next = new Versions(old.versions.first(), old.versions.changed(), version, old.versions.beganEmpty());
        }
        return new TableMapping(name, columns, id1, id2, time, unless, next);
    }

    /** Returns the value of {@code table} in a schema file. */
    Object describe() {
        if (id1.isEmpty()) {
            return name;
        }
        Map<String, Object> keys = new LinkedHashMap<>();
        keys.put("name", name);
        keys.put("id1", id1);
        keys.put("id2", id2);
        if (!time.isEmpty()) {
            keys.put("time", time);
        }
        if (!unless.isEmpty()) {
            keys.put("unless", unless);
        }
        return keys;
    }

    private boolean changesRowsOf(TableMapping old) {
        return !describe().equals(old.describe())
                || columns.entrySet().stream()
                        .anyMatch(field ->
                                !field.getValue().equals(old.columns.getOrDefault(field.getKey(), field.getValue())));
    }
}
