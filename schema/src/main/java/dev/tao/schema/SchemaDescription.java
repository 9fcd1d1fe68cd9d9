package dev.tao.schema;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A schema as nested maps in the shape of a schema file. */
final class SchemaDescription {
    private final Schema schema;

    private SchemaDescription(Schema schema) {
        this.schema = schema;
    }

    static Map<String, Object> of(Schema schema) {
        return new SchemaDescription(schema).all();
    }

    private Map<String, Object> all() {
        Map<String, Object> objects = new LinkedHashMap<>();
        schema.objectTypes().forEach(type -> objects.put(type.name(), withCommonKeys(type, new LinkedHashMap<>())));
        Map<String, Object> assocs = new LinkedHashMap<>();
        schema.assocTypes().forEach(type -> assocs.put(type.name(), assoc(type)));
        Map<String, Object> lists = new LinkedHashMap<>();
        schema.indexes()
                .all(ListIndex.class)
                .filter(list -> !list.isHidden())
                .forEach(list -> lists.put(list.name(), list(list)));

        Map<String, Object> all = new LinkedHashMap<>();
        all.put("objects", objects);
        all.put("associations", assocs);
        if (!lists.isEmpty()) {
            all.put("lists", lists);
        }
        return all;
    }

    private Map<String, Object> assoc(AssocType type) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("from", type.from());
        entry.put("to", type.to());
        if (type.hasInverse()) {
            entry.put("inverse", schema.type(type.inverse()).name());
        }
        entry.put("limit", type.limit());
        List<String> summed = schema.indexes().sumsOf(type.number()).stream()
                .map(sum -> sum.field().name())
                .sorted()
                .toList();
        if (!summed.isEmpty()) {
            entry.put("sum", summed);
        }
        return withCommonKeys(type, entry);
    }

    private Map<String, Object> list(ListIndex list) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("of", list.source().name());
        if (list.perField() != null) {
            entry.put("per", list.perField().name());
        } else if (list.perList() != null) {
            entry.put("per", list.perList().name());
        }
        if (list.byField() != null) {
            entry.put("by", list.byField().name());
        } else if (list.byList() != null) {
            entry.put(
                    "by",
                    list.byList().name()
                            + (list.bySum() == null
                                    ? ""
                                    : "." + list.bySum().field().name()));
        }
        if (!list.unless().isEmpty()) {
            entry.put("unless", list.unless().stream().map(Field::name).sorted().toList());
        }
        entry.put("limit", schema.assocType(list.number()).limit());
        return entry;
    }

    private Map<String, Object> withCommonKeys(Type type, Map<String, Object> entry) {
        TableMapping table = schema.tables().of(type.number());
        if (table != null) {
            entry.put("table", table.describe());
        }
        if (schema.arenaPercent(type) > 0) {
            entry.put("arena", schema.arenaPercent(type) + "%");
        }
        ExpiryIndex expiry = schema.indexes().expiryOf(type.number());
        if (expiry != null) {
            entry.put("expires", expiry.field().name());
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        type.fields().forEach(field -> fields.put(field.name(), field(type, field)));
        entry.put("fields", fields);
        return entry;
    }

    private Map<String, Object> field(Type type, Field field) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("type", field.type().label());
        TableMapping table = schema.tables().of(type.number());
        if (table != null && !table.columnOf(field).equals(field.name())) {
            entry.put("column", table.columnOf(field));
        }
        Object value = field.defaultValue();
        if (value != null) {
            entry.put("default", field.type().toJsonValue(value));
        }
        schema.indexes().uniqueKeysOn(type, field).stream()
                .reduce((replaced, declared) -> declared)
                .ifPresent(key -> entry.put("unique", key.ignoresCase() ? "ignore_case" : true));
        schema.referenceIn(type, field).ifPresent(reference -> {
            entry.put("ref", reference.target());
            if (reference.onErase() != Reference.OnErase.KEEP) {
                entry.put("on_erase", reference.onErase().label());
            }
        });
        return entry;
    }
}
