package dev.tao.cli.draft;

import dev.tao.cli.draft.Draft.FieldEntry;
import dev.tao.cli.draft.Draft.Uniqueness;
import dev.tao.cli.draft.References.Reference;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.schema.FieldType;
import dev.tao.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns columns into fields. {@code typeNames} has the object type of each table that is referred to. */
record FieldDrafter(
        Inventory inventory, References references, ColumnTypes types, Map<SourceTable.Name, String> typeNames) {
    /**
     * The collations that take as equal all that {@code ignore_case} does. Under another, two values that the table allows would be
     * duplicates: {@code general_ci} tells ß from ss, and a Turkish one I from i.
     */
    private static final Pattern FOLDS_AS_TAO_DOES = Pattern.compile(
            "ascii_general(_nopad)?_ci|utf[0-9a-z]+_(unicode(_520)?(_nopad)?|(0900|uca1400(_nopad)?)_ai)_ci");

    /** GraphQL has these fields already. */
    private static final Set<String> BUILT_INTO_OBJECTS = Set.of("id", "version");

    private static final Set<String> BUILT_INTO_EDGES =
            Set.of("cursor", "id1", "atype", "id2", "time", "version", "node", "node1");

    /** {@code order} is the column that its lists are sorted by. A default keeps a row with a zero date in them. */
    List<FieldEntry> ofObject(SourceTable table, Optional<Column> order) {
        List<Column> columns = table.columns().stream()
                .filter(column -> !table.primaryKey().contains(column)
                        || references.at(table, column).isPresent())
                .toList();
        return draft(table, columns, true, order);
    }

    List<FieldEntry> ofEdge(JoinTable join) {
        return draft(join.table(), join.otherColumns(), false, Optional.empty());
    }

    private List<FieldEntry> draft(SourceTable table, List<Column> columns, boolean isObject, Optional<Column> order) {
        var names = new Names();
        List<FieldEntry> fields = new ArrayList<>();
        for (Column column : columns) {
            Optional<Reference> reference = references.at(table, column);
            FieldType type = reference.isPresent() ? FieldType.ID : types.of(table, column);
            String omission = reference.isPresent() ? "" : omissionOf(table, column, type);
            Uniqueness unique = isObject && omission.isEmpty() ? uniquenessOf(table, column, type) : Uniqueness.NONE;
            // A column keeps its own name, so no other may take it.
            Set<String> avoided = columns.stream()
                    .filter(other -> !other.equals(column))
                    .map(Column::name)
                    .collect(Collectors.toCollection(HashSet::new));
            avoided.addAll(isObject ? BUILT_INTO_OBJECTS : BUILT_INTO_EDGES);
            avoided.addAll(unique == Uniqueness.NONE ? Set.of() : UniqueIndex.QUERY_PARAMETERS);
            fields.add(new FieldEntry(
                    names.claim(namesFor(column, reference), avoided),
                    column,
                    type,
                    reference.map(found -> typeNames.get(found.parent().name())).orElse(""),
                    unique,
                    order.equals(Optional.of(column)),
                    !omission.isEmpty(),
                    omission.isEmpty() ? noteOn(table, column, type, unique) : omission));
        }
        return fields;
    }

    /** GraphQL gives a ref named {@code author} as the object, and its id as {@code author_id}. */
    private static List<String> namesFor(Column column, Optional<Reference> reference) {
        String own = Names.isValid(column.name()) ? column.name() : Words.snakeCase(column.name());
        return Stream.concat(
                        reference.map(Reference::role).filter(role -> !role.isEmpty()).stream(),
                        own.isEmpty() ? Stream.of(own) : Stream.of(own, own + "_value"))
                .toList();
    }

    private static String omissionOf(SourceTable table, Column column, FieldType type) {
        if (Secrets.mayBeIn(table, column)) {
            return "looks like a secret";
        }
        if (column.name().isBlank()) {
            return "a schema file cannot name a blank column; rename it";
        }
        return ColumnTypes.canBeRead(column, type)
                ? ""
                : "cannot be read as text while it has ZEROFILL; take that off the column";
    }

    private String noteOn(SourceTable table, Column column, FieldType type, Uniqueness unique) {
        if (inventory.conventionsOf(table).marksDeletion(column) && type != FieldType.BOOL && type != FieldType.TIME) {
            return "no list has it as unless, since it can hold more than yes or no";
        }
        return unique == Uniqueness.EXACT && column.collation().endsWith("_ci")
                ? "ignore_case would equate some values that " + YamlText.of(column.collation()) + " tells apart"
                : references.noteOn(table, column);
    }

    private static Uniqueness uniquenessOf(SourceTable table, Column column, FieldType type) {
        boolean isUnique = !table.primaryKey().contains(column)
                && table.indexes().stream()
                        .anyMatch(index -> index.isUnique() && index.columns().equals(List.of(column.name())));
        if (!isUnique || type == FieldType.TIME || type == FieldType.FLOAT || type == FieldType.BOOL) {
            return Uniqueness.NONE;
        }
        return type == FieldType.STRING
                        && FOLDS_AS_TAO_DOES.matcher(column.collation()).matches()
                ? Uniqueness.IGNORING_CASE
                : Uniqueness.EXACT;
    }
}
