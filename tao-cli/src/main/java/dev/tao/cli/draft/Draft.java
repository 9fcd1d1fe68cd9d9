package dev.tao.cli.draft;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.schema.FieldType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;

/**
 * A drafted schema. A note is a comment of one line, in which {@link YamlText} has written each name.
 *
 * @param leftOut for each table that is not mapped, why and what to do
 */
record Draft(
        List<String> notes,
        List<ObjectEntry> objects,
        List<AssocEntry> associations,
        List<ListEntry> lists,
        SortedMap<String, String> leftOut) {
    /** The values of a field's {@code unique}. */
    enum Uniqueness {
        NONE,
        EXACT,
        IGNORING_CASE
    }

    /**
     * A field. One that is left out is written as a comment.
     *
     * @param ref the type that it names, or empty
     */
    record FieldEntry(
            String name,
            Column column,
            FieldType type,
            String ref,
            Uniqueness unique,
            boolean defaultsToZero,
            boolean isLeftOut,
            String note) {}

    record ObjectEntry(String name, SourceTable table, List<FieldEntry> fields, List<String> notes) {
        /** Returns the names that its type has in GraphQL, which its lists must not take. */
        Set<String> memberNames() {
            Set<String> names = new HashSet<>(List.of("id", "version"));
            fields.forEach(field -> names.addAll(List.of(field.name(), field.name() + "_id")));
            return names;
        }
    }

    record AssocEntry(
            String name,
            String inverse,
            String from,
            String to,
            JoinTable join,
            List<FieldEntry> fields,
            List<String> notes) {}

    /** {@code by} may be empty. */
    record ListEntry(String name, String of, String per, String by, List<String> unless, String note) {}
}
