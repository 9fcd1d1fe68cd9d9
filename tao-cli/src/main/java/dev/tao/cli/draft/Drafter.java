package dev.tao.cli.draft;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.draft.Draft.AssocEntry;
import dev.tao.cli.draft.Draft.FieldEntry;
import dev.tao.cli.draft.Draft.ListEntry;
import dev.tao.cli.draft.Draft.ObjectEntry;
import dev.tao.cli.draft.References.Reference;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Decides what each table becomes. Object types are named first, then associations and then lists, so the earlier get the better names. */
final class Drafter {
    private final Inventory inventory;
    private final ColumnRanges ranges;
    private final References references;
    private final ListNames listNames;
    private final Names names = new Names();
    private final Map<SourceTable.Name, String> typeNames = new HashMap<>();
    private final FieldDrafter fields;
    private final Map<SourceTable.Name, ObjectEntry> objects = new LinkedHashMap<>();

    Drafter(Inventory inventory, ColumnRanges ranges) {
        this.inventory = inventory;
        this.ranges = ranges;
        this.references = new References(inventory, ranges);
        this.listNames = new ListNames(inventory);
        this.fields = new FieldDrafter(inventory, references, new ColumnTypes(inventory, ranges), typeNames);
    }

    Draft draft(List<String> notes) {
        SortedMap<String, String> leftOut = new TreeMap<>(inventory.leftOut());
        List<SourceTable> objectTables = new ArrayList<>();
        List<JoinTable> joins = new ArrayList<>();
        for (SourceTable table : inventory.tables()) {
            Optional<JoinTable> join = JoinTable.of(table, references, inventory);
            if (join.isPresent()) {
                joins.add(join.get());
            } else if (table.integerKey().isPresent()) {
                objectTables.add(table);
            } else {
                leftOut.put(table.name().table(), whyNeither(table));
            }
        }
        objectTables.forEach(this::nameType);
        objectTables.forEach(table -> objects.put(table.name(), objectOf(table)));
        List<AssocEntry> associations = joins.stream().map(this::associationOf).toList();
        List<ListEntry> lists = new ArrayList<>();
        objects.values().forEach(object -> addLists(object, lists));
        return new Draft(notes, List.copyOf(objects.values()), associations, lists, leftOut);
    }

    private void nameType(SourceTable table) {
        String noun = inventory.nounOf(table);
        // GraphQL's root has a field named object, and one for all of each type.
        String name =
                names.claim(List.of(noun, inventory.wordsOf(table), noun + "_row"), Set.of(AssocType.ANY, "object"));
        names.reserve("all_" + name);
        typeNames.put(table.name(), name);
    }

    private ObjectEntry objectOf(SourceTable table) {
        List<String> notes = new ArrayList<>();
        if (!ranges.fitsId(table, table.primaryKey().get(0))) {
            notes.add("Its rows whose ids are not from 0 to 2^63-1 are left out, and the mirror reports them.");
        }
        table.indexes().stream()
                .filter(index -> index.isUnique() && index.columns().size() > 1)
                .map(index -> "Only the table keeps (" + YamlText.of(index.columns()) + ") unique.")
                .sorted()
                .forEach(notes::add);
        notes.addAll(costlyDeletes(table, references.in(table)));
        return new ObjectEntry(
                requireNonNull(typeNames.get(table.name())), table, fields.ofObject(table, orderOf(table)), notes);
    }

    private AssocEntry associationOf(JoinTable join) {
        ObjectEntry from = parentOf(join.from());
        ObjectEntry to = parentOf(join.to());
        List<String> notes = new ArrayList<>(costlyDeletes(join.table(), List.of(join.from(), join.to())));
        if (join.canRepeat()) {
            notes.add(
                    "No unique index keeps a pair from repeating. Such rows make one edge, with the values of one of them.");
        }
        for (Reference end : List.of(join.from(), join.to())) {
            if (!references.noteOn(join.table(), end.column()).isEmpty()) {
                notes.add("The type of " + YamlText.of(end.column().name()) + " is a guess.");
            }
        }
        return new AssocEntry(
                claim(listNames.ofAssociation(join), from),
                claim(listNames.ofInverse(join), to),
                from.name(),
                to.name(),
                join,
                fields.ofEdge(join),
                notes);
    }

    private void addLists(ObjectEntry child, List<ListEntry> lists) {
        SourceTable table = child.table();
        String by = orderOf(table).map(column -> fieldOf(child, column)).orElse("");
        // A number cannot hide an object, since 0 is a value too.
        List<String> unless = child.fields().stream()
                .filter(field -> inventory.conventionsOf(table).marksDeletion(field.column())
                        && (field.type() == FieldType.BOOL || field.type() == FieldType.TIME))
                .map(FieldEntry::name)
                .toList();
        List<Reference> owners = ownersOf(table);
        for (Reference owner : owners) {
            String name = claim(listNames.ofList(table, owner, owners.size() == 1), parentOf(owner));
            String per = fieldOf(child, owner.column());
            lists.add(new ListEntry(name, child.name(), per, by, unless, ""));
            if (owner.isFollowed() && !unless.isEmpty()) {
                lists.add(new ListEntry(
                        claim(List.of(name + "_with_deleted"), parentOf(owner)),
                        child.name(),
                        per,
                        "",
                        List.of(),
                        "lets the mirror follow ON DELETE"));
            }
        }
    }

    /** A row that shares its parent's id needs no list. */
    private List<Reference> ownersOf(SourceTable table) {
        return references.in(table).stream()
                .filter(reference -> !table.primaryKey().contains(reference.column()))
                .toList();
    }

    /** A row with no time would be in no list, so a time that can be NULL leaves the order to the id. */
    private Optional<Column> orderOf(SourceTable table) {
        return inventory
                .conventionsOf(table)
                .creationTime()
                .filter(column -> column.isDate()
                        && !column.isNullable()
                        && !ownersOf(table).isEmpty());
    }

    private String whyNeither(SourceTable table) {
        List<String> key = table.primaryKey().stream().map(Column::name).toList();
        if (references.in(table).size() == 2 && table.indexes().stream().noneMatch(SourceTable.Index::isUnique)) {
            return "it has no key; if it joins (%s), add a unique index on the two, and otherwise an integer primary key"
                    .formatted(YamlText.of(references.in(table).stream()
                            .map(end -> end.column().name())
                            .toList()));
        }
        if (key.size() == 2 && table.primaryKey().stream().allMatch(Column::isInteger)) {
            return "its key (%s) is not known to name two objects; if it does, declare an association with those as id1 and id2"
                    .formatted(YamlText.of(key));
        }
        return key.isEmpty()
                ? "it has no primary key; add one integer column as that"
                : "its key (%s) is not one integer; make that a unique index, and add an integer primary key"
                        .formatted(YamlText.of(key));
    }

    private static List<String> costlyDeletes(SourceTable table, List<Reference> followed) {
        return References.actionsBeyond(table, followed).stream()
                .map(key -> "A delete in %s can make the mirror copy this table again, since no list follows (%s)."
                        .formatted(YamlText.of(key.parent().table()), YamlText.of(key.columns())))
                .sorted()
                .toList();
    }

    private String claim(List<String> candidates, ObjectEntry owner) {
        Set<String> avoided = owner.memberNames();
        avoided.add("object");
        return names.claim(candidates, avoided);
    }

    private ObjectEntry parentOf(Reference reference) {
        return requireNonNull(objects.get(reference.parent().name()));
    }

    private static String fieldOf(ObjectEntry object, Column column) {
        return object.fields().stream()
                .filter(field -> field.column().equals(column))
                .findFirst()
                .orElseThrow()
                .name();
    }
}
