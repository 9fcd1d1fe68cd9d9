package dev.tao.system.fuzz;

import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A schema file. What it declares must survive being printed, and being stored. */
final class SchemaFilesTarget implements TextTarget {
    @Override
    public List<String> texts() {
        return List.of(
                Samples.SCHEMA_FILE,
                Samples.MIRRORED_SCHEMA_FILE,
                "objects: {a: &same {fields: {b: !!str int}}, c: *same} # alike");
    }

    @Override
    public boolean check(String text) {
        Optional<Schema> parsed = Parsing.attempt(text, TaoException.class, () -> SchemaFile.parse(text));
        parsed.ifPresent(schema -> {
            Schema printed = SchemaFile.parse(SchemaFile.format(schema));
            Parsing.same(schema.describe(), printed.describe());
            Schema stored = Schema.read(new ByteReader(ByteWriter.encode(schema::write)));
            Parsing.same(schema.describe(), stored.describe());
            Parsing.same(
                    List.of(), SchemaChange.between(stored, printed, Set.of()).differences());
        });
        return parsed.isPresent();
    }
}
