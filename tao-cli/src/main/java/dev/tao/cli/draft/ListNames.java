package dev.tao.cli.draft;

import dev.tao.cli.draft.References.Reference;
import dev.tao.cli.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Proposes names for associations, inverses and lists, best first. All share one namespace, so the later ones say whose list it is. */
record ListNames(Inventory inventory) {
    private static final Pattern VERB =
            Pattern.compile("follow|like|block|mute|vote|watch|favou?rite|bookmark|view|share|save");

    List<String> ofAssociation(JoinTable join) {
        String from = nounOf(join.from());
        String rows = Words.plural(inventory.wordsOf(join.table()));
        return isNamedForEnds(join)
                ? List.of(from + "_" + Words.plural(nounOf(join.to())), rows)
                : List.of(rows, owned(from, rows));
    }

    List<String> ofInverse(JoinTable join) {
        String from = nounOf(join.from());
        String to = nounOf(join.to());
        String rows = Words.plural(inventory.wordsOf(join.table()));
        // What is left of hidden_stories or user_likes says how the two are related.
        String relation = Words.singular(
                rows.replaceAll("^(%s|%s)_|_(%s|%s)$".formatted(from, Words.plural(from), to, Words.plural(to)), ""));
        List<String> names = new ArrayList<>();
        if (VERB.matcher(relation).matches() || relation.matches(".*(ed|hidden)")) {
            String done = relation.matches(".*(ed|hidden)") ? relation : relation.replaceFirst("e?$", "ed");
            names.addAll(List.of(done + "_by", to + "_" + done + "_by"));
        }
        if (!from.equals(to) && (isNamedForEnds(join) || rows.startsWith(from))) {
            names.add(to + "_" + Words.plural(from));
        } else if (join.to().role().equals(to) && !rows.contains(to)) {
            names.add(to + "_" + rows);
        }
        names.add(rows + "_by_" + join.to().role());
        return names;
    }

    /** {@code isOnly} says that the child has no other list. */
    List<String> ofList(SourceTable child, Reference reference, boolean isOnly) {
        String rows = Words.plural(inventory.wordsOf(child));
        String byRole = rows + "_by_" + reference.role();
        String owner = nounOf(reference);
        if (reference.parent().equals(child)) {
            return reference.role().startsWith("parent") ? List.of("child_" + rows, byRole) : List.of(byRole);
        }
        if (isOnly) {
            return List.of(rows, owned(owner, rows), byRole);
        }
        return owner.replace("_", "").endsWith(reference.role().replace("_", ""))
                ? List.of(owned(owner, rows), byRole)
                : List.of(byRole);
    }

    private boolean isNamedForEnds(JoinTable join) {
        return JoinTable.isNamedFor(join.table(), join.from(), join.to(), inventory);
    }

    private String nounOf(Reference reference) {
        return inventory.nounOf(reference.parent());
    }

    private static String owned(String owner, String rows) {
        return rows.startsWith(owner + "_") || rows.startsWith(Words.plural(owner) + "_") ? rows : owner + "_" + rows;
    }
}
