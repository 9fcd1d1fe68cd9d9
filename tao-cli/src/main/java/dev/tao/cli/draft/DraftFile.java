package dev.tao.cli.draft;

import dev.tao.cli.draft.Draft.AssocEntry;
import dev.tao.cli.draft.Draft.FieldEntry;
import dev.tao.cli.draft.Draft.ListEntry;
import dev.tao.cli.draft.Draft.ObjectEntry;
import dev.tao.cli.source.SourceTable.Column;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays a draft out as YAML. A YAML library would drop the comments, which are half of its use. */
final class DraftFile {
    private final StringBuilder text = new StringBuilder();

    private DraftFile() {}

    static String of(Draft draft) {
        var file = new DraftFile();
        draft.notes().forEach(note -> file.line("# " + note));
        file.section("objects:", draft.objects(), file::object);
        file.section("associations:", draft.associations(), file::association);
        file.section("lists:", draft.lists(), file::list);
        file.section(
                "# Tables that are left out:",
                draft.leftOut().entrySet(),
                table -> file.line("#   " + YamlText.of(table.getKey()) + ": " + table.getValue()));
        return file.text.toString();
    }

    private <T> void section(String heading, Collection<T> entries, Consumer<T> write) {
        if (!entries.isEmpty()) {
            line("\n" + heading);
            entries.forEach(write);
        }
    }

    private void object(ObjectEntry object) {
        heading(object.name(), object.notes());
        line("    " + pair("table", object.table().name().table()));
        fields(object.fields());
    }

    private void association(AssocEntry assoc) {
        JoinTable join = assoc.join();
        heading(assoc.name(), assoc.notes());
        line("    " + pair("from", assoc.from()));
        line("    " + pair("to", assoc.to()));
        line("    " + pair("inverse", assoc.inverse()));
        line("    table: "
                + flow(
                        pair("name", join.table().name().table()),
                        pair("id1", join.from().column().name()),
                        pair("id2", join.to().column().name()),
                        pair("time", join.time().map(Column::name).orElse("")),
                        pair("unless", join.unless().stream().map(Column::name).toList())));
        fields(assoc.fields());
    }

    private void list(ListEntry list) {
        line("  " + YamlText.of(list.name()) + ": "
                + flow(
                        pair("of", list.of()),
                        pair("per", list.per()),
                        pair("by", list.by()),
                        pair("unless", list.unless()))
                + remark(list.note()));
    }

    private void heading(String name, List<String> notes) {
        line("  " + YamlText.of(name) + ":");
        notes.forEach(note -> line("    # " + note));
    }

    private void fields(List<FieldEntry> fields) {
        if (!fields.isEmpty()) {
            line("    fields:");
        }
        for (FieldEntry field : fields) {
            String type = pair("type", field.type().label());
            String keys = flow(
                    type,
                    pair("ref", field.ref()),
                    switch (field.unique()) {
                        case NONE -> "";
                        case EXACT -> "unique: true";
                        case IGNORING_CASE -> "unique: ignore_case";
                    },
                    field.defaultsToZero() ? "default: 0" : "",
                    field.column().name().equals(field.name())
                            ? ""
                            : pair("column", field.column().name()));
            line("      " + (field.isLeftOut() ? "# " : "") + YamlText.of(field.name()) + ": "
                    + (keys.equals(flow(type)) ? field.type().label() : keys) + remark(field.note()));
        }
    }

    private void line(String line) {
        text.append(line).append('\n');
    }

    private static String remark(String note) {
        return note.isEmpty() ? "" : "  # " + note;
    }

    private static String flow(String... pairs) {
        return Stream.of(pairs).filter(pair -> !pair.isEmpty()).collect(Collectors.joining(", ", "{", "}"));
    }

    private static String pair(String key, String name) {
        return name.isEmpty() ? "" : key + ": " + YamlText.of(name);
    }

    private static String pair(String key, List<String> names) {
        return names.size() > 1 ? key + ": [" + YamlText.of(names) + "]" : pair(key, String.join("", names));
    }
}
