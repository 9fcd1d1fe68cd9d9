package dev.tao.cli.draft;

import dev.tao.cli.draft.References.Reference;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A table whose rows each join two objects, and so are edges. */
record JoinTable(SourceTable table, Conventions conventions, Reference from, Reference to) {
    private static final Pattern ACTOR = Pattern.compile("user|account|member|person|customer");

    /** Returns empty if the table is better as an object type, or can be neither. */
    static Optional<JoinTable> of(SourceTable table, References references, Inventory inventory) {
        List<Reference> all = references.in(table);
        Optional<JoinTable> join = table.indexes().stream()
                .filter(SourceTable.Index::isUnique)
                .map(index -> endsOf(index, table, inventory.conventionsOf(table), all))
                .filter(ends -> ends.size() == 2)
                .findFirst()
                .or(() -> Optional.of(all).filter(ends -> isBarePair(table, ends, inventory)))
                .map(ends -> directed(table, ends.get(0), ends.get(1), inventory));
        return join.filter(found -> table.isIndexed(found.from().column())
                        || table.isIndexed(found.to().column()))
                .filter(found -> table.integerKey().isEmpty() || (!references.leadTo(table) && found.needsNoId()));
    }

    Optional<Column> time() {
        return conventions.creationTime();
    }

    List<Column> unless() {
        return table.columns().stream().filter(conventions::marksDeletion).toList();
    }

    /** Whether two live rows can join the same pair. */
    boolean canRepeat() {
        return table.indexes().stream()
                .noneMatch(index -> index.isUnique()
                        && endsOf(index, table, conventions, List.of(from, to)).size() == 2);
    }

    /** Returns the columns that become fields. A time that is a number stays one too, since its unit is a guess. */
    List<Column> otherColumns() {
        List<Column> used = new ArrayList<>(List.of(from.column(), to.column()));
        table.integerKey().ifPresent(used::add);
        time().filter(Column::isDate).ifPresent(used::add);
        used.addAll(unless());
        return table.columns().stream().filter(column -> !used.contains(column)).toList();
    }

    /** Whether edges would hold all that objects would: every row, any long value, and a way to follow each cascade. */
    private boolean needsNoId() {
        return Stream.of(from, to)
                        .map(Reference::column)
                        .noneMatch(end -> table.primaryKey().contains(end)
                                || (end.isNullable() && !otherColumns().isEmpty()))
                && otherColumns().stream()
                        .noneMatch(column -> column.dataType().matches("(medium|long)?(text|blob)|json"))
                && References.actionsBeyond(table, List.of(from, to)).isEmpty();
    }

    /** Returns no ends if the index has any other column, apart from one that lets a deleted pair come back. */
    private static List<Reference> endsOf(
            SourceTable.Index index, SourceTable table, Conventions conventions, List<Reference> all) {
        List<Column> columns = index.columns().stream()
                .flatMap(name -> table.column(name).stream())
                .toList();
        List<Reference> ends = all.stream()
                .filter(reference -> columns.contains(reference.column()))
                .toList();
        long marks = columns.stream().filter(conventions::marksDeletion).count();
        return ends.size() + marks == index.columns().size() ? ends : List.of();
    }

    /** With no unique index, a pair may repeat on purpose, as in a log of visits. A time suggests that, unless the table is named for its ends. */
    private static boolean isBarePair(SourceTable table, List<Reference> ends, Inventory inventory) {
        if (ends.size() != 2) {
            return false;
        }
        List<Column> others = table.columns().stream()
                .filter(column -> !table.integerKey().equals(Optional.of(column))
                        && ends.stream().noneMatch(end -> end.column().equals(column)))
                .toList();
        boolean isNamedForEnds = isNamedFor(table, ends.get(0), ends.get(1), inventory);
        return others.isEmpty()
                || (table.primaryKey().isEmpty()
                        && isNamedForEnds
                        && table.indexes().stream().noneMatch(SourceTable.Index::isUnique))
                || ((table.primaryKey().isEmpty() || isNamedForEnds)
                        && others.stream().allMatch(inventory.conventionsOf(table)::isTimestamp));
    }

    /** Whether the table's name is just those of the two types, as {@code posts_tags} is, in either order. */
    static boolean isNamedFor(SourceTable table, Reference first, Reference second, Inventory inventory) {
        String words = inventory.wordsOf(table);
        String one = formsOf(first, inventory);
        String other = formsOf(second, inventory);
        String between = "_?(has_|to_)?";
        return words.matches(one + between + other) || words.matches(other + between + one);
    }

    private static String formsOf(Reference end, Inventory inventory) {
        String noun = inventory.nounOf(end.parent());
        return "(" + noun + "|" + Words.plural(noun) + ")";
    }

    /** An edge starts at the type that starts the table's name, or else at whoever acts, or else at the earlier column. */
    private static JoinTable directed(SourceTable table, Reference first, Reference second, Inventory inventory) {
        ToIntFunction<Reference> rank = end -> {
            String noun = inventory.nounOf(end.parent());
            return (inventory.wordsOf(table).matches(formsOf(end, inventory) + "_.*") ? 4 : 0)
                    + (ACTOR.matcher(noun).matches() ? 2 : 0)
                    + (first.parent().equals(second.parent())
                                    && (end.role().equals(noun) || end.role().endsWith("er"))
                            ? 1
                            : 0);
        };
        Conventions conventions = inventory.conventionsOf(table);
        return rank.applyAsInt(second) > rank.applyAsInt(first)
                ? new JoinTable(table, conventions, second, first)
                : new JoinTable(table, conventions, first, second);
    }
}
