package dev.tao.system.fuzz;

import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A schema as the catalog stores it, with tables, indexes and what earlier versions left. */
final class StoredSchemasTarget implements Target {
    @Override
    public List<Blob> seeds() {
        Schema changed = SchemaChange.between(
                        Samples.SCHEMA,
                        SchemaFile.parse(Samples.SCHEMA_FILE
                                .replace("weight: float, ", "")
                                .replace("ignore_case", "true")
                                .replace("dearest", "best")),
                        Set.of("dearest"))
                .result();
        return Stream.of(Samples.SCHEMA, changed, SchemaFile.parse(Samples.MIRRORED_SCHEMA_FILE))
                .map(schema -> new ByteReader(ByteWriter.encode(schema::write)).blob())
                .toList();
    }

    @Override
    public int everydayInputs() {
        return 500;
    }

    /** The length is added here, so that an edit which changes it is not refused at once. */
    @Override
    public boolean check(byte[] input) {
        Optional<Schema> schema =
                Parsing.roundTrip(new ByteWriter().blob(Blob.wrap(input)).toArray(), Schema::read, Schema::write);
        schema.ifPresent(read -> read.types().forEach(type -> Parsing.fields(type, Samples.DATA)));
        return schema.isPresent();
    }
}
