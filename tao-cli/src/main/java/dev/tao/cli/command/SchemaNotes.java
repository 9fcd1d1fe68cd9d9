package dev.tao.cli.command;

import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;

/** Says what a schema file cannot: which types and indexes are not in ordinary use. */
final class SchemaNotes {
    private SchemaNotes() {}

    /** Returns a sentence for each. */
    static List<String> of(Schema schema) {
        List<String> notes = new ArrayList<>();
        schema.filling()
                .forEach(number -> notes.add(schema.nameOf(number) + " is still being filled, and cannot be used yet"));
        schema.clearing()
                .forEach(number ->
                        notes.add(schema.nameOf(number) + " was removed, and its rows are still being deleted"));
        notes.addAll(schema.calledOff().values());
        return notes;
    }
}
