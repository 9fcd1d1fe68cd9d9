package dev.tao.cli.command;

import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Says what a schema file cannot: which types and indexes are not in ordinary use. */
final class SchemaNotes {
    /** A reason quotes users' values, and a YAML comment can hold neither a line break nor these. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private SchemaNotes() {}

    /** Returns a line for each. */
    static List<String> of(Schema schema) {
        List<String> notes = new ArrayList<>();
        schema.filling()
                .forEach(number -> notes.add(schema.nameOf(number) + " is still being filled, and cannot be used yet"));
        schema.clearing()
                .forEach(number ->
                        notes.add(schema.nameOf(number) + " was removed, and its rows are still being deleted"));
        notes.addAll(calledOff(schema));
        return notes;
    }

    /** Returns a line for each unique key that the last change could not add. */
    static List<String> calledOff(Schema schema) {
        return schema.calledOff().entrySet().stream()
                .map(key -> schema.nameOf(key.getKey()) + " was called off: "
                        + UNPRINTABLE.matcher(key.getValue()).replaceAll(" "))
                .toList();
    }
}
