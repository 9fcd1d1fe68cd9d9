package dev.tao.cli.draft;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Action;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.cli.source.SourceTable.ForeignKey;
import dev.tao.cli.source.SourceTable.Name;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the columns that hold another row's id: by a declared foreign key, or else by a name such as {@code user_id}. */
final class References {
    private static final Pattern ID = Pattern.compile("(.+?)(?:_u?)?id|id_(.+)");
    private static final Pattern PERSON = Pattern.compile(
            "author|owner|creator|sender|recipient|follower|followee|followed|following|friend|(created|updated|deleted)_by");

    /**
     * A column that names an object.
     *
     * @param role the column's name without its {@code id}, such as {@code author}
     * @param isFollowed whether InnoDB changes the row when the parent is deleted, so that the mirror needs a list of all the children
     */
    record Reference(Column column, String role, SourceTable parent, boolean isFollowed) {}

    private final Inventory inventory;
    private final ColumnRanges ranges;
    private final Map<Name, SourceTable> parents = new LinkedHashMap<>();
    private final Map<String, SourceTable> byNoun = new HashMap<>();
    private final Map<Name, List<Reference>> references = new HashMap<>();
    private final Map<List<Object>, String> notes = new HashMap<>();
    private final Set<Name> referenced = new HashSet<>();

    References(Inventory inventory, ColumnRanges ranges) {
        this.inventory = inventory;
        this.ranges = ranges;
        for (SourceTable table : inventory.tables()) {
            if (table.integerKey().isPresent()) {
                parents.put(table.name(), table);
                byNoun.putIfAbsent(inventory.nounOf(table).replace("_", ""), table);
            }
        }
        for (SourceTable table : inventory.tables()) {
            List<Reference> found = table.columns().stream()
                    .filter(Column::isInteger)
                    .flatMap(column -> find(table, column).stream())
                    .toList();
            references.put(table.name(), found);
            found.forEach(reference -> referenced.add(reference.parent().name()));
        }
    }

    /** Returns a table's references, in the order of its columns. */
    List<Reference> in(SourceTable table) {
        return references.getOrDefault(table.name(), List.of());
    }

    Optional<Reference> at(SourceTable table, Column column) {
        return in(table).stream()
                .filter(reference -> reference.column().equals(column))
                .findFirst();
    }

    boolean leadTo(SourceTable table) {
        return referenced.contains(table.name());
    }

    /** Says why a column that looks like a reference is none, or that its type is a guess. Otherwise it returns empty. */
    String noteOn(SourceTable table, Column column) {
        return notes.getOrDefault(List.of(table.name(), column), "");
    }

    /** Returns the foreign keys whose action on a delete is not that of any of these references. */
    static List<ForeignKey> actionsBeyond(SourceTable table, List<Reference> followed) {
        return table.foreignKeys().stream()
                .filter(key -> key.onDelete() != Action.NONE)
                .filter(key -> followed.stream()
                        .noneMatch(reference -> isOn(key, reference.column()) && leadsToId(key, reference.parent())))
                .toList();
    }

    private Optional<Reference> find(SourceTable table, Column column) {
        // In (user_id, user_group_id), the first word is no mere prefix.
        String whole = Words.snakeCase(column.name());
        String words =
                whole.endsWith("_id") && named(whole.replaceFirst("_id$", "")).isPresent()
                        ? whole
                        : inventory.conventionsOf(table).wordsOf(column);
        Matcher id = ID.matcher(words);
        String role = id.matches() ? Objects.requireNonNullElse(id.group(1), id.group(2)) : words;
        List<ForeignKey> keys =
                table.foreignKeys().stream().filter(key -> isOn(key, column)).toList();
        Optional<SourceTable> parent = keys.isEmpty() ? guess(table, column, role, id.matches()) : declared(keys);
        if (parent.isEmpty()) {
            if (!keys.isEmpty()) {
                note(
                        table,
                        column,
                        "no ref: " + YamlText.of(keys.get(0).parent().table())
                                + " is left out, or the foreign key is not to its id");
            }
            return Optional.empty();
        }
        if (!ranges.fitsId(table, column)) {
            note(
                    table,
                    column,
                    "no ref: it holds a value that is not from 0 to 2^63-1, such as -1 for none; store NULL there instead");
            return Optional.empty();
        }
        // A name such as id or uid says less than its type's does.
        boolean isTerse = words.matches(".?id");
        return Optional.of(new Reference(
                column,
                isTerse ? inventory.nounOf(parent.get()) : role,
                parent.get(),
                keys.stream().anyMatch(key -> key.onDelete() != Action.NONE)));
    }

    private Optional<SourceTable> declared(List<ForeignKey> keys) {
        return keys.stream()
                .flatMap(key ->
                        Optional.ofNullable(parents.get(key.parent()))
                                .filter(parent -> leadsToId(key, parent))
                                .stream())
                .findFirst();
    }

    private Optional<SourceTable> guess(SourceTable table, Column column, String role, boolean saysId) {
        if (table.primaryKey().equals(List.of(column))) {
            return saysId
                    ? named(role)
                            .filter(parent -> !parent.equals(table)
                                    && inventory.wordsOf(table).startsWith(role))
                    : Optional.empty();
        }
        Conventions conventions = inventory.conventionsOf(table);
        Optional<Column> kind = table.columns().stream()
                .filter(other ->
                        !other.isInteger() && conventions.wordsOf(other).equals(role + "_type"))
                .findFirst();
        if (saysId && kind.isPresent()) {
            note(
                    table,
                    column,
                    "no ref: its type depends on " + YamlText.of(kind.get().name()));
            return Optional.empty();
        }
        if (!saysId && !role.endsWith("_by")) {
            // Where the columns have a prefix, post_user stands for user_id, but post_users is a count.
            return conventions.hasPrefix()
                            && table.isIndexed(column)
                            && Words.singular(role).equals(role)
                    ? named(role)
                    : Optional.empty();
        }
        if (role.equals("parent") && named(role).isEmpty()) {
            return Optional.ofNullable(parents.get(table.name()));
        }
        Optional<SourceTable> parent = named(role)
                .or(() -> keyedBy(column))
                .or(() -> namedWithin(inventory.nounOf(table), role))
                .or(() -> namedByEndOf(role));
        // The follower_id of a table named followers is not one of its own rows.
        if (parent.orElse(table).equals(table)
                && PERSON.matcher(role).matches()
                && named("user").isPresent()) {
            note(table, column, "the ref is a guess");
            return named("user");
        }
        return parent;
    }

    private Optional<SourceTable> named(String noun) {
        return Optional.ofNullable(byNoun.get(Words.singular(noun).replace("_", "")));
    }

    /** Finds {@code shop_order} for the {@code order} of a {@code shop_payment}. */
    private Optional<SourceTable> namedWithin(String group, String role) {
        int end = group.lastIndexOf('_');
        return named(group + "_" + role)
                .or(() -> end < 0 ? Optional.empty() : namedWithin(group.substring(0, end), role));
    }

    /** Finds {@code account} for {@code target_account}. An id that another system gave names no row here. */
    private Optional<SourceTable> namedByEndOf(String role) {
        int end = role.indexOf('_') + 1;
        return end == 0
                        || role.matches(
                                "(external|remote|foreign|legacy|original|provider|stripe|paypal|github|google|facebook|twitter|slack|telegram)_.*")
                ? Optional.empty()
                : named(role.substring(end)).or(() -> namedByEndOf(role.substring(end)));
    }

    /** Finds the only table whose key has this very name, as {@code nid} or {@code cat_id}. */
    private Optional<SourceTable> keyedBy(Column column) {
        List<SourceTable> found = parents.values().stream()
                .filter(parent -> parent.primaryKey().get(0).name().equalsIgnoreCase(column.name()))
                .toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private void note(SourceTable table, Column column, String note) {
        notes.put(List.of(table.name(), column), note);
    }

    private static boolean isOn(ForeignKey key, Column column) {
        return key.columns().size() == 1 && key.columns().get(0).equalsIgnoreCase(column.name());
    }

    private static boolean leadsToId(ForeignKey key, SourceTable parent) {
        return key.parent().equals(parent.name())
                && key.parentColumns()
                        .get(0)
                        .equalsIgnoreCase(parent.primaryKey().get(0).name());
    }
}
