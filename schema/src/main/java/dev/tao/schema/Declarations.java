package dev.tao.schema;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that a schema declares.
 *
 * @param types numbered 1, 2, 3 and so on, with those of indexes and those that were removed
 * @param retired fields, by type number. They are kept so that retiring a field by mistake can be undone.
 * @param arenas by type number, the percentage of each cache that is set aside for it. A type and its inverse share theirs.
 * @param definitions by number, with those of removed indexes
 * @param tables by type number, for an association and its inverse alike
 * @param graphQlNames those that {@link GraphQlNames} could not work out again
 */
record Declarations(
        List<Type> types,
        Map<Integer, List<Field>> retired,
        Map<Integer, Integer> arenas,
        Map<Integer, IndexDefinition> definitions,
        List<Reference> references,
        Map<Integer, TableMapping> tables,
        Map<String, String> graphQlNames) {
    Declarations {
        retired = new TreeMap<>(retired);
        retired.values().removeIf(List::isEmpty);
        tables = new TreeMap<>(tables);
        arenas = new TreeMap<>(arenas);
        arenas.values().removeIf(percent -> percent == 0);
    }

    Declarations withGraphQlNames(Map<String, String> names) {
        return new Declarations(types, retired, arenas, definitions, references, tables, names);
    }
}
