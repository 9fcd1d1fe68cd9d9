package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Action;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.cli.source.SourceTable.ForeignKey;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.AssocType;
import dev.tao.schema.ListIndex;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What InnoDB's foreign keys do to mirrored rows. The binary log has none of it, and the source no longer has the rows, so the mirror
 * finds them in tao: through a list that holds all of a parent's children. Where there is no such list, the table is copied again.
 */
final class Cascades {
    /**
     * A way to the mirrored rows that refer to a parent's id.
     *
     * @param list the type whose list at that id names them; null if the child has the parent's own id
     */
    record Lookup(MirroredTable child, @Nullable AssocType list) {
        Key childOf(EdgeKey entry) {
            if (child.type() instanceof ObjectType) {
                return child.keyOf(entry.id2(), 0);
            }
            return entry.type() == child.type().number() ? child.keyOf(entry) : child.keyOf(entry.id2(), entry.id());
        }
    }

    /** Some columns of a parent, and the types to copy again if an update changes one. */
    record Referenced(List<Column> columns, Set<MirroredTable> dependents) {}

    private record Child(Name table, ForeignKey key) {}

    private final SourceModel model;
    private final Map<Name, List<Child>> children = new HashMap<>();
    private final Map<Name, Set<Name>> descendants = new HashMap<>();
    private final Map<Name, List<Lookup>> lookups = new HashMap<>();
    private final Map<Name, Set<MirroredTable>> copiedOnDelete = new HashMap<>();
    private final Map<Name, List<Referenced>> referenced = new HashMap<>();

    Cascades(SourceModel model) {
        this.model = model;
        model.tables()
                .forEach((name, table) -> table.foreignKeys().stream()
                        .filter(ForeignKey::hasAction)
                        .forEach(key -> children.computeIfAbsent(key.parent().folded(), first -> new ArrayList<>())
                                .add(new Child(name, key))));
        children.forEach((name, all) -> Optional.ofNullable(model.tables().get(name))
                .ifPresent(parent -> all.forEach(child -> plan(parent, child))));
    }

    /** Whether deleting a row of a table can change a mirrored row. */
    boolean followDeletesOf(Name parent) {
        return lookups.containsKey(parent) || copiedOnDelete.containsKey(parent);
    }

    List<Lookup> lookupsOf(Name parent) {
        return lookups.getOrDefault(parent, List.of());
    }

    /** Returns, for each table, the types that must be copied again when any of its rows is deleted. */
    Map<Name, Set<MirroredTable>> copiedOnDelete() {
        return copiedOnDelete;
    }

    List<Referenced> referencedIn(Name parent) {
        return referenced.getOrDefault(parent, List.of());
    }

    /** Returns the tables that a change to one can reach, in any number of steps. */
    Set<Name> descendantsOf(Name parent) {
        return descendants.computeIfAbsent(parent, this::findDescendants);
    }

    private Set<Name> findDescendants(Name parent) {
        Set<Name> found = new HashSet<>();
        for (var next = new ArrayDeque<>(List.of(parent)); !next.isEmpty(); ) {
            children.getOrDefault(next.remove(), List.of()).stream()
                    .map(Child::table)
                    .filter(found::add)
                    .forEach(next::add);
        }
        return found;
    }

    /** Returns the types that mirror those tables. */
    Set<MirroredTable> dependentsOf(Name parent) {
        return descendantsOf(parent).stream()
                .flatMap(table -> model.mirrorsOf(table).stream())
                .collect(Collectors.toSet());
    }

    private void plan(SourceTable parent, Child child) {
        Name name = parent.name().folded();
        ForeignKey key = child.key();
        List<MirroredTable> users = model.mirrorsOf(child.table()).stream()
                .filter(table -> table.columns().anyMatch(column -> column.isGenerated() || has(key.columns(), column)))
                .toList();
        // A new value in the child's column is an update there, which may cascade in its turn.
        boolean passesUpdatesOn = children.getOrDefault(child.table(), List.of()).stream()
                .anyMatch(next -> next.key().parentColumns().stream()
                        .anyMatch(column -> key.columns().stream().anyMatch(column::equalsIgnoreCase)));
        Set<MirroredTable> beyond = dependentsOf(child.table());
        if (key.onUpdate() != Action.NONE) {
            Set<MirroredTable> dependents = new HashSet<>(users);
            dependents.addAll(passesUpdatesOn ? beyond : Set.of());
            referenced
                    .computeIfAbsent(name, first -> new ArrayList<>())
                    .add(new Referenced(
                            parent.columns().stream()
                                    .filter(column -> has(key.parentColumns(), column))
                                    .toList(),
                            dependents));
        }
        if (key.onDelete() == Action.NONE) {
            return;
        }
        boolean deletes = key.onDelete() == Action.CASCADE;
        boolean isById = key.columns().size() == 1
                && parent.integerKey()
                        .filter(id -> has(key.parentColumns(), id))
                        .isPresent();
        // A deleted child's own children are found only if it is an object that is found itself.
        boolean isBeyondFollowed = !deletes && !passesUpdatesOn;
        Set<MirroredTable> copied = new HashSet<>();
        for (MirroredTable table : deletes ? model.mirrorsOf(child.table()) : users) {
            Optional<Lookup> lookup = isById ? lookupOf(table, key.columns()) : Optional.empty();
            lookup.ifPresentOrElse(
                    found -> lookups.computeIfAbsent(name, first -> new ArrayList<>())
                            .add(found),
                    () -> copied.add(table));
            isBeyondFollowed |= deletes && lookup.isPresent() && table.type() instanceof ObjectType;
        }
        copied.addAll(isBeyondFollowed ? Set.of() : beyond);
        if (!copied.isEmpty()) {
            copiedOnDelete.computeIfAbsent(name, first -> new HashSet<>()).addAll(copied);
        }
    }

    private Optional<Lookup> lookupOf(MirroredTable table, List<String> columns) {
        Schema schema = model.schema();
        if (table.type() instanceof AssocType assoc) {
            int list = has(columns, table.ids().get(0))
                    ? assoc.number()
                    : has(columns, table.ids().get(1)) ? assoc.inverse() : AssocType.ONE_WAY;
            return list == AssocType.ONE_WAY || schema.filling().contains(list)
                    ? Optional.empty()
                    : Optional.of(new Lookup(table, schema.assocType(list)));
        }
        if (has(columns, table.ids().get(0))) {
            return Optional.of(new Lookup(table, null));
        }
        return schema.indexes().listsFedBy(table.type().number()).stream()
                .filter(list -> list.perField() != null
                        && has(columns, table.fields().get(table.type().fields().indexOf(list.perField()))))
                .filter(list -> holdsEveryChild(list) && !schema.filling().contains(list.number()))
                .findFirst()
                .map(list -> new Lookup(table, schema.assocType(list.number())));
    }

    private static boolean holdsEveryChild(ListIndex list) {
        return list.unless().isEmpty()
                && (list.byField() == null || list.byField().defaultValue() != null);
    }

    private static boolean has(List<String> names, Column column) {
        return names.stream().anyMatch(column.name()::equalsIgnoreCase);
    }
}
